// Package patch turns a model's code into a change to one place of a file,
// and judges what can be judged of it without running anything.
package patch

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pipit/pipit/internal/guide/locate"
)

// A Hunk replaces Del lines, from index At, with Add.
type Hunk struct {
	At, Del int
	Add     []string
}

// A Patch is hunks in the order of their lines.
type Patch []Hunk

// Size counts the tokens that p adds and takes away.
func (t *Target) Size(p Patch) (n int) {
	for _, h := range p {
		was, now := words(strings.Join(t.lines[h.At:h.At+h.Del], " ")), words(strings.Join(h.Add, " "))
		for _, d := range diff(was, now, strings.TrimSpace) {
			n += d.Del + len(d.Add)
		}
	}
	return n
}

// A Target is a place, with the file that holds it.
type Target struct {
	locate.Place
	// Tests is the text of the failing tests' files.
	Tests string
	// Comments is set if the task is about comments, which a patch otherwise leaves alone.
	Comments bool

	text     string
	lines    []string
	language string
	names    []string       // see variables
	counts   map[string]int // see uses
}

// Open returns the target for a place in a file's text.
func Open(place locate.Place, text string) *Target {
	t := &Target{Place: place, text: text, lines: locate.SplitLines(text), language: locate.Language(place.Path)}
	t.Last = min(t.Last, len(t.lines))
	t.First = min(t.First, t.Last+1)
	t.Doc = min(t.Doc, t.First)
	return t
}

// Text returns the file as it was opened.
func (t *Target) Text() string { return t.text }

func (t *Target) own() []string { return t.lines[t.First-1 : t.Last] }

// Apply returns the file with p made, and with the imports that p calls for.
func (t *Target) Apply(p Patch) string { return t.mendImports(splice(t.text, p)) }

// splice keeps every byte outside the hunks, and gives new lines the ending of their neighbours.
func splice(text string, p Patch) string {
	var out strings.Builder
	if rest, marked := strings.CutPrefix(text, "\ufeff"); marked {
		out.WriteString("\ufeff")
		text = rest
	}
	lines, next := slices.Collect(strings.Lines(text)), 0
	ending := func(at int) string {
		if at = min(at, strings.Count(text, "\n")-1); at >= 0 && strings.HasSuffix(lines[at], "\r\n") {
			return "\r\n"
		}
		return "\n"
	}
	open, last := text != "" && !strings.HasSuffix(text, "\n"), ending(len(lines))
	if open {
		lines[len(lines)-1] += last
	}
	for _, h := range p {
		out.WriteString(strings.Join(lines[next:max(next, h.At)], ""))
		for _, line := range h.Add {
			out.WriteString(line + ending(h.At))
		}
		next = max(next, h.At+h.Del)
	}
	out.WriteString(strings.Join(lines[next:], ""))
	if open {
		return strings.TrimSuffix(out.String(), last)
	}
	return out.String()
}

// diff returns the hunks that turn a into b, where items with equal keys are the same.
func diff(a, b []string, key func(string) string) (p Patch) {
	keys := func(items []string) (out []string) {
		for _, item := range items {
			out = append(out, key(item))
		}
		return out
	}
	ka, kb := keys(a), keys(b)
	// common[i][j] is the length of the longest common subsequence of a[i:] and b[j:].
	common := make([][]int32, len(a)+1)
	for i := len(a); i >= 0; i-- {
		common[i] = make([]int32, len(b)+1)
		for j := len(b) - 1; j >= 0 && i < len(a); j-- {
			if common[i][j] = max(common[i+1][j], common[i][j+1]); ka[i] == kb[j] {
				common[i][j] = common[i+1][j+1] + 1
			}
		}
	}
	for i, j, open := 0, 0, false; i < len(a) || j < len(b); {
		if i < len(a) && j < len(b) && ka[i] == kb[j] {
			i, j, open = i+1, j+1, false
			continue
		}
		if !open {
			p, open = append(p, Hunk{At: i}), true
		}
		if h := &p[len(p)-1]; j == len(b) || i < len(a) && common[i+1][j] >= common[i][j+1] {
			h.Del, i = h.Del+1, i+1
		} else {
			h.Add, j = append(h.Add, b[j]), j+1
		}
	}
	return p
}

// Edit returns the arguments of an edit call that turns before into after:
// the lines that differ, with enough around them to match one place.
func Edit(before, after string) (old, updated string) {
	a := slices.Collect(strings.Lines(strings.TrimPrefix(before, "\ufeff")))
	b := slices.Collect(strings.Lines(strings.TrimPrefix(after, "\ufeff")))
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for more := 1; ; more *= 2 {
		old, updated = strings.Join(a[head:len(a)-tail], ""), strings.Join(b[head:len(b)-tail], "")
		if head+tail == 0 || strings.TrimSpace(old) != "" && strings.Index(before, old) == strings.LastIndex(before, old) {
			return old, updated
		}
		head, tail = max(head-more, 0), max(tail-more, 0)
	}
}

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var word = pattern(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" + `|\d[\w.]*|[\w$]+|[=!]==|[-+*/%<>=!&|^:]=|&&|\|\||\+\+|--|<<|>>|\*\*|//|=>|->|<-|\S`)

// words splits code into its tokens.
func words(code string) []string { return word().FindAllString(code, -1) }

func blank(line string) bool { return strings.TrimSpace(line) == "" }

package patch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pipit/pipit/internal/guide/locate"
)

// What a variant's cost gains or loses.
const (
	innocence = 3.0 // in a line that the failing tests do not run
	heat      = 1.0 // in a line that the failure points at
	usualness = 4.0 // by Idiom.gain
)

// A Guess is a patch of one line, and how unlikely it is to be the fix.
type Guess struct {
	Patch Patch
	Cost  float64
}

// Nearby returns the patches that undo one slip, the likeliest first. Most
// one-line faults are slips, and to test a guess takes less time than a slow
// model needs for a line.
func (t *Target) Nearby(idiom *Idiom) (guesses []Guess) {
	if t.IsStub() || t.Kind == locate.File && strings.Contains(t.text, "(") || !locate.IsCode(t.Path) {
		return nil
	}
	for _, n := range t.code() {
		p := t.phrase(n)
		if len(p.line) > longestLine {
			continue
		}
		p.slips()
		p.borrow(idiom)
		doubt, was := innocence*(1-t.blame(n)), edged(p.line, t.language)
		if slices.Contains(t.Hot, n) {
			doubt -= heat
		}
		slices.SortStableFunc(p.variants, func(a, b variant) int { return cmp.Compare(a.cost, b.cost) })
		seen := map[string]bool{p.line: true}
		for _, v := range p.variants {
			if !seen[v.text] {
				seen[v.text] = true
				cost := v.cost + doubt - usualness*idiom.gain(was, edged(v.text, t.language))
				guesses = append(guesses, Guess{Patch{{At: n - 1, Del: 1, Add: []string{v.text}}}, cost})
			}
		}
	}
	slices.SortStableFunc(guesses, func(a, b Guess) int { return cmp.Compare(a.Cost, b.Cost) })
	return guesses
}

// code returns the numbers of the place's lines that hold code.
func (t *Target) code() (numbers []int) {
	start, end := t.docstring()
	for i, line := range t.own() {
		if (i < start || i >= end) && !blank(line) && !locate.IsComment(line) && !check().MatchString(line) {
			numbers = append(numbers, t.First+i)
		}
	}
	return numbers
}

var decides = pattern(`^\s*(\} else |el)?(if|while|for|case)\b`)

// blame returns a line's blame, or 1 if none is known. A condition answers for what it lets in.
func (t *Target) blame(n int) float64 {
	switch {
	case t.Blame == nil:
		return 1
	case decides().MatchString(t.lines[n-1]):
		return max(t.Blame[n], t.Blame[n+1], t.Blame[n-1]/2)
	}
	return t.Blame[n]
}

var (
	assigned  = pattern(`(?m)(?:^\s*|\b(?:for|let|var|const|int) )([\w$]+(?:, [\w$]+)*) (?::?=|in|of) `)
	parameter = pattern(`[(,] ?([a-z_$][\w$]*)`)
)

// variables returns the place's parameters and the names that it assigns to.
func (t *Target) variables() []string {
	if t.names != nil {
		return t.names
	}
	names := []string{}
	for _, m := range parameter().FindAllStringSubmatch(cmp.Or(t.Signature, t.lines[t.First-1]), -1) {
		names = append(names, m[1])
	}
	for _, m := range assigned().FindAllStringSubmatch(strings.Join(t.own(), "\n"), -1) {
		names = append(names, strings.Split(m[1], ", ")...)
	}
	slices.Sort(names)
	t.names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "self" || name == "_" })
	return t.names
}

// uses is how often the place has a token, after the first time and up to 3:
// a variable that is hardly used was likely meant somewhere. It is -1 for never.
func (t *Target) uses(token string) float64 {
	if t.counts == nil {
		t.counts = map[string]int{}
		for _, n := range t.code() {
			for _, w := range words(t.lines[n-1]) {
				t.counts[w]++
			}
		}
	}
	return float64(min(t.counts[token]-1, 3))
}

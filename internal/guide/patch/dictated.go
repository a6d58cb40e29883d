package patch

import (
	"slices"
	"strings"

	"github.com/pipit/pipit/internal/guide/locate"
)

var (
	// spaced matches a setting whose name and value only a space divides.
	spaced  = pattern(`^\s*(#define +)?([\w.-]+)\s+(.*)`)
	heading = pattern(`^\[|[{:]\s*$`)
)

// Dictated returns the patch for a task that names settings of the place, and
// gives each a value of its sort. It returns nil if there is any doubt.
func (t *Target) Dictated(task string) (p Patch) {
	if t.Kind == locate.Definition {
		return nil
	}
	orders, said := ordersIn(strings.ReplaceAll(task, t.Path, ""))
	for _, o := range orders {
		if len(orders) == 1 { // its subject may be in another sentence
			o.words = said
		}
		n := t.subject(o, said)
		if n == 0 || t.meansAnother(o, said, n) || slices.ContainsFunc(p, func(h Hunk) bool { return h.At == n-1 }) {
			return nil
		}
		line := t.obey(o, n)
		if line == "" {
			return nil
		}
		p = append(p, Hunk{At: n - 1, Del: 1, Add: []string{line}})
	}
	slices.SortFunc(p, func(a, b Hunk) int { return a.At - b.At })
	return p
}

// assignment returns the name that line n sets, and the rest of the line from its value on.
func (t *Target) assignment(n int) (name, value string) {
	if m := setting().FindStringSubmatch(t.lines[n-1]); m != nil {
		return m[1], m[2]
	}
	if m := spaced().FindStringSubmatch(t.lines[n-1]); m != nil && (m[1] != "" || !locate.IsCode(t.Path)) {
		return m[2], m[3]
	}
	return "", ""
}

// subject returns the one line that an order fits best, or 0.
func (t *Target) subject(o order, said []string) (line int) {
	best := 0
	for n := t.First; n <= t.Last; n++ {
		name, value := t.assignment(n)
		unsaid := slices.DeleteFunc(plainWords(name), among(o.words))
		fit := len(plainWords(name)) - len(unsaid)
		if o.old != "" && slices.Index(words(value), o.old) == 0 {
			fit *= 2
		} else if slices.ContainsFunc(unsaid, telling) || !slices.ContainsFunc(plainWords(name), telling) && len(unsaid) > 0 {
			continue
		}
		// A section decides only between settings that fit alike.
		if fit *= 2; fit > 0 && slices.ContainsFunc(t.sectionsOf(n), among(said)) {
			fit++
		}
		if fit > best {
			line, best = n, fit
		} else if fit == best {
			line = 0
		}
	}
	return line
}

// among returns a test for being one of words, in the singular or the plural.
func among(words []string) func(string) bool {
	return func(w string) bool {
		return slices.ContainsFunc(words, func(other string) bool { return strings.TrimSuffix(other, "s") == strings.TrimSuffix(w, "s") })
	}
}

// meansAnother reports whether a task speaks of a setting that only resembles the one in
// line n: of a "connect timeout" that the file knows nothing of, or of another section's.
func (t *Target) meansAnother(o order, said []string, n int) bool {
	const neutral = "the a an its our my their this that s of for to and on off please max maximum default " +
		"set change update raise lower increase decrease reduce bump make turn switch enable disable keep limit"
	name, _ := t.assignment(n)
	if i := slices.IndexFunc(o.words, among(plainWords(name))); i > 0 && !oneOf(o.words[i-1], neutral) &&
		!among(plainWords(t.Path+" "+t.text))(o.words[i-1]) {
		return true
	}
	own := t.sectionsOf(n)
	return len(own) > 0 && !slices.ContainsFunc(own, among(said)) && slices.ContainsFunc(t.lines, func(line string) bool {
		return heading().MatchString(line) && !locate.IsComment(line) && slices.ContainsFunc(plainWords(line), among(said))
	})
}

// telling reports whether a word of a setting's name is one that a task would have to say.
func telling(w string) bool {
	_, scale := unitOf(w)
	return scale == 0 && !oneOf(w, "max default limit size count num enable enabled use")
}

// sectionsOf returns the words of the headings that line n is under.
func (t *Target) sectionsOf(n int) (words []string) {
	depth := len(locate.Indent(t.lines[n-1]))
	for _, line := range slices.Backward(t.lines[:n-1]) {
		if strings.HasPrefix(line, "[") {
			return append(words, plainWords(line)...)
		}
		if indent := len(locate.Indent(line)); indent < depth && !blank(line) && !locate.IsComment(line) {
			words, depth = append(words, plainWords(line)...), indent
		}
	}
	return words
}

// obey returns line n with the order's value, or "" if its own is of another sort.
func (t *Target) obey(o order, n int) string {
	line := t.lines[n-1]
	_, value := t.assignment(n)
	m := simple().FindStringSubmatch(value)
	if m == nil {
		return ""
	}
	was, now := m[1]+m[2]+m[3], ""
	switch {
	case o.truth != "":
		now = truthLike(was, oneOf(o.truth, "true on enable"))
	case o.number != "" && m[3] != "" && m[3][0] <= '9' && strings.Count(o.number, ".") <= max(strings.Count(was, "."), 1):
		now = o.inUnitOf(line)
	case m[3] == "" && !strings.Contains(o.text, value[:1]):
		now = o.text
	}
	if now == "" {
		return ""
	}
	at := len(line) - len(value) + max(1-len(m[3]), 0)
	return line[:at] + now + line[at+len(was):]
}

// truthLike spells a truth value as was is spelled, or returns "" if that is none.
func truthLike(was string, truth bool) string {
	for pair := range strings.FieldsSeq("true/false True/False TRUE/FALSE yes/no on/off 1/0") {
		if yes, no, _ := strings.Cut(pair, "/"); was == yes || was == no {
			if truth {
				return yes
			}
			return no
		}
	}
	return ""
}

package patch

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/intent"
)

// An order is a clause of a task that gives something a value.
type order struct {
	words []string
	// One of these is set.
	text, number, truth string
	// unit is the word after the number, and old the number that it replaces.
	unit, old string
}

var (
	clause = pattern(`(?i)(?:"[^"\n]*"|` + "`[^`\n]*`" + `|.)+?(?:[.,;!?]\s| and |\n|$)`)
	spares = pattern(`(?i)\b(leave|alone|unchanged|untouched|stays?|without|(don't|do not) (change|touch)|keeps? (its|their))\b`)
	gives  = pattern(`(?i)\b(?:to|be|for|after) +(?:["'` + "`" + `]([^"'` + "`" + `\\\n]+)|(\d+(?:\.\d+)*) ?([a-z]*)|(true|false)\b)|\b(?:turn|switch)\b.*\b(on|off)\b|\b(enable|disable)\b`)
	oldOne = pattern(`(?i)\b(?:from|instead of) (\d+(?:\.\d+)*)`)
	// spaced matches a setting whose name and value only a space divides.
	spaced = pattern(`^\s*(#define +)?([\w.-]+)\s+(.*)`)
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
		if n == 0 || slices.ContainsFunc(p, func(h Hunk) bool { return h.At == n-1 }) {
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

// ordersIn returns no orders if the task also asks for something else. Said
// leaves out the clauses about what is to stay as it is.
func ordersIn(task string) (orders []order, said []string) {
	const mostClauses = 20
	clauses := clause().FindAllString(task, mostClauses)
	if len(clauses) == mostClauses {
		return nil, nil
	}
	for _, text := range clauses {
		all := gives().FindAllStringSubmatch(text, 2)
		switch {
		case len(all) == 0 && spares().MatchString(text):
			continue
		case len(all) > 1, len(all) == 0 && intent.Dictates(text):
			return nil, nil
		case len(all) == 1:
			m := all[0]
			o := order{words: plainWords(text), text: m[1], number: m[2], unit: strings.ToLower(m[3]), truth: strings.ToLower(m[4] + m[5] + m[6])}
			if old := oldOne().FindStringSubmatch(text); old != nil {
				o.old = old[1]
			}
			orders = append(orders, o)
		}
		said = append(said, plainWords(text)...)
	}
	return orders, said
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
	among := func(words []string) func(string) bool {
		return func(w string) bool {
			return slices.ContainsFunc(words, func(other string) bool { return strings.TrimSuffix(other, "s") == strings.TrimSuffix(w, "s") })
		}
	}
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
	case o.number != "" && m[3] != "" && m[3][0] <= '9':
		now = o.inUnitOf(line)
	case m[3] == "":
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

// inUnitOf returns the order's number in the unit that a line names. It
// returns "" if the order has a unit that the line may not share.
func (o order) inUnitOf(line string) string {
	measure, scale := unitOf(o.unit)
	if scale == 0 {
		return o.number
	}
	for _, w := range plainWords(line) {
		if its, itsScale := unitOf(w); its == measure {
			n, err := strconv.ParseFloat(o.number, 64)
			if n = n * scale / itsScale; err != nil || n != math.Trunc(n) {
				return ""
			}
			return strconv.FormatFloat(n, 'f', 0, 64)
		}
	}
	if o.old != "" && slices.Contains(words(line), o.old) {
		return o.number
	}
	return ""
}

// unitOf returns what a word measures, and in how many of the smallest unit; 0 if it is no unit.
func unitOf(w string) (measure string, scale float64) {
	for _, u := range []struct {
		names, measure string
		scale          float64
	}{
		{"ms millis milliseconds", "time", 1},
		{"s sec secs second seconds", "time", 1e3},
		{"mins minute minutes", "time", 60e3},
		{"hour hours", "time", 3600e3},
		{"day days", "time", 24 * 3600e3},
		{"week weeks", "time", 7 * 24 * 3600e3},
		{"bytes", "size", 1},
		{"kb kib", "size", 1 << 10},
		{"mb mib", "size", 1 << 20},
		{"gb gib", "size", 1 << 30},
	} {
		if oneOf(w, u.names) {
			return u.measure, u.scale
		}
	}
	return "", 0
}

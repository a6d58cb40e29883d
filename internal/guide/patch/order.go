package patch

import (
	"math"
	"slices"
	"strconv"
	"strings"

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

const quotedText = `"[^"\\\n]+"|'[^'\\\n]+'\B|` + "`[^`\\\\\n]+`"

var (
	clause = pattern(`(?i)(?:"[^"\n]*"|` + "`[^`\n]*`" + `|.)+?(?:[.,;!?]\s| and |\n|$)`)
	spares = pattern(`(?i)\b(leave|alone|unchanged|untouched|stays?|without|(don't|do not) (change|touch)|keeps? (its|their))\b`)
	gives  = pattern(`(?i)\b(?:to|be|for|after) +(?:(` + quotedText + `)|(\d+(?:\.\d+)*)|(true|false)\b)|\b(?:turn|switch)\b.*?\b(on|off)\b|\b(enable|disable)\b`)
	// afterNumber matches what may follow a whole value: not the rest of 10,000, 15% or 60 * 5.
	afterNumber = pattern(`(?i)^(?:[.,;!?]?\s*$| ?([a-z]+)\b)`)
	oldOne      = pattern(`(?i)\b(?:from|instead of) (\d+(?:\.\d+)*)`)
	// excepts matches an exception, and twists what makes a clause with a value no plain order.
	excepts = pattern(`(?i)\b(except|unless|other than|apart from|but not)\b|^not\b`)
	twists  = pattern(`(?i)\b(not|never|if|add|create|insert|define|introduce|document|explain)\b|n['’]t\b`)
)

// ordersIn returns no orders if the task also asks for something else. Said
// leaves out the clauses about what is to stay as it is.
func ordersIn(task string) (orders []order, said []string) {
	const mostClauses = 20
	clauses := clause().FindAllString(task, mostClauses)
	if len(clauses) == mostClauses {
		return nil, nil
	}
	for _, text := range clauses {
		values := len(gives().FindAllStringIndex(text, 2))
		switch {
		case values == 0 && spares().MatchString(text):
			continue
		case values > 1, values == 0 && intent.Dictates(text), excepts().MatchString(text):
			return nil, nil
		case values == 1:
			o, plain := orderOf(text)
			if !plain {
				return nil, nil
			}
			orders = append(orders, o)
		}
		said = append(said, plainWords(text)...)
	}
	return orders, said
}

// orderOf reads a clause that has one value. Plain is false if it may mean something else.
func orderOf(text string) (o order, plain bool) {
	m := gives().FindStringSubmatch(text)
	o = order{words: plainWords(text), number: m[2], truth: strings.ToLower(m[3] + m[4] + m[5])}
	if old := oldOne().FindStringSubmatch(text); old != nil {
		o.old = old[1]
	}
	switch {
	case m[1] != "":
		o.text, text = m[1][1:len(m[1])-1], strings.Replace(text, m[1], "", 1)
	case o.number != "":
		rest := afterNumber().FindStringSubmatch(text[gives().FindStringIndex(text)[1]:])
		if rest == nil {
			return o, false
		}
		if o.unit = strings.ToLower(rest[1]); oneOf(o.unit, "in on for at from instead and so because only please") {
			o.unit = ""
		}
	case o.truth == "on" && slices.Contains(o.words, "off"): // "turn debug on staging off"
		return o, false
	}
	return o, !twists().MatchString(text)
}

// inUnitOf returns the order's number in the unit that a line names. It
// returns "" if the order has a unit that the line may not share.
func (o order) inUnitOf(line string) string {
	measure, scale := unitOf(o.unit)
	if o.unit == "" || scale == 0 && among(plainWords(line))(o.unit) {
		return o.number
	}
	for _, w := range plainWords(line) {
		if its, itsScale := unitOf(w); scale > 0 && its == measure {
			n, err := strconv.ParseFloat(o.number, 64)
			if n = n * scale / itsScale; err != nil || n != math.Trunc(n) {
				return ""
			}
			return strconv.FormatFloat(n, 'f', 0, 64)
		}
	}
	if scale > 0 && o.old != "" && slices.Contains(words(line), o.old) {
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

package patch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipit/pipit/internal/guide/locate"
)

// A variant is a line with one slip undone. Its cost is about the negative
// logarithm of the odds that the slip was made.
type variant struct {
	text string
	cost float64
}

// A phrase is one line of a place as tokens, and the variants of it found so far.
type phrase struct {
	*Target
	line     string
	spans    [][]int // without a trailing comment
	variants []variant
}

func (t *Target) phrase(n int) *phrase {
	p := &phrase{Target: t, line: t.lines[n-1]}
	p.spans = spansOf(p.line, t.language)
	return p
}

func spansOf(line, language string) [][]int {
	spans := word().FindAllStringIndex(line, -1)
	if i := slices.IndexFunc(spans, func(s []int) bool {
		return line[s[0]:s[1]] == "#" || line[s[0]:s[1]] == "//" && language != "python"
	}); i >= 0 {
		return spans[:i]
	}
	return spans
}

// token returns the ith token, or "" outside the line.
func (p *phrase) token(i int) string { return p.source(i, i) }

func (p *phrase) source(first, last int) string {
	if first < 0 || last >= len(p.spans) || first > last {
		return ""
	}
	return p.line[p.spans[first][0]:p.spans[last][1]]
}

func (p *phrase) replace(first, last int, text string, cost float64) {
	p.variants = append(p.variants, variant{p.line[:p.spans[first][0]] + text + p.line[p.spans[last][1]:], cost})
}

func (p *phrase) isVariable(i int) bool {
	return slices.Contains(p.variables(), p.token(i)) && p.token(i-1) != "."
}

// isSign reports whether an operator stands before an operand, not between two.
func (p *phrase) isSign(i int) bool {
	return i == 0 || oneOf(p.token(i-1), "( [ , = return") ||
		oneOf(p.token(i), "* & < >") && !strings.HasPrefix(p.line[p.spans[i][1]:], " ") && p.language != "python"
}

// slips adds the variants that undo the usual slips.
func (p *phrase) slips() {
	heading := p.Kind == locate.Definition && p.line == p.lines[p.First-1] && p.First < p.Last
	for i := range p.spans {
		if heading && p.token(i) == p.Name {
			continue
		}
		p.wrongOperator(i)
		p.wrongNumber(i)
		if !heading {
			p.offByOne(i)
			p.wrongSense(i)
			p.wrongName(i)
			p.wrongOrder(i)
			p.needlessCall(i)
			p.earlyDivision(i)
		}
	}
}

// alternatives returns what is often meant where a token was written, the likeliest first.
func alternatives(token string) []string {
	for _, group := range []string{
		"< <= > >=", "<= < >= >", "> >= < <=", ">= > <= <", "== != <= >=", "!= ==", "=== !==", "!== ===",
		"+ - *", "- +", "* / +", "/ * //", "// / %", "% /", "+= -= =", "-= +=", "*= +=", "++ --", "-- ++", "<< >>", ">> <<", "& |", "| &", "^= &=", "|= &=", "&= |=",
		"&& ||", "|| &&", "and or", "or and", "true false", "false true", "True False", "False True",
		"min max", "max min", "Min Max", "Max Min", "any all", "all any", "some every", "every some", "floor ceil", "ceil floor", "break continue", "continue break",
	} {
		if rest, ok := strings.CutPrefix(group, token+" "); ok {
			return strings.Fields(rest)
		}
	}
	return nil
}

func (p *phrase) wrongOperator(i int) {
	w := p.token(i)
	joinsText := w == "+" && strings.ContainsAny(p.token(i-1)+p.token(i+1), `"'`)
	if joinsText || p.isSign(i) && !identifier().MatchString(w) {
		return
	}
	cost := 1.0
	if w == "!=" && p.token(i+1) == "nil" { // which is nearly always right
		cost += 0.8
	}
	for rank, other := range alternatives(w) {
		if other != "//" || p.language == "python" {
			p.replace(i, i, other, cost+1.2*float64(rank))
		}
	}
}

func (p *phrase) wrongNumber(i int) {
	if n, err := strconv.Atoi(p.token(i)); err == nil {
		if n > 0 {
			p.replace(i, i, strconv.Itoa(n-1), 1.5)
		}
		p.replace(i, i, strconv.Itoa(n+1), 1.7)
	}
}

var takesBound = pattern(`(\[[^\]]*|(range|slice|substring)\(.*|[<>]=? [\w.(]*)$`)

func (p *phrase) offByOne(i int) {
	w, before := p.token(i), p.line[:p.spans[i][0]]
	switch {
	case oneOf(w, "+ -") && p.token(i+1) == "1" && !p.isSign(i):
		p.replace(i-1, i+1, p.token(i-1), 1.4)
	case w == "1" && p.token(i+1) == "+" && p.isSign(i) && p.token(i+2) != "":
		p.replace(i, i+2, p.token(i+2), 1.8)
	}
	if next := p.token(i + 1); next != "" && !oneOf(next, "] ) : , ; {") {
		return
	}
	var cost float64
	switch {
	case w == "length", w == ")" && strings.HasSuffix(before, "len("+p.token(i-1)):
		cost = 2.8
	case !p.isVariable(i) || strings.HasSuffix(before, "len("):
		return
	case takesBound().MatchString(before):
		cost = 2.8
	case oneOf(p.token(i-1), "( ,") && p.isNumber(w): // an argument
		cost = 3.4
	default:
		return
	}
	p.replace(i, i, w+" - 1", cost)
	p.replace(i, i, w+" + 1", cost)
}

// isNumber guesses from the place's code whether a variable holds a number.
func (t *Target) isNumber(name string) bool {
	body := strings.Join(t.own(), "\n")
	return slices.ContainsFunc([]string{"[%]", " % + ", " % - ", " % < ", " % > ", "(% + ", "(% - "}, func(use string) bool {
		return strings.Contains(body, strings.Replace(use, "%", name, 1))
	})
}

// wrongSense takes a negation away, or gives one to a bare truth value.
func (p *phrase) wrongSense(i int) {
	switch w := p.token(i); {
	case w == "!" || w == "-" && p.isSign(i):
		p.replace(i, i, "", 1.3)
	case w == "not" && p.token(i+1) != "":
		p.replace(i, i+1, p.token(i+1), 1.2)
	case w == "is" && p.token(i+1) != "not":
		p.replace(i, i, "is not", 1.6)
	case w == "in" && p.token(i-1) != "not" && !strings.Contains(p.line, "for "):
		p.replace(i, i, "not in", 1.6)
	case identifier().MatchString(w) && p.isTruth(i):
		not := "!"
		if p.language == "python" {
			not = "not "
		}
		p.replace(i, i, not+w, 1.8)
	}
}

// isTruth reports whether the operand that starts at i is all of a condition, or of one of its clauses.
func (p *phrase) isTruth(i int) bool {
	const joiners, openers = "&& || and or", "if elif while"
	before, after := p.token(i-1), p.token(p.operandEnd(i)+1)
	if before == "(" && oneOf(p.token(i-2), openers+" "+joiners) {
		before = p.token(i - 2)
	}
	return oneOf(after, joiners) && (i == 0 || oneOf(before, joiners+" "+openers+" = return")) ||
		oneOf(before, joiners+" "+openers) && (after == "" || oneOf(after, ") : { ; else"))
}

func (p *phrase) wrongName(i int) {
	w := p.token(i)
	if !p.isVariable(i) || oneOf(p.token(i+1), "= :=") {
		return
	}
	for _, other := range p.variables() {
		if other != w {
			p.replace(i, i, other, 3+0.1*float64(len(p.variables()))+0.5*p.uses(other)-0.2*p.uses(w))
		}
	}
}

// wrongOrder swaps the operands on the two sides of a comma or an operator.
func (p *phrase) wrongOrder(i int) {
	first, last, cost := i-1, i+1, 2.6
	switch w := p.token(i); {
	case w == ",":
		for first >= 0 && !oneOf(p.token(first), "( [ , = return") {
			first = p.partner(first) - 1
		}
		for last < len(p.spans) && !oneOf(p.token(last), ") ] , ; = := in") {
			last = p.partner(last) + 1
		}
		if first < 0 || oneOf(p.token(last), "= := in") { // names that are being given values
			return
		}
		first, last = first+1, last-1
		if p.token(first-1) == "(" && strings.ContainsAny(p.source(first, last), "\"'`") {
			return
		}
		if !p.isVariable(first) || !p.isVariable(last) {
			cost = 3.6
		}
	case oneOf(w, "- / % // +") && !p.isSign(i) && p.isVariable(i-1) && p.isVariable(i+1):
		if last = p.operandEnd(last); w == "+" { // only text and lists can tell
			cost = 3.6
		}
	default:
		return
	}
	if left, right := p.source(first, i-1), p.source(i+1, last); left != "" && right != "" && !strings.Contains(left+right, "=") {
		p.replace(first, last, right+p.line[p.spans[i-1][1]:p.spans[i+1][0]]+left, cost)
	}
}

// earlyDivision turns a / b * c, which loses a remainder, into a * c / b.
func (p *phrase) earlyDivision(i int) {
	if !oneOf(p.token(i), "/ //") {
		return
	}
	if times := p.operandEnd(i+1) + 1; p.token(times) == "*" && p.token(times+1) != "" {
		last := p.operandEnd(times + 1)
		p.replace(i, last, p.source(times, last)+" "+p.source(i, times-1), 1.5)
	}
}

// needlessCall turns f(x) into x.
func (p *phrase) needlessCall(i int) {
	if identifier().MatchString(p.token(i)) && !oneOf(p.token(i), "if while switch return len") && p.token(i-1) != "." && i > 0 &&
		p.token(i+1) == "(" && p.isVariable(i+2) && p.token(i+3) == ")" {
		p.replace(i, i+3, p.token(i+2), 3.8)
	}
}

// partner returns the bracket that pairs with token i. That is i itself for any
// other token, and for a bracket whose partner is on another line.
func (p *phrase) partner(i int) int {
	step := nesting(p.token(i))
	for at, depth := i, 0; step != 0 && p.token(at) != ""; at += step {
		if depth += nesting(p.token(at)); depth == 0 {
			return at
		}
	}
	return i
}

func nesting(token string) int {
	switch token {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// operandEnd returns the last token of the name at i, with its members, calls and indexes.
func (p *phrase) operandEnd(i int) int {
	for {
		switch next := p.token(i + 1); {
		case next == "." && p.token(i+2) != "":
			i += 2
		case oneOf(next, "( [") && p.partner(i+1) > i+1:
			i = p.partner(i + 1)
		default:
			return i
		}
	}
}

func oneOf(token, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == token {
			return true
		}
	}
	return false
}

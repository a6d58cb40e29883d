package patch

import (
	"math"
	"slices"
	"strings"

	"github.com/pipit/pipit/internal/guide/locate"
)

const (
	// longestGram is the longest run of tokens that is counted.
	longestGram = 4
	// mostBorrowed is how many tokens a variant may take from another line.
	mostBorrowed = 8
	// mostDonors is how many other lines are consulted for one gap.
	mostDonors = 60
	// longestLine in bytes, beyond which a line is data or generated.
	longestLine = 300
	// edge stands between lines.
	edge = "\n"
)

type gram [longestGram]string

// An Idiom is how a project's code usually goes. Faulty lines tend to be
// unusual ones, so it tells which variants to try first, and suggests its own.
type Idiom struct {
	tokens  []string
	spelled []string // each token with the space before it
	counts  map[gram]int
	follows map[[2]string][]int // where the token after each pair is
}

// Learn returns the idiom of lines of code.
func Learn(language string, lines []string) *Idiom {
	d := &Idiom{tokens: []string{edge}, spelled: []string{""}, counts: map[gram]int{}, follows: map[[2]string][]int{}}
	for _, line := range lines {
		if len(line) > longestLine || blank(line) || locate.IsComment(line) {
			continue
		}
		start, end := len(d.tokens)-1, len(locate.Indent(line))
		for _, span := range spansOf(line, language) {
			d.tokens, d.spelled = append(d.tokens, line[span[0]:span[1]]), append(d.spelled, line[min(end, span[0]):span[1]])
			end = span[1]
		}
		d.tokens, d.spelled = append(d.tokens, edge), append(d.spelled, "")
		for i := start; i+2 <= len(d.tokens); i++ {
			for n := 2; n <= longestGram && i+n <= len(d.tokens); n++ {
				d.counts[gramOf(d.tokens[i:i+n])]++
			}
			if pair := [2]string(d.tokens[i:]); pair[1] != edge && len(d.follows[pair]) < mostDonors {
				d.follows[pair] = append(d.follows[pair], i+2)
			}
		}
	}
	return d
}

func gramOf(tokens []string) (g gram) {
	copy(g[:], tokens)
	return g
}

// edged returns the tokens of a line between two edges.
func edged(line, language string) []string {
	tokens := []string{edge}
	for _, span := range spansOf(line, language) {
		tokens = append(tokens, line[span[0]:span[1]])
	}
	return append(tokens, edge)
}

// gain is how much more usual now is than was, where the two differ. Was is one of the lines that were learnt.
func (d *Idiom) gain(was, now []string) float64 {
	head, tail := 0, 0
	for head < min(len(was), len(now)) && was[head] == now[head] {
		head++
	}
	for tail < min(len(was), len(now))-head && was[len(was)-1-tail] == now[len(now)-1-tail] {
		tail++
	}
	return d.familiarity(now, head, len(now)-tail, 0) - d.familiarity(was, head, len(was)-tail, 1)
}

// familiarity is from 0 to 1: the share of the runs that touch line[from:to] which
// the project has too, beyond own times. Once counts for most of it.
func (d *Idiom) familiarity(line []string, from, to, own int) float64 {
	var sum, runs float64
	for n := 2; n <= longestGram; n++ {
		for i := max(from-n+1, 0); i < to && i+n <= len(line); i++ {
			seen := float64(max(d.counts[gramOf(line[i:i+n])]-own, 0))
			sum, runs = sum+seen/(seen+1), runs+1
		}
	}
	return sum / math.Max(runs, 1)
}

// borrow adds the variants that fill a gap between two tokens, or replace one
// token, as another line does in the same surroundings.
func (p *phrase) borrow(d *Idiom) {
	line := edged(p.line, p.language)
	for at := 2; at < len(line); at++ {
		for _, from := range d.follows[[2]string(line[at-2:])] {
			if d.tokens[from] == line[at] {
				continue
			}
			for to, depth := from+1, 0; to <= from+mostBorrowed && d.tokens[to-1] != edge && p.canSay(d.tokens, to-1); to++ {
				if depth += nesting(d.tokens[to-1]); depth < 0 {
					break
				} else if depth == 0 {
					p.graft(d, line, at, from, to)
				}
			}
		}
	}
}

// graft puts the idiom's tokens from:to before line[at], or in its place, if what follows agrees.
func (p *phrase) graft(d *Idiom, line []string, at, from, to int) {
	const leastShared, ampleShared = 4, 8
	for dropped := range min(2, len(line)-at) {
		if dropped == 1 && (nesting(line[at]) != 0 || to-from > 1 && !slices.Contains(d.tokens[from:to], line[at])) {
			continue
		}
		left, right := 0, 0
		for left < at && line[at-1-left] == d.tokens[from-1-left] {
			left++
		}
		for at+dropped+right < len(line) && line[at+dropped+right] == d.tokens[to+right] {
			right++
		}
		shared := line[at-left : at+dropped+right]
		if right == 0 || left+right < leastShared || !slices.ContainsFunc(shared, identifier().MatchString) {
			continue
		}
		// Tokens are counted from the edge here, and from the first in spans.
		text := p.line[:p.spans[at-2][1]] + strings.Join(d.spelled[from:to], "") + p.line[p.spans[at-2+dropped][1]:]
		p.variants = append(p.variants, variant{text, 6 - 0.3*float64(min(left+right, ampleShared)) + 0.5*float64(dropped)})
	}
}

// canSay reports whether tokens[i] would mean something in the place: it is no other function's variable, and no text.
func (t *Target) canSay(tokens []string, i int) bool {
	w := tokens[i]
	if !identifier().MatchString(w) {
		return !strings.ContainsAny(w, "\"'`;") || t.uses(w) >= 0
	}
	return t.uses(w) >= 0 || tokens[i-1] == "." || oneOf(tokens[i+1], ". (") || w != strings.ToLower(w) || oneOf(w, "and or not in is nil null true false undefined")
}

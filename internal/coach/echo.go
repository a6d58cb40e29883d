package coach

import (
	"bytes"
	"hash/fnv"
	"math/bits"
	"strings"
	"unicode"
)

// The lengths, in bytes, of exact repetition that make a loop. Code and data
// repeat for good reasons, so they get much more rope than prose.
const (
	proseSpan = 1 << 10
	lineSpan  = 2 << 10 // for words or numbers within one line
	codeSpan  = 8 << 10
	dataSpan  = 32 << 10
	// minRepeats is how often the unit must fit in the span.
	minRepeats = 4
)

// How many of the last 64 sentences make a loop: by having been said twice
// before, or by taking something back. Sound reasoning does the latter often.
const (
	staleSentences  = 48
	reasoningDoubts = 24
	textDoubts      = 12
	longestSentence = 1 << 10
)

var doubt = pattern(`^(?i)\W*((but |oh,? |no,? )?wait\b[,.!:]|actually,|hmm|oops|hold on\b|no, (that|i|let)\b|sorry,|i apologi[sz]e|my (mistake|apologies)|on second thought|scratch that|correction:|` +
	`let me (re-?(think|consider|do|check|start)|try (that |this )?again|start over|correct (that|this|myself)))`)

// An echo finds loops in one stream of text, in time linear in its length.
type echo struct {
	raw       bool // the stream has no sentences or fences
	code      bool // inside a fence
	maxDoubts int

	tail   []byte // at least the last dataSpan bytes
	total  int
	table  []int32
	growth growth

	sentence      []byte
	said          map[uint64]uint8
	stale, doubts uint64 // a bit for each recent sentence
}

// add takes more of the stream, and reports whether it now loops.
func (e *echo) add(delta string) bool {
	for i := range len(delta) {
		if len(e.tail) == 2*dataSpan {
			e.tail = append(e.tail[:0], e.tail[dataSpan:]...)
		}
		e.tail = append(e.tail, delta[i])
		e.total++
		if e.total%(proseSpan/4) == 0 && e.periodic() || e.growth.add(delta[i], e.raw) || !e.raw && e.rambles(delta[i]) {
			return true
		}
	}
	return false
}

// periodic reports whether the stream ends in one unit over and over. Each
// span is tried whenever a quarter of it is new, which keeps the work linear.
func (e *echo) periodic() bool {
	for span := proseSpan; span <= min(dataSpan, e.total) && e.total%(span/4) == 0; span *= 2 {
		if e.code && span < lineSpan {
			continue
		}
		end := e.tail[len(e.tail)-span:]
		if n := e.period(end); n <= span/minRepeats && span >= e.spanFor(end[:max(n, 64)]) {
			return true
		}
	}
	return false
}

func (e *echo) spanFor(unit []byte) int {
	switch letters, plain := makeup(unit); {
	case !e.code && plain:
		return proseSpan
	case bytes.ContainsAny(unit, " _") && !bytes.ContainsAny(unit, "\n\\"): // a call's line ends are escaped
		return lineSpan
	case letters < 0.3:
		return dataSpan
	}
	return codeSpan
}

// period returns the length of the shortest unit that s repeats, by the
// failure function of Knuth, Morris and Pratt.
func (e *echo) period(s []byte) int {
	e.table = append(e.table[:0], 0)
	var border int32
	for _, b := range s[1:] {
		for border > 0 && s[border] != b {
			border = e.table[border-1]
		}
		if s[border] == b {
			border++
		}
		e.table = append(e.table, border)
	}
	return len(s) - int(border)
}

// rambles takes one byte, and reports whether it ends one sentence too many
// that says nothing new. This finds the loops that are not exact.
func (e *echo) rambles(b byte) bool {
	n := len(e.sentence)
	stopped := n > 0 && strings.IndexByte(".!?", e.sentence[n-1]) >= 0
	if b != '\n' && (b != ' ' || !stopped) {
		if n < longestSentence {
			e.sentence = append(e.sentence, b)
		}
		return false
	}
	sentence := bytes.TrimSpace(e.sentence)
	e.sentence = e.sentence[:0]
	if bytes.HasPrefix(sentence, []byte("```")) {
		e.code = !e.code
		return false
	}
	letters, plain := makeup(sentence)
	if e.code || letters == 0 {
		return false
	}
	e.stale, e.doubts = e.stale<<1, e.doubts<<1
	if plain && stopped && e.repeats(sentence) {
		e.stale |= 1
	}
	if doubt().Match(sentence[:min(len(sentence), 48)]) {
		e.doubts |= 1
	}
	return bits.OnesCount64(e.stale) >= staleSentences || bits.OnesCount64(e.doubts) >= e.maxDoubts
}

// repeats records a sentence, and reports whether it came twice before.
func (e *echo) repeats(sentence []byte) bool {
	const remembered = 4096
	if e.said == nil || len(e.said) > remembered {
		e.said = map[uint64]uint8{}
	}
	h := fnv.New64a()
	h.Write(sentence)
	times := e.said[h.Sum64()]
	e.said[h.Sum64()] = min(times+1, 2)
	return times == 2
}

// makeup returns the share of letters in s, and whether s reads like prose.
func makeup(s []byte) (letters float64, plain bool) {
	var all, alphabetic, symbols float64
	for _, r := range string(s) {
		switch {
		case unicode.IsSpace(r):
			continue
		case unicode.IsLetter(r):
			alphabetic++
		case strings.ContainsRune(`{}[]()<>=;|\"`, r):
			symbols++
		}
		all++
	}
	if all == 0 {
		return 0, false
	}
	return alphabetic / all, alphabetic > 0.6*all && symbols < 0.05*all
}

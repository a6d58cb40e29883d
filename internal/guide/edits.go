package guide

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/guide/patch"
)

// doubt weighs the rank of a place against the likelihood of an edit within it.
const doubt = 1.5

// A pool is the small edits of all suspects in one order, so that a likely
// edit at the fourth place comes before an unlikely one at the first.
type pool struct {
	ranked func() []proposal
	next   int
}

func newPool(suspects []*suspect, found locate.Findings) *pool {
	return &pool{ranked: sync.OnceValue(func() []proposal { return rankEdits(suspects, found) })}
}

func rankEdits(suspects []*suspect, found locate.Findings) (ranked []proposal) {
	type guess struct {
		proposal
		cost float64
	}
	var guesses []guess
	best := found.Places[0]
	idiom := patch.Learn(locate.Language(best.Path), found.Code)
	for _, s := range suspects {
		for _, g := range s.Nearby(idiom) {
			guesses = append(guesses, guess{proposal{s, g.Patch, smallEdit}, g.Cost + doubt*math.Log(best.Score/s.Score)})
		}
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(a.cost, b.cost) })
	for _, g := range guesses {
		ranked = append(ranked, g.proposal)
	}
	return ranked
}

// upTo yields the edits that have not been tried, up to the nth.
func (p *pool) upTo(n int) proposals {
	return func(yield func(proposal, error) bool) {
		for p.next < n && p.next < len(p.ranked()) {
			p.next++
			if !yield(p.ranked()[p.next-1], nil) {
				return
			}
		}
	}
}

// dictated yields the edit that the task itself spells out, if it does.
func (j *job) dictated(s *suspect) proposals {
	return func(yield func(proposal, error) bool) {
		if j.Settings.SmallEdits > 0 {
			yield(proposal{s, s.Dictated(j.task), smallEdit}, nil)
		}
	}
}

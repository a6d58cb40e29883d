package guide

import (
	"context"
	"iter"
	"slices"

	"github.com/pipit/pipit/internal/tokens"
)

const (
	// prime is how many suspects get their cheap tries before any gets its dear ones.
	prime = 3
	// earlyTokens is about how much the model writes for a place before most small edits are tried.
	earlyTokens = 200
)

type proposals = iter.Seq2[proposal, error]

func chain(sources ...proposals) proposals {
	return func(yield func(proposal, error) bool) {
		for _, source := range sources {
			for p, err := range source {
				if !yield(p, err) {
					return
				}
			}
		}
	}
}

// plan returns the stages of the search for one fault, in order of their cost for each fix.
func (j *job) plan(ctx context.Context, suspects []*suspect, edits *pool) (stages []proposals) {
	samples, share := j.Settings.Samples, j.Settings.SmallEdits
	// cheap returns up to most samples of a place, if they take no longer than a few edits would.
	cheap := func(s *suspect, most int) proposals {
		if s.IsStub() {
			return j.rewrites(ctx, s, samples)
		}
		return chain(j.dictated(s), j.rewrites(ctx, s, min(earlyTokens/(tokens.Count(s.Show())+1), samples, most)))
	}
	first := suspects[:min(len(suspects), prime)]
	stages = append(stages, chain(cheap(first[0], 2), edits.upTo(share/5), cheap(first[0], samples)), edits.upTo(share/2))
	for _, s := range first[1:] {
		stages = append(stages, cheap(s, 2))
	}
	stages = append(stages, edits.upTo(share))
	shares := 0
	for group := range slices.Chunk(suspects, prime) {
		for _, s := range group {
			stages = append(stages, chain(j.rewrites(ctx, s, min(samples, 1)), cheap(s, samples), j.lines(ctx, s, 0)))
		}
		shares += len(group)
		stages = append(stages, edits.upTo(shares*share))
		for _, s := range group {
			if s.IsStub() { // samples are its only source
				stages = append(stages, j.rewrites(ctx, s, 3*samples))
			} else {
				stages = append(stages, chain(j.rewrites(ctx, s, samples), j.lines(ctx, s, warm)))
			}
		}
	}
	return stages
}

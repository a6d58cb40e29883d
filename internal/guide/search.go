package guide

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/step"
)

const (
	// mostFaults is how many patches may be kept in turn.
	mostFaults = 5
	// faintShare of the best score is too little for a place to be tried.
	faintShare = 0.1
	// mostTrimmed is how many hunks of a passing patch are tested for being needless.
	mostTrimmed = 6
)

var errExhausted = errors.New("no patch passed")

// A round is the search for one fault, in the files as they are.
type round struct {
	*job
	depth  int
	failed outcome
	probe  probe
	// partial is the best patch so far that mends only some of the failures.
	partial *candidate
	// followed is how many partial patches have been built upon.
	followed int
}

type candidate struct {
	proposal
	after outcome
	// located is set once elsewhere has looked.
	located bool
}

// search returns nil once the tests pass. Otherwise it leaves the files as it found them.
func (j *job) search(ctx context.Context, failed outcome, depth int) error {
	found := j.locate(ctx, &failed)
	if len(found.Places) == 0 {
		return errExhausted
	}
	r := &round{job: j, depth: depth, failed: failed}
	var err error
	if r.probe, err = j.tests.narrow(failed, found.TestFiles); err != nil {
		return err
	}
	if j.worthRecording(found, failed) {
		if failed.runs, err = j.tests.record(failed, r.probe); err != nil {
			return err
		}
		found = j.locate(ctx, &failed)
	}
	places := j.shortlist(found.Places, depth)
	if err := j.pick(ctx, places, found, failed); err != nil {
		return err
	}
	suspects := make([]*suspect, len(places))
	for i, place := range places {
		if suspects[i], err = j.open(place, found, &failed); err != nil {
			return err
		}
	}
	for _, stage := range j.plan(ctx, suspects, newPool(suspects, found)) {
		if err := r.work(ctx, stage); !errors.Is(err, errExhausted) {
			return err
		}
	}
	return errExhausted
}

// shortlist returns the places to try.
func (j *job) shortlist(all []locate.Place, depth int) []locate.Place {
	places := slices.DeleteFunc(slices.Clone(all), func(p locate.Place) bool {
		return p.Score < faintShare*all[0].Score && all[0].First <= all[0].Last
	})
	if named := func(p locate.Place) bool { return p.Named || p.First > p.Last }; depth == 1 && j.dictates() && slices.ContainsFunc(places, named) {
		// To mend some other fault would pass the tests and leave the task undone.
		places = slices.DeleteFunc(places, func(p locate.Place) bool { return !named(p) })
	}
	most := max(j.Settings.Suspects, 1)
	if depth > 1 {
		most = min(most, prime)
	}
	return places[:min(len(places), most)]
}

// work tries the proposals of one stage, and then builds on the best that mended a part.
func (r *round) work(ctx context.Context, stage proposals) error {
	for p, err := range stage {
		if err != nil {
			return err
		}
		if !r.admits(ctx, p) {
			continue
		}
		if err := r.try(ctx, p); !errors.Is(err, errExhausted) {
			return err
		}
		if r.partial != nil && r.partial.elsewhere(ctx, r) {
			if err := r.follow(ctx); !errors.Is(err, errExhausted) {
				return err
			}
		}
	}
	return r.follow(ctx)
}

// try tests one patch, and keeps it if all the tests pass.
func (r *round) try(ctx context.Context, p proposal) error {
	base := len(r.desk.changes)
	after, err := r.test(p)
	if err != nil {
		return err
	}
	if after.passed {
		r.kept = append(r.kept, p.String())
		r.unaided = r.unaided || p.source == smallEdit
		return r.trim(ctx, p, base)
	}
	if after.code != timedOut && after.Improves(r.failed.Report) && r.depth < mostFaults {
		if best := r.partial; best == nil || after.Improves(best.after.Report) || len(after.Tests) < len(best.after.Tests) {
			r.partial = &candidate{proposal: p, after: after}
		}
	}
	if err := r.desk.keepOnly(base); err != nil {
		return err
	}
	return errExhausted
}

// test puts a patch in the files. It runs all the tests only if the failing ones get further.
func (r *round) test(p proposal) (outcome, error) {
	if made, err := r.put(p); err != nil || !made {
		return r.failed, err
	}
	quick, err := r.tests.within(r.probe.command, r.tests.limit(r.probe.command))
	switch {
	case err != nil || r.probe.command == r.tests.command:
		return quick, err
	case quick.passed || quick.code != timedOut && quick.Improves(r.probe.before.Report):
		return r.tests.all()
	case len(quick.Tests) == 0 && !quick.Broken && !quick.Aborted: // the runner did not understand it
		r.probe = probe{r.tests.command, r.failed}
		return r.tests.all()
	}
	return r.failed, nil
}

// elsewhere reports whether what still fails after c points away from c's place.
func (c *candidate) elsewhere(ctx context.Context, r *round) bool {
	if c.after.Broken != r.failed.Broken || c.IsStub() && len(c.after.Missing) > 0 {
		return c.First <= c.Last || len(c.after.Missing) > 0
	}
	if c.located {
		return false
	}
	c.located = true
	places := r.locate(ctx, &c.after).Places
	return len(places) > 0 && places[0].Kind != locate.File && places[0].String() != c.String()
}

// follow keeps the partial patch, if there is one, and searches on from there.
func (r *round) follow(ctx context.Context) error {
	c, base, kept := r.partial, len(r.desk.changes), len(r.kept)
	// A wrong patch can mend some tests too, so few are followed, and fewer the deeper.
	if r.partial = nil; c == nil || r.followed >= max(3-r.depth, 1) {
		return errExhausted
	}
	r.followed++
	step.Notify(r.emit, "keeping a patch at %s that mends part of it", c)
	made, err := r.write(c.proposal)
	if err != nil || !made {
		return cmp.Or(err, errExhausted)
	}
	r.kept = append(r.kept, c.String())
	if err := r.search(ctx, c.after, r.depth+1); !errors.Is(err, errExhausted) {
		return err
	}
	r.kept = r.kept[:kept]
	if err := r.desk.keepOnly(base); err != nil {
		return err
	}
	return errExhausted
}

// trim drops each hunk of a passing patch that the tests pass without.
func (r *round) trim(ctx context.Context, p proposal, base int) error {
	if p.IsStub() { // what the tests do not need may still be what was asked for
		return nil
	}
	inFiles := true
	for i, left := len(p.patch)-1, mostTrimmed; i >= 0 && len(p.patch) > 1 && left > 0; i, left = i-1, left-1 {
		less := p
		less.patch = slices.Delete(slices.Clone(p.patch), i, i+1)
		if !r.admits(ctx, less) {
			continue
		}
		if err := r.desk.keepOnly(base); err != nil {
			return err
		}
		after, err := r.test(less)
		if err != nil {
			return err
		}
		if inFiles = after.passed; inFiles {
			p = less
		}
	}
	if inFiles {
		return nil
	}
	if err := r.desk.keepOnly(base); err != nil {
		return err
	}
	if made, err := r.write(p); err != nil || made {
		return err
	}
	return errors.New("the patch that passed could not be written again: " + r.result.Text)
}

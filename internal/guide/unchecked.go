package guide

import (
	"context"
	"fmt"
	"slices"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/intent"
)

// mostDemands is how many a task may make of one existing function, with no test to check them.
const mostDemands = 2

// changeUnchecked makes a change that no failing test can vouch for. It goes
// only where the task points, and takes the first sample that does no visible harm.
func (j *job) changeUnchecked(ctx context.Context) (string, error) {
	if j.tests != nil && aboutTests().MatchString(j.task) && !keepsPassing().MatchString(j.task) {
		return fmt.Sprintf("`%s` already passes, so nothing was changed.", j.tests.command), nil
	}
	found := j.locate(ctx, nil)
	places := slices.DeleteFunc(found.Places, func(p locate.Place) bool { return !p.Named && p.Score < relevant })
	switch {
	case found.NamesTest:
		return "", halt(chat.StatusStuck, "guided repair never edits tests, and no test fails; name the file to change")
	case len(places) == 0:
		return "", halt(chat.StatusStuck, "no test fails, and the task points at no place; name the file or the function to change")
	}
	// With nothing to tell a right place from a wrong one, only the best is tried, and then all of its file.
	best := places[0]
	places = slices.DeleteFunc(places, func(p locate.Place) bool {
		return p.String() != best.String() && (p.Path != best.Path || p.Kind != locate.File)
	})
	first, err := j.open(best, found, nil)
	if err != nil {
		return "", err
	}
	if best.Kind == locate.Definition && !first.IsStub() && intent.Demands(j.task) > mostDemands {
		return "", halt(chat.StatusStuck, "the task has many parts, and no test fails that could check them; write one, or ask for one change at a time")
	}
	guard, err := j.guardFor(best)
	if err != nil {
		return "", err
	}
	if vague := len(places) > 1 && best.Kind == locate.Definition && !locate.Mentions(j.task, best.Name); vague {
		slices.Reverse(places)
	}
	for _, place := range places {
		s, err := j.open(place, found, nil)
		if err != nil {
			return "", err
		}
		for p, err := range chain(j.dictated(s), j.rewrites(ctx, s, j.Settings.Samples)) {
			if err != nil {
				return "", err
			}
			if p.source != smallEdit {
				if p.patch = s.Pertinent(p.patch, j.task); s.Lacks(p.patch, j.task) != "" {
					continue
				}
			}
			if !j.admits(ctx, p) {
				continue
			}
			made, err := j.put(p)
			switch {
			case err != nil:
				return "", err
			case !made:
				continue
			case guard == nil:
				return fmt.Sprintf("Changed %s. The change is unchecked: there is no test to run.", place), nil
			}
			if after, err := guard.all(); err != nil {
				return "", err
			} else if after.passed {
				return fmt.Sprintf("Changed %s. The change is unchecked: `%s` passes, but it did before too.", place, guard.command), nil
			}
			if err := j.desk.keepOnly(0); err != nil {
				return "", err
			}
		}
	}
	return "", halt(chat.StatusUnverified, "the model wrote no usable change for %s, so the files are as they were; say more exactly what to change, or use a larger model", best)
}

// guardFor returns a command that passes now and must after a change at place, or nil.
func (j *job) guardFor(place locate.Place) (*tests, error) {
	if _, err := j.Workspace.Stat("go.mod"); j.tests != nil || err != nil || locate.Language(place.Path) != "go" {
		return j.tests, nil //nolint:nilerr // without a module there is nothing to compile
	}
	vet := &tests{job: j, command: "go vet ./..."}
	if before, err := vet.begin(); err != nil || !before.passed {
		return nil, err
	}
	return vet, nil
}

var keepsPassing = pattern(`(?i)\b(still|keep|sure|ensure|without)\b`)

package coach

import (
	"context"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/shellscan"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/testcmd"
)

// A verdict is what is known of the tests.
type verdict int

const (
	untested verdict = iota
	failed
	mayPass
)

// A ledger records what the tools did in a run. What it cannot see into, such
// as a script, it credits with everything, so that a true claim is never denied.
type ledger struct {
	calls    int // that ran
	deeds    int // calls that did more than look
	changed  bool
	barred   bool // a change was refused, so showing code may be all that is left
	stumbled bool // a call failed, other than by a command's exit code
	tests    verdict
}

var (
	commandBreak = pattern(`&&|\|\|?|;|\n`)
	subshell     = pattern(`^(?:ba)?sh -c (?:'([^']*)'|"([^"$\\]*)")$`)
	runsNothing  = pattern(`^\s*(rm|mv|cp|mkdir|touch|chmod|sed|tee|cat|echo|printf|git)\s`)
)

func (l *ledger) watch(next step.Handler) step.Handler {
	return func(ctx context.Context, a step.Action) (chat.Result, error) {
		result, err := next(ctx, a)
		l.record(a.Effect, result)
		return result, err
	}
}

func (l *ledger) record(effect step.Effect, result chat.Result) {
	l.stumbled = l.stumbled || result.Failed && result.Details.ExitCode == nil
	if result.Details.Refused {
		l.barred = l.barred || effect.MayChange()
		return
	}
	l.calls++
	switch {
	case effect.Command != "":
		l.recordCommand(effect.Command, result)
	case effect.Unknown:
		l.deeds++
		l.changed, l.tests = true, mayPass
	case len(effect.Writes) > 0 && !result.Failed:
		l.deeds++
		l.changed = true
	}
}

func (l *ledger) recordCommand(command string, result chat.Result) {
	if looksOnly(subshell().ReplaceAllString(command, "$1$2")) {
		return
	}
	parts := commandBreak().Split(command, -1)
	succeeded := result.Details.ExitCode != nil && *result.Details.ExitCode == 0
	for i, part := range parts {
		switch {
		case looksOnly(part):
			continue
		case !testcmd.IsTestCommand(part):
			l.changed = true
			if succeeded && !runsNothing().MatchString(part) {
				l.tests = mayPass
			}
		case succeeded || strings.TrimSpace(strings.Join(parts[i+1:], "")) != "": // the exit code may be another's
			l.tests = mayPass
		default:
			l.tests = failed
		}
		l.deeds++
	}
}

func looksOnly(command string) bool {
	_, readOnly := shellscan.ReadOnly(command)
	return readOnly || strings.TrimSpace(command) == ""
}

// Package coach holds the policies that keep a weak model on course: each
// notices one way of going wrong, helps, and in the end gives up honestly.
//
// Policies are built afresh for each prompt, and are not safe for concurrent use.
package coach

import (
	"context"
	"fmt"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/config"
	"github.com/pipit/pipit/internal/intent"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/tokens"
)

// goalTokens is how much of the user's prompt is restated.
const goalTokens = 80

// A Tally counts fruitless steps since the last progress, whichever policy saw
// them, so that a model which fails in several ways by turns is stopped too.
// Cycles tells it of progress, and Repetition of replies.
type Tally struct {
	cfg   config.Coach
	goal  string
	asked intent.Kind

	strikes  int
	replies  int
	struckAt int // the reply that got the latest strike
	advances int // how often there has been progress

	toolless bool // the model has no tools, so it can keep no promise
	acted    bool // a call that may change files has run
	promised bool // the model was sent back to keep a promise, and has not made progress since
	verified bool // the verify command passed on the reply under review
}

// NewTally returns the tally for one run, whose prompt is goal.
func NewTally(cfg config.Coach, goal string) *Tally {
	return &Tally{cfg: cfg, goal: strings.TrimSpace(goal), asked: intent.Of(goal)}
}

// A fault is one fruitless step.
type fault struct {
	setting string // turns off the policy that found it
	what    string // for the user
	advice  string // for the model
}

// strike counts f. It returns advice, firmer each time, or the Halt that ends the run.
func (t *Tally) strike(emit chat.Emit, f fault) (string, error) {
	if err := t.count(f); err != nil {
		return "", err
	}
	step.Intervene(emit, f.setting, "%s", f.what)
	switch {
	case t.strikes == t.cfg.MaxFailures-1:
		return f.advice + " Last try: take a different step, or stop and say what blocks you." + t.restated(), nil
	case t.strikes%3 == 2: // the goal is still in view on the steps between
		return f.advice + t.restated(), nil
	}
	return f.advice, nil
}

// count adds a strike without advice. The calls of one reply share a strike,
// because the model has had no chance to heed any of their results.
func (t *Tally) count(f fault) error {
	if t.struck() {
		return nil
	}
	t.strikes++
	t.struckAt = t.replies
	if t.givesUp() && t.strikes >= t.cfg.MaxFailures {
		return stuck(f)
	}
	return nil
}

// struck reports whether the latest reply already has its strike.
func (t *Tally) struck() bool { return t.replies > 0 && t.struckAt == t.replies }

func (t *Tally) givesUp() bool { return t.cfg.MaxFailures > 0 }

func (t *Tally) advance() {
	t.strikes, t.promised = 0, false
	t.advances++
}

// settled reports whether the verify command vouches for the run. A command
// that passes before any of the requested work is done vouches for nothing.
func (t *Tally) settled() bool {
	return t.verified && (t.acted || t.asked < intent.Revision)
}

func (t *Tally) restated() string {
	goal := tokens.Head(t.goal, goalTokens)
	switch {
	case goal == "":
		return ""
	case len(goal) < len(t.goal):
		goal += "..."
	}
	return "\nThe task: " + goal
}

// strikeOn counts f and puts the advice on result.
func (t *Tally) strikeOn(result chat.Result, emit chat.Emit, f fault) (chat.Result, error) {
	if t.struck() {
		return result, nil
	}
	advice, err := t.strike(emit, f)
	if err != nil {
		return result, err
	}
	return step.Advise(result, advice), nil
}

func stuck(f fault) error {
	return &step.Halt{Status: chat.StatusStuck, Reason: fmt.Sprintf(
		"no progress in spite of help: %s; try a smaller task or a stronger model, or --max-failures 0 to keep going", f.what)}
}

// letStand is the Review of a policy that is off.
func letStand(context.Context, chat.Reply, chat.Emit) (string, error) { return "", nil }

package coach

import (
	"bytes"
	"context"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/step"
)

const (
	// maxRestarts is how often a looping reply is asked for again in place.
	maxRestarts = 2
	// warmTemperature shakes a model out of a loop that advice did not end.
	warmTemperature = 0.8
)

// Repetition cuts a reply that repeats or corrects itself without end, throws
// it away and asks again. It tells t of each reply even when its setting is off.
func Repetition(next chat.Model, t *Tally) chat.Model {
	return step.ModelFunc(func(ctx context.Context, req chat.Request, emit chat.Emit) (chat.Reply, error) {
		t.toolless = len(req.Tools) == 0
		if !t.cfg.CutRepetition {
			t.replies++
			return next.Reply(ctx, req, emit)
		}
		f := fault{
			setting: "cut-repetition",
			what:    "cut a reply that went round in circles",
			advice:  "Your last try kept repeating itself, and was dropped; nothing was run. Decide, and be brief. Generate repetitive data with a script.",
		}
		for try, restarts := req, 0; ; restarts++ {
			t.replies++
			reply, cut, err := replyUntil(ctx, next, try, emit, loopWatcher(req))
			if !cut {
				return reply, err
			}
			if req.Prefill != "" || req.NoCalls { // a side request: its maker knows what to do with a cut reply
				step.Intervene(emit, f.setting, "%s", f.what)
				return reply, nil
			}
			retract(emit)
			advice, err := t.strike(emit, f)
			if err != nil || restarts == maxRestarts {
				return chat.Reply{Finish: chat.FinishLength, Usage: reply.Usage}, err
			}
			if try = advised(req, advice); restarts > 0 {
				try.Temperature, try.ThinkingBudget = new(warmTemperature), new(0)
			}
		}
	})
}

// loopWatcher returns a function that takes a reply's deltas, and reports when it loops.
func loopWatcher(req chat.Request) func(chat.Event) bool {
	var reasoning, text, arguments echo
	var calls encore
	reset := func() {
		reasoning = echo{maxDoubts: reasoningDoubts}
		text = echo{maxDoubts: textDoubts, code: req.Schema != nil || strings.Count(req.Prefill, "```")%2 == 1}
		arguments, calls = echo{code: true, raw: true}, encore{}
	}
	reset()
	return func(e chat.Event) bool {
		switch e.Kind {
		case chat.EventReasoningDelta:
			return reasoning.add(e.Text)
		case chat.EventTextDelta:
			return text.add(e.Text)
		case chat.EventCallDelta:
			// Calls share one stream, so that a cycle of several shows too.
			return arguments.add(e.Text) || e.Call != nil && calls.add(e.Call.ID, e.Text)
		}
		reset()
		return false
	}
}

// An encore finds a call that one reply sends again and again.
type encore struct {
	id         string
	call, last []byte
	repeats    int
}

// add takes more arguments of the call with this id, and reports whether too many before it were alike.
func (c *encore) add(id, arguments string) bool {
	if id != c.id {
		if c.repeats++; len(c.call) == 0 || !bytes.Equal(c.call, c.last) {
			c.repeats = 1
		}
		c.id, c.call, c.last = id, c.last[:0], c.call
	}
	c.call = append(c.call, arguments...)
	return c.repeats >= minRepeats
}

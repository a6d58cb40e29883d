package coach

import (
	"context"
	"slices"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/intent"
	"github.com/pipit/pipit/internal/step"
)

var (
	promise = pattern(`\b(i will|i'll|i shall|(i am|i'm) (now )?(going|about) to|i (now )?need to|let me|let's|we'll now|we will now)` +
		`( (now|first|next|then|also|just|quickly|try( to| and)?|go ahead and|proceed (to|with|by)|(start|begin) (by|with)|take a|have a))*` +
		` (re-?)?(read|open|look|check|inspect|examin|investigat|explor|search|find|list|run|execut|test|verif|edit|fix|updat|modif|chang|appl|writ|creat|add|implement|` +
		`remov|delet|renam|replac|install|build|mak(e|ing) (th|an? |it|some)|correct|patch|refactor|call|proceed|use the \w+ tool|do (that|this|it|so))`)
	// deferring marks a step that waits for the user, or is only offered.
	deferring = pattern(`\?|\b(if|once|when|after|unless|as soon as|whenever|until) (you|needed|necessary)|\b(let me know|would you|please (provide|share|send|tell|confirm|paste)|next time|in (the )?future|from now on|cannot|can't|unable|(do not|don't) have)\b`)
	filler    = pattern(`^(one moment|just a (moment|second)|(please )?(wait|hold on|stand by)|here (it is|goes)|this (will|should)\b.*)[.!:]*$`)
)

// Promises sends back a model whose reply ends by announcing a step.
func Promises(t *Tally) step.Review {
	if !t.cfg.CatchPromises || intent.WordsOnly(t.goal) {
		return letStand
	}
	return func(_ context.Context, reply chat.Reply, emit chat.Emit) (string, error) {
		if t.toolless || t.settled() || !endsInPromise(reply.Message.Text) {
			return "", nil
		}
		t.promised = true
		return t.strike(emit, fault{
			setting: "catch-promises",
			what:    "the model announced a step and stopped",
			advice:  "You announced a step but called no tool. Make the call now.",
		})
	}
}

func endsInPromise(text string) bool {
	said, _ := sentences(text)
	said = slices.DeleteFunc(said, filler().MatchString)
	if len(said) == 0 {
		return false
	}
	return promise().MatchString(said[len(said)-1]) && !slices.ContainsFunc(said[max(0, len(said)-2):], deferring().MatchString)
}

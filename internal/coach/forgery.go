package coach

import (
	"context"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/step"
)

// forgedBytes is how much of a made-up result is let through. A stray tag
// before a real call is shorter.
const forgedBytes = 200

// forged is the markup of a tool's result, at the start of a line.
var forged = pattern(`(?m)^\s*</?(tool_(response|result|output)s?|function_results?)>`)

// mayQuoteResults reports whether such markup could be what the user asked about.
func (t *Tally) mayQuoteResults() bool { return strings.Contains(lower(t.goal), "tool") }

// Forgery ends a reply that opens as a tool's result, which may otherwise run
// to the end of the window. Claims then sends it back.
func Forgery(next chat.Model, t *Tally) chat.Model {
	return step.ModelFunc(func(ctx context.Context, req chat.Request, emit chat.Emit) (chat.Reply, error) {
		if !t.cfg.CatchClaims || len(req.Tools) == 0 || req.NoCalls || t.mayQuoteResults() {
			return next.Reply(ctx, req, emit)
		}
		var head string
		reply, cut, err := replyUntil(ctx, next, req, emit, func(e chat.Event) bool {
			switch {
			case e.Kind == chat.EventRetract:
				head = ""
			case e.Kind == chat.EventTextDelta && len(head) < forgedBytes:
				if head += e.Text; len(head) >= forgedBytes {
					at := forged().FindStringIndex(head)
					return at != nil && at[0] == 0
				}
			}
			return false
		})
		if cut {
			reply.Message.Text, reply.Finish = head, chat.FinishStop
		}
		return reply, err
	})
}

package pipit

import (
	"context"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/coach"
	"github.com/pipit/pipit/internal/coach/cards"
	"github.com/pipit/pipit/internal/coach/wire"
	"github.com/pipit/pipit/internal/guide"
	"github.com/pipit/pipit/internal/loop"
	"github.com/pipit/pipit/internal/step"
)

// A job is one attempt at one prompt.
type job struct {
	goal    string
	verify  string // the command, or ""
	changes changes
	deck    *cards.Deck
	emit    chat.Emit
}

// newLoop wraps the model and the tools in their policies. This is the one
// place that gives their order.
func (s *Session) newLoop(a *agent, j job) *loop.Loop {
	cfg, info := a.settings, a.link.client.Info
	tally := coach.NewTally(cfg.Coach, j.goal)

	// From the server outward.
	model := wire.Mend(a.spoken(a.link.model()), a.tools.Specs, cfg.Repair)
	if cfg.ConstrainCalls {
		model = wire.Constrain(model, func() bool { return info().Grammar })
	}
	model = a.files.RefuseEarly(model)
	model = coach.Thinking(model, cfg.Coach, func() bool { return info().OwnBudget })
	model = coach.Repetition(coach.Forgery(model, tally), tally)
	a.compactor.Model, a.compactor.Changed = model, j.changes.Changed
	model, warnOfCap := coach.Rounds(a.compactor, cfg.Coach)

	claims, watchWork := coach.Claims(tally, s.log.Messages(), a.tools.Names(), s.options.Unattended)
	return &loop.Loop{
		Model: model, History: s.log, Emit: j.emit, Inbox: s.inbox.take,
		Request: func() chat.Request { return a.request(s.log) },
		Plan:    a.gathered.Plan(a.tools),
		// From the loop inward.
		Act: step.Chain(a.gathered.Run(a.tools, a.shortener.Save),
			warnOfCap, j.deck.Policy(), coach.Failures(tally), coach.Cycles(tally), watchWork,
			a.shortener.Policy(), a.files.Guard(), a.permit, j.changes.Policy(),
		),
		Reviews: []step.Review{
			coach.Unfinished(tally),
			coach.Verify(coach.VerifyConfig{
				Command: j.verify, Workspace: s.site.workspace, Timeout: cfg.ShellTimeout, Rounds: cfg.VerifyRounds,
				Shorten: a.shortener.Shorten, Changed: j.changes.Changed, Tally: tally,
			}).Under(j.changes.Policy(), step.Effect{Command: j.verify}),
			coach.Empty(tally), coach.Promises(tally), claims,
		},
	}
}

// guidedLoop is newLoop for a guide, which needs no coaching: it repeats calls
// on purpose, runs the check itself, and sends no model the conversation.
func (a *agent) guidedLoop(j job, g *guide.Guide, history step.History, inbox func(bool) []chat.Message) *loop.Loop {
	return &loop.Loop{
		Model: g, History: history, Emit: j.emit, Inbox: inbox,
		Request: func() chat.Request { return chat.Request{Messages: history.Messages()} },
		Plan:    a.tools.Plan,
		Act:     step.Chain(a.tools.Run, g.Policy(a.permit), j.changes.Policy()),
	}
}

// spoken wraps server in the policies that change the words of a prompt.
func (a *agent) spoken(server chat.Model) chat.Model {
	server = a.quirks.Wrap(server)
	if a.settings.DefuseTokens {
		server = wire.Defuse(server, func() []string { return a.link.client.Info().ControlTokens })
	}
	if a.drive == driveText {
		server = wire.TextProtocol(server)
	}
	return server
}

// asSent returns req as the server would get it, for warming its cache.
func (a *agent) asSent(ctx context.Context, req chat.Request) chat.Request {
	capture := step.ModelFunc(func(_ context.Context, sent chat.Request, _ chat.Emit) (chat.Reply, error) {
		req = sent
		return chat.Reply{Finish: chat.FinishStop}, nil
	})
	_, _ = a.spoken(capture).Reply(ctx, req, func(chat.Event) {})
	return req
}

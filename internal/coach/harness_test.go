package coach

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/config"
	"github.com/pipit/pipit/internal/jsonobj"
	"github.com/pipit/pipit/internal/loop"
	"github.com/pipit/pipit/internal/step"
)

func allOn() config.Coach {
	return config.Coach{
		MaxRounds: 100, MaxFailures: 6, ThinkingBudget: 2048, CatchCycles: true, CatchFailures: true,
		CatchEmpty: true, CatchPromises: true, CatchClaims: true, CutRepetition: true, ContinueCut: true,
	}
}

// A turn is a scripted reply, with the result that each of its calls gets.
type turn struct {
	reply  chat.Reply
	result chat.Result
	err    error
	do     func() // runs as the reply is given
}

func says(text string) turn {
	return turn{reply: chat.Reply{Message: chat.Message{Text: text}, Finish: chat.FinishStop}}
}

func thinks(reasoning string) turn {
	return turn{reply: chat.Reply{Message: chat.Message{Reasoning: reasoning}, Finish: chat.FinishLength}}
}

func (s turn) finish(f chat.Finish) turn { s.reply.Finish = f; return s }

func calls(tool, argument string, result chat.Result) turn {
	s := says("")
	s.reply.Message.Calls = []chat.Call{{ID: "c", Name: tool, Arguments: string(jsonobj.Encode(map[string]string{"arg": argument}))}}
	s.result = result
	return s
}

func bash(command, output string, code int) turn {
	return calls("bash", command, chat.Result{Text: output, Failed: code != 0, Details: chat.Details{ExitCode: &code}})
}

func read(path, text string) turn { return calls("read", path, chat.Result{Text: text}) }
func edit(path string) turn       { return calls("edit", path, chat.Result{Text: "Edited."}) }

func times(n int, turns ...turn) []turn { return slices.Repeat(turns, n) }

func each(n int, turns func(i int) []turn) (all []turn) {
	for i := range n {
		all = append(all, turns(i)...)
	}
	return all
}

// A script is a model that streams its turns four bytes at a time, then says "Done.".
type script struct {
	turns    []turn
	current  turn
	requests []chat.Request
	streamed int
}

func (s *script) Reply(ctx context.Context, req chat.Request, emit chat.Emit) (chat.Reply, error) {
	s.requests = append(s.requests, req)
	if s.current = says("Done."); len(s.turns) > 0 {
		s.current, s.turns = s.turns[0], s.turns[1:]
	}
	if s.current.do != nil {
		s.current.do()
	}
	for e := range deltas(s.current.reply.Message) {
		if ctx.Err() != nil {
			return chat.Reply{}, ctx.Err()
		}
		s.streamed += len(e.Text)
		emit(e)
	}
	return s.current.reply, s.current.err
}

func deltas(m chat.Message) iter.Seq[chat.Event] {
	whole := []chat.Event{{Kind: chat.EventReasoningDelta, Text: m.Reasoning}, {Kind: chat.EventTextDelta, Text: m.Text}}
	for _, call := range m.Calls {
		whole = append(whole, chat.Event{Kind: chat.EventCallDelta, Call: &call, Text: call.Arguments})
	}
	return func(yield func(chat.Event) bool) {
		for _, e := range whole {
			for i := 0; i < len(e.Text); i += 4 {
				if !yield(chat.Event{Kind: e.Kind, Call: e.Call, Text: e.Text[i:min(i+4, len(e.Text))]}) {
					return
				}
			}
		}
	}
}

type history struct{ messages []chat.Message }

func (h *history) Messages() []chat.Message       { return h.messages }
func (h *history) Append(m chat.Message) error    { h.messages = append(h.messages, m); return nil }
func (h *history) Replace(m []chat.Message) error { h.messages = m; return nil }

// A trial is one run of the real loop under every policy.
type trial struct {
	cfg        config.Coach
	goal       string
	verify     VerifyConfig
	ownBudget  bool
	unattended bool
	tools      []chat.ToolSpec

	script
	history
	events []chat.Event
	status chat.Status
}

func newTrial(turns ...turn) *trial {
	return &trial{cfg: allOn(), goal: "Fix the discount in cart.py.", tools: []chat.ToolSpec{{Name: "bash"}}, script: script{turns: turns}}
}

func (r *trial) run(t *testing.T) *trial {
	t.Helper()
	tally := NewTally(r.cfg, r.goal)
	model, warn := Rounds(Repetition(Forgery(Thinking(&r.script, r.cfg, func() bool { return r.ownBudget }), tally), tally), r.cfg)
	claims, watch := Claims(tally, r.messages, []string{"read", "edit", "bash"}, r.unattended)
	r.verify.Tally = tally
	l := loop.Loop{
		Model: model, History: &r.history,
		Request: func() chat.Request { return chat.Request{Messages: r.Messages(), Tools: r.tools} },
		Emit:    func(e chat.Event) { r.events = append(r.events, e) },
		Plan:    plan,
		Act: step.Chain(func(context.Context, step.Action) (chat.Result, error) { return r.current.result, nil },
			warn, Failures(tally), Cycles(tally), watch),
		Reviews: []step.Review{Unfinished(tally), Verify(r.verify), Empty(tally), Promises(tally), claims},
		Inbox:   func(bool) []chat.Message { return nil },
	}
	r.status = chat.StatusDone
	err := l.Run(t.Context(), chat.Message{Role: chat.RoleUser, Text: r.goal})
	if halt, ok := errors.AsType[*step.Halt](err); ok {
		r.status = halt.Status
	} else if err != nil {
		t.Fatal(err)
	}
	return r
}

func plan(call chat.Call) step.Action {
	arguments, _ := jsonobj.Parse([]byte(call.Arguments))
	arg := arguments.Text("arg")
	effects := map[string]step.Effect{"bash": {Command: arg}, "read": {Reads: []string{arg}}, "edit": {Writes: []string{arg}}}
	return step.Action{Call: call, Effect: effects[call.Name]}
}

func (r *trial) of(kind chat.EventKind) []chat.Event {
	return slices.DeleteFunc(slices.Clone(r.events), func(e chat.Event) bool { return e.Kind != kind })
}

// want checks how the run ended, and which policies acted, in order of first acting.
func (r *trial) want(t *testing.T, status chat.Status, requests int, settings ...string) {
	t.Helper()
	var acted []string
	for _, e := range r.of(chat.EventIntervention) {
		if !slices.Contains(acted, e.Name) {
			acted = append(acted, e.Name)
		}
	}
	if r.status != status || len(r.requests) != requests || !slices.Equal(acted, settings) {
		t.Errorf("got %s after %d requests with %v; want %s after %d with %v", r.status, len(r.requests), acted, status, requests, settings)
	}
}

// sent checks the last message of request i.
func (r *trial) sent(t *testing.T, i int, role chat.Role, part string) {
	t.Helper()
	messages := r.requests[i].Messages
	if m := messages[len(messages)-1]; m.Role != role || !strings.Contains(m.Text, part) {
		t.Errorf("request %d ends with %s %q; want %s with %q", i, m.Role, m.Text, role, part)
	}
}

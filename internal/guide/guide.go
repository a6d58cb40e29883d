// Package guide drives a model that cannot drive itself. It finds where a
// change belongs, asks the model for that code alone, tests each sample, and
// keeps the first honest one that passes. docs/guided.md describes the search.
package guide

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/backend"
	"github.com/pipit/pipit/internal/config"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/workspace"
)

// A Config joins a guide to a session.
type Config struct {
	// Coder writes code, and Talker answers questions under the System text.
	Coder, Talker chat.Model
	System        string
	Info          func() backend.Info

	Workspace workspace.Workspace
	Settings  config.Guide
	// Shell names the tool that runs commands, and Timeout is its limit.
	Shell   string
	Timeout time.Duration
	// Verify is the command that must pass, or "".
	Verify string
	// Barred says why no file can be changed, if that is known beforehand.
	Barred string
	// Track is told when files are put back, which no tool does.
	Track step.Policy
	// Durable says that the workspace is the disk. A journal is then kept, for Recover.
	Durable bool
	// Touched are the files that an earlier attempt changed.
	Touched []string
	// Unattended says that nobody is there to talk to, so a bare statement is taken for a task.
	Unattended bool
	// RepairOnly does nothing unless Verify fails.
	RepairOnly bool
}

// A Guide is a chat.Model whose replies are the calls of a search. It serves
// one run of a loop, whose actions must pass through Policy. Close it afterwards.
type Guide struct {
	Config
	desk     *desk
	approved map[string]bool

	// The search is a coroutine, which yields each call and is resumed after its result.
	resume func() (chat.Call, bool)
	stop   func()
	task   string
	said   int // how many of a person's messages the task covers
	ending chat.Reply
	err    error

	// scope is what allowing the call under way also allows; result is its whole result.
	scope  scope
	result chat.Result
}

// New returns a guide.
func New(cfg Config) *Guide {
	return &Guide{Config: cfg, desk: newDesk(cfg), approved: map[string]bool{}}
}

// errStopped unwinds a search whose loop has ended.
var errStopped = errors.New("the search was stopped")

// Reply returns the search's next call, or else its last word. A search that
// fails returns a *step.Halt along with the words.
func (g *Guide) Reply(ctx context.Context, req chat.Request, emit chat.Emit) (chat.Reply, error) {
	said := slices.DeleteFunc(slices.Clone(req.Messages), func(m chat.Message) bool { return m.Role != chat.RoleUser || m.Injected })
	if len(said) == 0 {
		return chat.Reply{}, errors.New("there is no task to guide")
	}
	if g.resume == nil {
		g.task, g.said = "", len(said)-1
	}
	if len(said) > g.said { // a new task, or words that steer this one
		if err := g.Close(); err != nil {
			return chat.Reply{}, err
		}
		for _, m := range said[g.said:] {
			g.task = paragraphs(g.task, m.Text)
		}
		g.said = len(said)
		g.resume, g.stop = iter.Pull(func(yield func(chat.Call) bool) {
			j := &job{Guide: g, emit: emit, yield: yield, history: req.Messages, attached: said[len(said)-1].Context}
			g.ending, g.err = j.run(ctx)
		})
	}
	if call, ok := g.resume(); ok {
		return chat.Reply{Message: chat.Message{Role: chat.RoleAssistant, Calls: []chat.Call{call}}, Finish: chat.FinishStop}, nil
	}
	if err := g.Close(); err != nil {
		return chat.Reply{}, err
	}
	if halt, ok := errors.AsType[*step.Halt](g.err); ok && g.ending.Message.Text == "" {
		g.ending = say(emit, "Not done: "+halt.Reason+".")
	}
	return g.ending, g.err
}

// Close ends the search, and takes back all that it has not declared done.
func (g *Guide) Close() error {
	if g.stop != nil {
		g.stop()
	}
	g.resume, g.stop = nil, nil
	return g.desk.close()
}

// say returns the guide's own words as a reply.
func say(emit chat.Emit, text string) chat.Reply {
	emit(chat.Event{Kind: chat.EventTextDelta, Text: text})
	return chat.Reply{Message: chat.Message{Role: chat.RoleAssistant, Text: text}, Finish: chat.FinishStop}
}

func paragraphs(parts ...string) (text string) {
	for _, part := range parts {
		if text != "" && part != "" {
			text += "\n\n"
		}
		text += part
	}
	return text
}

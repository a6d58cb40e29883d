package pipit

import (
	"context"
	"errors"
	"slices"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/backend"
	"github.com/pipit/pipit/internal/coach"
	"github.com/pipit/pipit/internal/coach/cards"
	"github.com/pipit/pipit/internal/config"
	"github.com/pipit/pipit/internal/guide"
	"github.com/pipit/pipit/internal/project"
	"github.com/pipit/pipit/internal/step"
)

// The ways to drive a model.
const (
	driveTools  = "tools"
	driveText   = "text"
	driveGuided = "guided"
)

// smallestDriver is the size, in billions of parameters, below which a model
// with no tool template cannot be trusted to choose its own steps.
const smallestDriver = 1

func chooseDrive(s config.Settings, info backend.Info) string {
	size := config.Model{Name: info.Model, Params: info.Params}.Active()
	switch {
	case s.Drive != "auto":
		return s.Drive
	case info.Tools:
		return driveTools
	case s.FallbackDrive != "auto":
		return s.FallbackDrive
	case 0 < size && size < smallestDriver:
		return driveGuided
	}
	return driveText
}

// drive makes one attempt at a job. With no tools there is nothing to guide.
func (s *Session) drive(ctx context.Context, a *agent, j job, message chat.Message) error {
	if a.drive != driveGuided || len(a.tools.Offered()) == 0 {
		j.deck = cards.New(a.settings.Coach, s.log, a.tools.Names())
		message.Context = project.Paragraphs(s.opening(a, j.emit), message.Context, a.hint(ctx, j.goal, j.emit), j.deck.ForTask(j.goal, j.emit))
		return s.newLoop(a, j).Run(ctx, message)
	}
	cfg, err := s.guideConfig(a, j)
	if err != nil {
		return err
	}
	g := guide.New(cfg)
	err = a.guidedLoop(j, g, s.log, s.inbox.take).Run(ctx, message)
	return errors.Join(err, g.Close())
}

// secondChance follows a job that ended with err by one guided attempt, if its
// check may still pass. Only a success enters the conversation, as one message.
func (s *Session) secondChance(ctx context.Context, a *agent, j job, err error) error {
	halt, halted := errors.AsType[*step.Halt](err)
	if !halted || halt.Status == chat.StatusLimit || j.verify == "" || !s.options.Unattended || !a.settings.SecondChance || a.drive == driveGuided {
		return err
	}
	cfg, failure := s.guideConfig(a, j)
	if failure != nil || cfg.Barred != "" {
		return err
	}
	step.Intervene(j.emit, "second-chance", "the run would end %s; trying guided repair", halt.Status)
	cfg.Touched, cfg.RepairOnly = j.changes.Changed(), true
	g, aside := guide.New(cfg), &scratch{{Role: chat.RoleUser, Text: j.goal}}
	failure = a.guidedLoop(j, g, aside, func(bool) []chat.Message { return nil }).Run(ctx)
	if closing := g.Close(); closing != nil || ctx.Err() != nil {
		return errors.Join(failure, closing)
	}
	if failure != nil {
		return err
	}
	return s.log.Append((*aside)[len(*aside)-1])
}

func (s *Session) guideConfig(a *agent, j job) (guide.Config, error) {
	system, err := project.System(a.settings.Prompt, false)
	model := a.spoken(a.link.model())
	cfg := guide.Config{
		Coder: model, Talker: coach.Repetition(model, coach.NewTally(a.settings.Coach, j.goal)), System: system, Info: a.link.client.Info,
		Workspace: s.site.workspace, Settings: a.settings.Guide, Shell: s.site.shellName, Timeout: a.settings.ShellTimeout,
		Verify: j.verify, Unattended: s.options.Unattended, Track: j.changes.Policy(), Durable: s.options.Workspace == nil && s.site.memory == nil,
	}
	switch {
	case a.settings.DisableWrite:
		cfg.Barred = "this session is read-only (--disable-write)"
	case !slices.Contains(a.tools.Names(), "edit"):
		cfg.Barred = "guided repair needs the edit tool"
	case !a.settings.Yes && s.options.Ask == nil && s.site.memory == nil:
		cfg.Barred = "there is nobody to ask about changing files and running tests; -y allows both"
	}
	return cfg, err
}

// recoverGuided takes back what a killed search left in the project.
func (s *Session) recoverGuided(emit chat.Emit) {
	if s.options.Workspace == nil && s.site.memory == nil && !s.config.DisableWrite {
		guide.Recover(s.site.workspace, emit)
	}
}

// scratch is a history that is not kept.
type scratch []chat.Message

func (h *scratch) Messages() []chat.Message { return *h }

func (h *scratch) Append(m chat.Message) error {
	*h = append(*h, m)
	return nil
}

func (h *scratch) Replace(messages []chat.Message) error {
	*h = messages
	return nil
}

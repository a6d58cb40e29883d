package pipit

import (
	"context"
	"io/fs"
	"slices"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/backend"
	"github.com/pipit/pipit/internal/config"
	"github.com/pipit/pipit/internal/picker"
	"github.com/pipit/pipit/internal/plugin"
	"github.com/pipit/pipit/internal/project"
	"github.com/pipit/pipit/internal/reach"
	"github.com/pipit/pipit/internal/session"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/tool"
	"github.com/pipit/pipit/internal/tool/file"
	"github.com/pipit/pipit/internal/tool/search"
	"github.com/pipit/pipit/internal/tool/sources"
	"github.com/pipit/pipit/internal/window"
	"github.com/pipit/pipit/workspace"
)

// An agent is the parts of a session that are fitted to its model and
// settings. It is built again when either changes.
type agent struct {
	settings config.Settings
	link     *link
	drive    string
	system   string
	briefing project.Briefing

	tools     *tool.Registry
	gathered  *sources.Gathered
	quirks    plugin.Quirks
	hint      picker.Hint
	files     *file.Files
	permit    step.Policy
	shortener window.Shortener
	compactor *window.Compactor
}

// ready returns the agent, connecting to the model first if need be.
func (s *Session) ready(ctx context.Context, emit chat.Emit) (*agent, error) {
	if a := s.agent.Load(); a != nil {
		return a, nil
	}
	// A mistake in the settings should not wait for a download to be reported.
	if _, err := s.assemble(ctx, s.config.Settings, backend.Info{Window: assumedWindow}, true); err != nil {
		return nil, err
	}
	if err := s.connect(ctx, emit); err != nil {
		return nil, err
	}
	settings, err := reach.Settings(s.config, s.link.client)
	if err != nil {
		return nil, err
	}
	a, err := s.assemble(ctx, settings, s.link.client.Info(), false)
	if err != nil {
		return nil, err
	}
	a.link = s.link
	a.compactor = a.newCompactor(s.log)
	s.agent.Store(a)
	return a, nil
}

// assumedWindow sizes the tools of an agent that is only looked at.
const assumedWindow = 8192

// assemble builds the parts of an agent that need no connection. An early one
// starts the slow sources of tools, but does not wait for them.
func (s *Session) assemble(ctx context.Context, settings config.Settings, info backend.Info, early bool) (*agent, error) {
	ws := s.site.workspace
	budget := window.ResultTokens(settings.Window, info.Window, settings.ReadSpeed)
	a := &agent{
		settings:  settings,
		drive:     chooseDrive(settings, info),
		shortener: window.Shortener{Settings: settings.Window, Budget: budget, Dir: ws.Dir(), Save: s.log.Save},
	}
	a.files = a.newFiles(ws, s.log, s.log.Saved(), info.Vision)
	err := s.extend(ctx, a, info, early)
	if err != nil {
		return nil, err
	}
	withTools := len(a.tools.Offered()) > 0
	if a.system, err = project.System(settings.Prompt, withTools); err != nil {
		return nil, err
	}
	if a.briefing, err = s.site.brief(settings.Prompt, info.Window, withTools); err != nil {
		return nil, err
	}
	asking := s.grants.Policy(ws, settings.Shell, s.site.shellName == "powershell", s.options.Ask, a.briefing.SkillDirs...)
	a.permit = a.gathered.Approve(s.site.permit(asking, settings.Shell))
	return a, nil
}

func (a *agent) newFiles(ws workspace.Workspace, log *session.Log, saved fs.FS, vision bool) *file.Files {
	return file.New(file.Config{
		Workspace: ws, Settings: a.settings.Files, ResultTokens: a.shortener.Budget, Vision: vision,
		Search: search.Text(ws, a.shortener.Budget), Saved: saved, Memory: log, History: log,
	})
}

func (a *agent) newCompactor(log *session.Log) *window.Compactor {
	return window.NewCompactor(window.Config{
		History: log, Memory: log, Save: a.shortener.Save, Settings: a.settings.Window, MaxTokens: a.settings.MaxTokens,
		Window: func() int { return a.link.client.Info().Window },
	})
}

// forgetAgent has the next use of the model build the agent afresh.
func (s *Session) forgetAgent() {
	s.mu.Lock()
	defer s.mu.Unlock()
	cfg := s.config
	s.info = Info{Dir: s.site.workspace.Dir(), Model: cfg.Model, URL: cfg.BaseURL, Thinking: cfg.Thinking, ReadOnly: cfg.DisableWrite}
	s.agent.Store(nil)
}

// request returns what the model would be sent if more were added to history.
func (a *agent) request(history step.History, more ...chat.Message) chat.Request {
	system := []chat.Message{{Role: chat.RoleSystem, Text: a.system}}
	return chat.Request{Messages: slices.Concat(system, history.Messages(), more), Tools: a.tools.Offered()}
}

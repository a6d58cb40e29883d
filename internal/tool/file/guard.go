package file

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/jsonobj"
	"github.com/pipit/pipit/internal/shellscan"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/tokens"
)

// yieldAfter is how many failed edits in a row lift the guard from a file, so
// that a model that cannot edit still has a way.
const yieldAfter = 2

// Guard returns the write guard, or nil if it is off. It refuses to replace a
// file that the model has not read, whether by write or by a shell redirect.
func (f *Files) Guard() step.Policy {
	if !f.guarding() {
		return nil
	}
	return func(next step.Handler) step.Handler {
		return func(ctx context.Context, a step.Action) (chat.Result, error) {
			if a.Effect.Command != "" {
				return f.guardCommand(ctx, a, next)
			}
			var args writeArgs
			if a.Call.Name == "write" && json.Unmarshal([]byte(a.Call.Arguments), &args) == nil {
				if why := f.objection(args.Path, args.ranged()); why != "" {
					return refuseOverwrite(a.Emit, args.Path, why), nil
				}
			}
			return next(ctx, a)
		}
	}
}

func (f *Files) guarding() bool { return f.cfg.Settings.WriteGuard != "off" }

// objection says why a file may not be overwritten, or part of it by line
// numbers. It is "" if it may.
func (f *Files) objection(name string, partly bool) string {
	info, err := f.cfg.Workspace.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return ""
	}
	r := f.ledger.get(name)
	switch {
	case r.Made || r.Misses >= yieldAfter:
		return ""
	case f.cfg.Settings.WriteGuard == "strict":
		return "already exists. Change it"
	case r.Sum == "":
		return "exists and you have not read it. Read it, then change it"
	case r.Sum != f.sum(name):
		return "has changed since you read it. Read it again, then change it"
	case f.ledger.isUnseen(name):
		return "would be replaced by text that you wrote before you saw it. Now change it"
	case !r.Whole && !partly:
		return fmt.Sprintf("would lose lines that you have not read (from start_line=%d). Change it", r.Lines+1)
	}
	return ""
}

func refuseOverwrite(emit chat.Emit, name, why string) chat.Result {
	step.Intervene(emit, "write-guard", "refused to overwrite %s", name)
	return step.Refuse(`Not run: %s %s with edit: {"path":%s,"old_string":"exact old text","new_string":"new text"}`,
		name, why, jsonobj.Encode(name))
}

func (f *Files) guardCommand(ctx context.Context, a step.Action, next step.Handler) (chat.Result, error) {
	targets := shellscan.Truncates(a.Effect.Command)
	missing := map[string]bool{}
	for _, name := range targets {
		if why := f.objection(name, false); why != "" {
			return refuseOverwrite(a.Emit, name, why), nil
		}
		info, err := f.cfg.Workspace.Stat(name)
		missing[name] = errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
	}
	result, err := next(ctx, a)
	if result.Details.Refused {
		return result, err
	}
	for _, name := range targets {
		if info, statErr := f.cfg.Workspace.Stat(name); statErr == nil && info.Mode().IsRegular() {
			err = errors.Join(err, f.ledger.update(name, func(r *record) {
				r.knowWhole(f.sum(name))
				r.Made, r.Misses = r.Made || missing[name], 0
			}))
		}
	}
	if result.Details.Saved != "" || tokens.Count(result.Text) > f.cfg.ResultTokens {
		return result, err // the model sees only part of it
	}
	for _, name := range catted(a.Effect.Command) {
		if data, loadErr := f.load(name); loadErr == nil && showsEnd(result.Text, string(data)) {
			err = errors.Join(err, f.ledger.show(name, func(r *record) { r.knowWhole(sumOf(data)) }))
		}
	}
	return result, err
}

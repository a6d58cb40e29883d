package tool

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/config"
	"github.com/pipit/pipit/internal/jsonobj"
	"github.com/pipit/pipit/internal/step"
)

// A Registry is the tools of a session. What it offers never changes, because
// the offer is the start of every prompt.
type Registry struct {
	tools   []Tool
	byName  map[string]Tool
	offered []chat.ToolSpec
}

// NewRegistry returns a registry of tools, among which the first of a name
// wins. Those that cfg does not offer up front go into the catalog.
func NewRegistry(tools []Tool, cfg config.Tools) *Registry {
	r := &Registry{byName: map[string]Tool{}}
	exact := len(cfg.Only) > 0
	var listed []Tool
	for _, t := range tools {
		if _, taken := r.byName[t.Name]; taken || t.In(cfg.Exclude) || exact && !t.In(cfg.Only) {
			continue
		}
		r.add(t)
		switch {
		case exact || cfg.Picker == "all" || t.In(cfg.Offer):
			r.offer(t, exact || cfg.FullToolDocs)
		default:
			listed = append(listed, t)
		}
	}
	if cfg.Catalog && len(listed) > 0 {
		for _, t := range r.catalogTools(listed, cfg.CatalogTokens) {
			r.add(t)
			r.offer(t, true)
		}
	}
	return r
}

func (r *Registry) add(t Tool) {
	r.tools = append(r.tools, t)
	r.byName[t.Name] = t
}

func (r *Registry) offer(t Tool, full bool) {
	if full {
		r.offered = append(r.offered, t.Spec())
	} else {
		r.offered = append(r.offered, t.lean())
	}
}

// In reports whether one of patterns, which may hold *, names the tool or its family.
func (t Tool) In(patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, t.Name)
		// The shell tool is named after its shell, and either name means it.
		return matched || pattern == t.Family && pattern != "" || pattern == "bash" && t.Name == "powershell"
	})
}

// Offered returns the tools that every request carries.
func (r *Registry) Offered() []chat.ToolSpec { return r.offered }

// Tools returns every tool that can be called. Do not modify it.
func (r *Registry) Tools() []Tool { return r.tools }

// Specs returns every tool that can be called, in full.
func (r *Registry) Specs() []chat.ToolSpec {
	specs := make([]chat.ToolSpec, len(r.tools))
	for i, t := range r.tools {
		specs[i] = t.Spec()
	}
	return specs
}

// Names returns the name of every tool that can be called, sorted.
func (r *Registry) Names() []string { return slices.Sorted(maps.Keys(r.byName)) }

// Plan works out what a call would do. A call that Run will refuse has no
// effect, so nobody is asked about it.
func (r *Registry) Plan(call chat.Call) step.Action {
	a := step.Action{Call: r.unwrap(call, 0)}
	t, refusal := r.match(a.Call)
	switch {
	case refusal != "":
	case t.Effect == nil:
		a.Effect = step.Effect{Unknown: true, Summary: a.Call.Arguments}
	default:
		a.Effect = t.Effect(a.Call.Arguments)
	}
	return a
}

// Run carries out a planned action.
func (r *Registry) Run(ctx context.Context, a step.Action) (chat.Result, error) {
	t, refusal := r.match(a.Call)
	if refusal != "" {
		return step.Refuse("%s", refusal), nil
	}
	return t.Run(ctx, a)
}

// match returns the tool for a call, or what to tell the model instead.
func (r *Registry) match(call chat.Call) (t Tool, refusal string) {
	t, ok := r.byName[call.Name]
	if !ok {
		return t, r.noSuchTool(call.Name)
	}
	if problem := t.misfit(call.Arguments); problem != "" {
		return t, fmt.Sprintf("Not run: %s.\n%s", problem, t.Manual())
	}
	return t, ""
}

func (r *Registry) noSuchTool(name string) string {
	if len(r.offered) == 0 {
		return "There are no tools. Answer in words."
	}
	var names []string
	for _, spec := range r.offered {
		names = append(names, spec.Name)
	}
	return fmt.Sprintf("There is no tool %.60q. Use one of: %s.", name, strings.Join(names, ", "))
}

// misfit says how the names of arguments differ from the schema's, if they do.
func (t Tool) misfit(arguments string) string {
	args, err := jsonobj.Parse([]byte(arguments))
	if err != nil {
		return "the arguments must be a JSON object"
	}
	var problems []string
	parameters := t.parameters()
	for _, p := range parameters {
		if value := args.Get(p.name); p.required && (value == nil || string(value) == "null") {
			problems = append(problems, p.name+" is missing")
		}
	}
	schema, _ := jsonobj.Parse(t.Schema)
	more := schema.Get("additionalProperties")
	if schema.Get("properties") != nil && (more == nil || string(more) == "false") {
		for _, arg := range args {
			if !slices.ContainsFunc(parameters, func(p parameter) bool { return p.name == arg.Key }) {
				problems = append(problems, fmt.Sprintf("there is no argument %.40q", arg.Key))
			}
		}
	}
	return strings.Join(problems[:min(len(problems), 6)], "; ")
}

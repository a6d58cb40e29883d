package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/jsonobj"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/tokens"
)

const (
	loadTools = "load_tools"
	callTool  = "call_tool"

	// mostManuals is how many manuals one pattern may bring; more are listed
	// in a line each.
	mostManuals = 4
	// mostWrappers is how often a call_tool call may hold another.
	mostWrappers = 2
)

type loadArgs struct {
	Names []string `json:"names" arg:"required"`
}

type callArgs struct {
	Name      string          `json:"name" arg:"required"`
	Arguments json.RawMessage `json:"arguments"`
}

// catalogTools returns the two tools through which the listed ones are reached.
func (r *Registry) catalogTools(listed []Tool, budget int) []Tool {
	load := Definition[loadArgs]{
		Name:        loadTools,
		Description: "Get manuals for: " + catalog(listed, budget),
		Effect:      func(args loadArgs) step.Effect { return step.Effect{Summary: strings.Join(args.Names, ", ")} },
		Run: func(_ context.Context, args loadArgs, _ step.Action) (chat.Result, error) {
			return r.manuals(args.Names, listed), nil
		},
	}
	call := Definition[callArgs]{
		Name:        callTool,
		Description: "Run one of those.",
		Effect:      func(callArgs) step.Effect { return step.Effect{} },
		// Plan unwraps every call that can be run.
		Run: func(context.Context, callArgs, step.Action) (chat.Result, error) {
			return step.Refuse("Not run: name must be a tool from %s, and arguments an object.", loadTools), nil
		},
	}
	return []Tool{load.Tool(), call.Tool()}
}

// unwrap returns the call inside a call_tool call, and any other as it is.
func (r *Registry) unwrap(call chat.Call, depth int) chat.Call {
	if _, refusal := r.match(call); call.Name != callTool || refusal != "" {
		return call
	}
	args, _ := jsonobj.Parse([]byte(call.Arguments))
	if name := args.Text("name"); name != "" {
		inner := chat.Call{ID: call.ID, Name: name, Arguments: cmp.Or(string(args.Get("arguments")), "{}")}
		if depth < mostWrappers {
			return r.unwrap(inner, depth+1)
		}
		return inner
	}
	return call
}

func (r *Registry) manuals(names []string, listed []Tool) chat.Result {
	var parts, files []string
	found := false
	for _, name := range names {
		matches := slices.DeleteFunc(slices.Clone(r.tools), func(t Tool) bool { return !t.In([]string{name}) })
		if t, ok := r.byName[name]; ok {
			matches = []Tool{t}
		}
		found = found || len(matches) > 0
		switch {
		case len(matches) == 0 && strings.ContainsAny(name, "./"):
			files = append(files, name)
		case len(matches) == 0:
			parts = append(parts, fmt.Sprintf("There is no tool %.60q.", name))
		case len(matches) > mostManuals:
			parts = append(parts, lines(matches, describe))
		default:
			parts = append(parts, lines(matches, Tool.Manual))
		}
	}
	if len(files) > 0 {
		parts = append(parts, fmt.Sprintf("Files are not tools. To see one, call read with path %.60q.", files[0]))
	}
	if len(files) == len(names) && len(files) > 0 {
		return step.Fail("%s", parts[0])
	}
	if !found {
		return step.Fail("%s", strings.Join(append(parts, "The tools are: "+byName(listed, len(listed))), "\n"))
	}
	return chat.Result{Text: strings.Join(parts, "\n")}
}

// catalog lists tools. pipit's own go by name alone; the others in the most
// detail that fits the budget.
func catalog(tools []Tool, budget int) string {
	own := slices.DeleteFunc(slices.Clone(tools), func(t Tool) bool { return !t.Builtin })
	added := slices.DeleteFunc(slices.Clone(tools), func(t Tool) bool { return t.Builtin })
	var list string
	for _, list = range []string{lines(added, describe), lines(added, Tool.Signature), byName(added, len(added)), byName(added, 8), byName(added, 1)} {
		if tokens.Count(list) <= budget {
			break
		}
	}
	return strings.TrimSpace(byName(own, 2) + "\n" + list)
}

func describe(t Tool) string { return t.Signature() + ": " + tokens.Head(t.Summary(), 30) }

func lines(tools []Tool, format func(Tool) string) string {
	var out []string
	for _, t := range tools {
		out = append(out, format(t))
	}
	return strings.Join(out, "\n")
}

// byName lists tools by name, or as family_* where more than most share that prefix.
func byName(tools []Tool, most int) string {
	prefixed := map[string]int{}
	for _, t := range tools {
		if strings.HasPrefix(t.Name, t.Family+"_") {
			prefixed[t.Family]++
		}
	}
	var names []string
	for _, t := range tools {
		if pattern := t.Family + "_*"; prefixed[t.Family] <= most || !strings.HasPrefix(t.Name, t.Family+"_") {
			names = append(names, t.Name)
		} else if !slices.Contains(names, pattern) {
			names = append(names, pattern)
		}
	}
	return strings.Join(names, " ")
}

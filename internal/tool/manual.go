package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/jsonobj"
)

// A parameter is one property of a tool's schema.
type parameter struct {
	name     string
	schema   jsonobj.Object
	required bool
}

func (t Tool) parameters() []parameter {
	schema, _ := jsonobj.Parse(t.Schema)
	properties, _ := jsonobj.Parse(schema.Get("properties"))
	var required []string
	_ = json.Unmarshal(schema.Get("required"), &required)
	var out []parameter
	for _, p := range properties {
		schema, _ := jsonobj.Parse(p.Value)
		out = append(out, parameter{p.Key, schema, slices.Contains(required, p.Key)})
	}
	return out
}

// Spec returns the tool in full.
func (t Tool) Spec() chat.ToolSpec {
	return chat.ToolSpec{Name: t.Name, Description: t.Description, Parameters: t.Schema}
}

// lean returns the tool in the fewest tokens that still let a model call it:
// one sentence, and the names and types of its common arguments.
func (t Tool) lean() chat.ToolSpec {
	properties := jsonobj.Object{}
	for _, p := range t.parameters() {
		if !slices.Contains(t.Rare, p.name) {
			p.schema.Delete("description")
			properties.Set(p.name, p.schema)
		}
	}
	schema, _ := jsonobj.Parse(t.Schema)
	schema.Set("properties", properties)
	return chat.ToolSpec{Name: t.Name, Description: t.Summary(), Parameters: jsonobj.Encode(schema)}
}

// Summary returns the first sentence of the description.
func (t Tool) Summary() string {
	line, _, _ := strings.Cut(strings.TrimSpace(t.Description), "\n")
	if sentence, _, found := strings.Cut(line, ". "); found {
		return sentence + "."
	}
	return line
}

// Signature returns the name with the common arguments, optional ones marked.
func (t Tool) Signature() string {
	var names []string
	for _, p := range t.parameters() {
		switch {
		case p.required:
			names = append(names, p.name)
		case !slices.Contains(t.Rare, p.name):
			names = append(names, p.name+"?")
		}
	}
	return t.Name + "(" + strings.Join(names, ", ") + ")"
}

// Manual returns all that a model can be told about the tool.
func (t Tool) Manual() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s", t.Signature(), strings.TrimSpace(t.Description))
	for _, p := range t.parameters() {
		doc := p.schema.Text("description")
		p.schema.Delete("description")
		kind := string(jsonobj.Encode(p.schema))
		if len(p.schema) == 1 {
			kind = cmp.Or(p.schema.Text("type"), kind)
		} else if kind == `{"type":"array","items":{"type":"string"}}` {
			kind = "array of strings"
		}
		fmt.Fprintf(&out, "\n- %s (%s)", p.name, kind)
		if doc != "" {
			out.WriteString(": " + doc)
		}
	}
	return out.String()
}

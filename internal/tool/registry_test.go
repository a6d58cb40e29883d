package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/config"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/tokens"
)

type greetArgs struct {
	Who   string `json:"who" arg:"required" doc:"a name"`
	Times int    `json:"times"`
	Loud  bool   `json:"loud" arg:"rare"`
}

func greet() Tool {
	return Definition[greetArgs]{
		Name: "greet", Description: "Say hello. It costs nothing.",
		Effect: func(args greetArgs) step.Effect { return step.Effect{Writes: []string{args.Who}} },
		Run: func(_ context.Context, args greetArgs, _ step.Action) (chat.Result, error) {
			return chat.Result{Text: fmt.Sprint(args)}, nil
		},
	}.Tool()
}

func archive(n int) []Tool {
	var tools []Tool
	for i := range n {
		t := greet()
		t.Name, t.Family, t.Builtin = fmt.Sprint("archive_find", i), "archive", false
		tools = append(tools, t)
	}
	return tools
}

func TestOfferIsLean(t *testing.T) {
	got, _ := json.Marshal(NewRegistry([]Tool{greet()}, config.Tools{Offer: []string{"greet"}, Catalog: true}).Offered())
	want := `[{"name":"greet","description":"Say hello.","parameters":{"type":"object",` +
		`"properties":{"who":{"type":"string"},"times":{"type":"integer"}},"required":["who"]}}]`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestCatalogKeepsToItsBudget(t *testing.T) {
	for n, want := range map[int]string{2: "archive_find1(who, times?): Say hello.", 8: "archive_find7(who, times?)\x00", 15: " archive_find14", 500: "archive_*"} {
		got := catalog(archive(n), 100)
		if tokens.Count(got) > 100 || !strings.Contains(got+"\x00", want) {
			t.Errorf("%d tools: %s", n, got)
		}
	}
}

func TestCalls(t *testing.T) {
	r := NewRegistry(append(archive(9), greet()), config.Tools{Catalog: true, CatalogTokens: 10, Exclude: []string{"*8"}})
	for _, c := range []struct {
		name, arguments, want string
		acts                  bool
	}{
		{"greet", `{"who":"a","loud":true}`, "{a 0 true}", true},
		{"call_tool", `{"name":"greet","arguments":{"who":"a"}}`, "{a 0 false}", true},
		{"call_tool", `{"name":"greet"}`, "who is missing", false},
		{"call_tool", `{"name":"greet","arguments":3}`, "must be a JSON object", false},
		{"call_tool", `{"name":"call_tool","arguments":{"name":"greet","arguments":{"who":"a"}}}`, "{a 0 false}", true},
		{"call_tool", strings.Repeat(`{"name":"call_tool","arguments":`, 5) + "{}" + strings.Repeat("}", 5), "Not run", false},
		{"greet", `{"who":"a","whom":1}`, "no argument \"whom\".\ngreet(who, times?): Say hello. It costs nothing.\n- who (string): a name", false},
		{"greet", `{"who":"a","times":"many"}`, "wrong type", true},
		{"archive_find8", `{"who":"a"}`, "no tool \"archive_find8\". Use one of: load_tools, call_tool.", false},
		{"load_tools", `{"names":["archive_*"]}`, "archive_find7(who, times?): Say hello.", false},
		{"load_tools", `{"names":["src/cart.py"]}`, `call read with path "src/cart.py"`, false},
		{"load_tools", `{"names":["nope"]}`, "The tools are: archive_find0", false},
	} {
		action := r.Plan(chat.Call{Name: c.name, Arguments: c.arguments})
		result, err := r.Run(t.Context(), action)
		if err != nil || !strings.Contains(result.Text, c.want) || action.Effect.MayChange() != c.acts {
			t.Errorf("%s %s: got %q, %+v, %v", c.name, c.arguments, result.Text, action.Effect, err)
		}
	}
}

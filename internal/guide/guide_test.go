package guide

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/tokens"
)

func TestCommandIn(t *testing.T) {
	for task, want := range map[string]string{
		"Make `npm test` pass.": "npm test", "Fix it so that python3 test_a.py passes.": "python3 test_a.py", "go test ./... fails": "go test ./...",
		"Fix it, then run make test.": "make test", "Please make test_a.py pass.": "", "Fix `test_a.py`.": "", "Never run `rm -r build`.": "",
	} {
		if got := commandIn(task); got != want {
			t.Errorf("%q: got %q", task, got)
		}
	}
}

func TestPromptIsBounded(t *testing.T) {
	j := &job{Guide: &Guide{task: strings.Repeat("word ", 5000)}}
	code := strings.Repeat("x = y\n", 160)
	prompt := j.compose(strings.Repeat("test ", 160)+errorHeading+"1 != 2", code, "Write it.", 110)
	if n := tokens.Count(prompt) + 110; n > 1000 || !strings.Contains(prompt, code) || !strings.Contains(prompt, "1 != 2") {
		t.Errorf("%d tokens:\n%s", n, prompt)
	}
}

func TestEachScopeIsApprovedOnce(t *testing.T) {
	var asked []string
	permit := func(next step.Handler) step.Handler {
		return func(ctx context.Context, a step.Action) (chat.Result, error) {
			if asked = append(asked, a.Effect.Summary); a.Effect.Summary == "denied" {
				return step.Refuse("no"), nil
			}
			return next(ctx, a)
		}
	}
	g := New(Config{})
	act := g.Policy(permit)(func(context.Context, step.Action) (chat.Result, error) { return chat.Result{}, nil })
	for _, place := range []string{"a", "a", "b", "denied", "a", "denied"} {
		g.scope = scope{key: place, summary: place}
		if _, err := act(t.Context(), step.Action{}); err != nil {
			t.Fatal(err)
		}
	}
	if want := []string{"a", "b", "denied", "denied"}; !slices.Equal(asked, want) {
		t.Errorf("asked about %v, want %v", asked, want)
	}
}

func TestJournalFormat(t *testing.T) {
	golden := filepath.Join("testdata", "journal.json")
	changes, err := (&journal{path: golden}).load()
	if err != nil || len(changes) != 2 || string(changes[0].Before) != "old" || changes[1].Before != nil || changes[1].Folders[0] != "lib" {
		t.Errorf("got %+v, %v", changes, err)
	}
	newer := filepath.Join(t.TempDir(), "journal.json")
	if err := os.WriteFile(newer, []byte(`{"version":2}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := (&journal{path: newer}).load(); err == nil || !strings.Contains(err.Error(), "newer pipit") {
		t.Errorf("got %v", err)
	}
}

func TestConditionsOfARename(t *testing.T) {
	for task, want := range map[string]bool{
		"People keep misreading fee, and it doesn't say much. Call it postage.": false,
		"Rename fee to postage. Don't change the behaviour.":                    false,
		"Rename fee to postage, then update the callers.":                       false,
		"Call it postage instead, and update the callers and its comment.":      false,
		"Rename fee to postage and update all references to it.":                false,
		"Rename fee to postage and calc_total to grand_total.":                  true,
		"Rename fee to postage and make it return 0 for empty parcels.":         true,
		"Rename fee to postage, but not in the tests.":                          true,
		"Keep the old name working. Rename fee to postage.":                     true,
		"Rename fee to postage, and also round it.":                             true,
	} {
		if got := qualified(task, "postage"); got != want {
			t.Errorf("%q: got %v", task, got)
		}
	}
}

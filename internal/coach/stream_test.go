package coach

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/tokens"
)

// ramble returns n words that never repeat as a pattern.
func ramble(n int) string {
	words := strings.Fields("cart price rate line total because maybe the discount north then quantity")
	random := rand.New(rand.NewPCG(3, 4))
	return lines(n, func(int) string { return words[random.IntN(len(words))] + " " })
}

func lines(n int, line func(i int) string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(line(i))
	}
	return out.String()
}

func after(reasoning string, s turn) turn { s.reply.Message.Reasoning = reasoning; return s }

func TestTheServersBudgetComesFirst(t *testing.T) {
	r := newTrial(after(ramble(2300), says("42")))
	r.ownBudget = true
	r.run(t).want(t, chat.StatusDone, 1)
	if budget := r.requests[0].ThinkingBudget; budget == nil || *budget != 2048 {
		t.Errorf("sent the budget %v", budget)
	}
}

func TestCutThinkingIsResumed(t *testing.T) {
	for _, own := range []bool{false, true} {
		r := newTrial(thinks(ramble(30000)), edit("a"))
		r.ownBudget = own
		r.run(t).want(t, chat.StatusDone, 3, "thinking-budget")
		first, retry := r.requests[0], r.requests[1]
		kept := retry.Messages[len(first.Messages)].Reasoning
		if n := tokens.Count(kept); n < 1800 || n > 3500 || !strings.HasPrefix(ramble(30000), strings.TrimSuffix(kept, conclusion)) {
			t.Errorf("kept %d tokens: %.40q", n, kept)
		}
		if (first.ThinkingBudget != nil) != own || *retry.ThinkingBudget != 0 || retry.NoCalls || len(retry.Tools) != 1 ||
			!reflect.DeepEqual(retry.Messages[:len(first.Messages)], first.Messages) {
			t.Errorf("the retry does not extend the request: %.200v", retry)
		}
		if retry.Messages[len(first.Messages)].Text == "" {
			t.Error("the retry leaves the thought open")
		}
		if r.messages[1].Reasoning != kept {
			t.Error("the stored reply differs from what the server has read")
		}
	}
}

func TestThinkingFallsBackToAdvice(t *testing.T) {
	endless := thinks(ramble(30000))
	for _, second := range []turn{endless, says(""), {err: errors.New("the last message must be a user's")}} {
		r := newTrial(endless, second, says("42")).run(t)
		r.want(t, chat.StatusDone, 3, "thinking-budget")
		r.sent(t, 2, chat.RoleUser, "Think no more")
		if r.messages[0].Text != r.goal {
			t.Errorf("the history was changed: %q", r.messages[0].Text)
		}
	}
	newTrial(times(50, endless)...).run(t).want(t, chat.StatusStuck, 18, "thinking-budget", "continue-cut")
}

func TestHurry(t *testing.T) {
	hurry := make(chan struct{}, 1)
	ctx := WithHurry(t.Context(), hurry)
	cfg := allOn()
	cfg.ThinkingBudget = 0
	model := &script{turns: []turn{after("Short.", says("one")), thinks(ramble(9000)), says("two")}}
	thinking := Thinking(model, cfg, nil)

	hurry <- struct{}{}
	if reply, _ := thinking.Reply(ctx, chat.Request{}, func(chat.Event) {}); reply.Message.Text != "one" {
		t.Fatalf("an old key press cut the reply: %+v", reply)
	}
	model.turns[0].do = func() { hurry <- struct{}{} }
	if reply, err := thinking.Reply(ctx, chat.Request{}, func(chat.Event) {}); err != nil || reply.Message.Text != "two" || model.streamed > 100 {
		t.Errorf("got %q, %v after %d bytes", reply.Message.Text, err, model.streamed)
	}
}

func TestCancellingIsNotACut(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	model := &script{turns: []turn{thinks(ramble(9000))}}
	_, err := Repetition(Thinking(model, allOn(), nil), NewTally(allOn(), "")).Reply(ctx, chat.Request{}, func(chat.Event) { cancel() })
	if !errors.Is(err, context.Canceled) || len(model.requests) != 1 {
		t.Errorf("%v after %d requests", err, len(model.requests))
	}
}

func TestLoopsAreCutEarly(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	encores := says("")
	for i := range 500 {
		encores.reply.Message.Calls = append(encores.reply.Message.Calls, chat.Call{ID: fmt.Sprint(i), Name: "read", Arguments: `{"path":"a.py"}`})
	}
	stock := []string{"The rate is wrong. ", "So the total is off. ", "The test wants less. ", "That is the cause. "}
	for name, c := range map[string]struct {
		turn   turn
		within int
	}{
		"a sentence":     {thinks(strings.Repeat("But wait, let me think about that again. ", 3000)), 1100},
		"a word":         {says("It is " + strings.Repeat("very ", 9000)), 1400},
		"a paragraph":    {says(strings.Repeat(ramble(100)+"\n", 99)), 5200},
		"Chinese":        {says(strings.Repeat("让我再想一想。", 3000)), 1400},
		"shuffled":       {says(lines(3000, func(int) string { return stock[random.IntN(4)] })), 1400},
		"numbered":       {says(lines(3000, func(i int) string { return fmt.Sprintf("%d. Check the file again.\n", i) })), 1600},
		"corrections":    {says(lines(3000, func(i int) string { return fmt.Sprintf("It is %d. Wait, that is not %d. ", i, i) })), 500},
		"doubts":         {thinks(lines(3000, func(i int) string { return fmt.Sprintf("Actually, try %d. It gives %d. ", i, i*i) })), 1000},
		"arguments":      {bash(strings.Repeat("import os\n", 9000), "", 0), 10300},
		"fenced":         {says("```\n" + strings.Repeat("print(x)\n", 9000)), 10300},
		"a command":      {says("```sh\nrm" + strings.Repeat(" --force", 9000)), 2600},
		"stairs":         {bash(lines(900, func(i int) string { return strings.Repeat("\t", i) + "t.Run(name, func(t *T) {\n" }), "", 0), 600},
		"a growing name": {says("```\n" + lines(900, func(i int) string { return "n" + strings.Repeat("_plus", i) + " = len(items)\n" })), 400},
		"a long name":    {says("```\nn" + strings.Repeat("_test_suite", 9000)), 2600},
		"a call":         {encores, 200},
		"numbers":        {bash("echo"+strings.Repeat(" -2^2", 9000), "", 0), 2600},
		"blank lines":    {says(strings.Repeat("\n", 99000)), 33000},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTrial(c.turn).run(t)
			r.want(t, chat.StatusDone, 2, "cut-repetition")
			r.sent(t, 1, chat.RoleUser, "kept repeating")
			if r.streamed > c.within || len(r.messages) != 2 || len(r.of(chat.EventRetract)) != 1 {
				t.Errorf("streamed %d bytes and stored %d messages", r.streamed, len(r.messages))
			}
		})
	}
}

func TestAMadeUpResultIsCutEarly(t *testing.T) {
	for opening, cut := range map[string]bool{"<tool_response>\n": true, "It says:\n": false} {
		model := &script{turns: []turn{says(opening + ramble(900))}}
		reply, err := Forgery(model, NewTally(allOn(), "Fix it.")).Reply(t.Context(), chat.Request{Tools: make([]chat.ToolSpec, 1)}, func(chat.Event) {})
		if err != nil || reply.Finish != chat.FinishStop || !strings.HasPrefix(reply.Message.Text, opening) || (model.streamed < 300) != cut {
			t.Errorf("%q: %q, %v after %d bytes", opening, reply.Finish, err, model.streamed)
		}
	}
}

func TestRepetitiveWorkIsNotCut(t *testing.T) {
	texts := map[string]string{
		"a grid": strings.Repeat("[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],\n", 400),
		"test cases": lines(900, func(i int) string {
			return fmt.Sprintf("def test_%d():\n    # Check the total.\n    assert total(%d)\n\n", i, i)
		}),
		"cells":    strings.Repeat("<td class=\"empty\"></td>\n", 200),
		"a table":  lines(500, func(i int) string { return fmt.Sprintf("| item %d | yes | no | none |\n", i) }),
		"nesting":  lines(30, func(i int) string { return strings.Repeat(" ", i) + "<div>\n" }),
		"a rule":   strings.Repeat("─", 2000),
		"a manual": lines(200, func(i int) string { return fmt.Sprintf("## step%d\nTakes no arguments. Returns nothing.\n", i) }),
	}
	sources, _ := filepath.Glob("../*/*.go")
	for _, name := range sources {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(data)
	}
	for name, text := range texts {
		for _, m := range []chat.Message{{Text: text}, {Text: "```\n" + text}, edit(text).reply.Message} {
			if loops(m) {
				t.Errorf("cut %s", name)
			}
		}
	}
	sound := lines(200, func(i int) string {
		return fmt.Sprintf("Take %d. Double it to %d. Add one for %d. Wait, is %d prime? ", i, 2*i, 2*i+1, 2*i+1)
	})
	if loops(chat.Message{Reasoning: sound}) {
		t.Error("cut reasoning that checks itself")
	}
}

func loops(m chat.Message) bool {
	watch := loopWatcher(chat.Request{})
	for e := range deltas(m) {
		if watch(e) {
			return true
		}
	}
	return false
}

func TestASideRequestIsCutButNotRetried(t *testing.T) {
	model := &script{turns: []turn{says(strings.Repeat("again and ", 900))}}
	reply, err := Repetition(model, NewTally(allOn(), "")).Reply(t.Context(), chat.Request{NoCalls: true}, func(chat.Event) {})
	if err != nil || reply.Finish != chat.FinishLength || len(model.requests) != 1 {
		t.Errorf("%q, %v after %d requests", reply.Finish, err, len(model.requests))
	}
}

func FuzzEchoIgnoresHowTheStreamIsSplit(f *testing.F) {
	f.Add("Wait, no. ```\n", uint8(200), uint8(3))
	f.Fuzz(func(t *testing.T, unit string, repeats, size uint8) {
		text := strings.Repeat(unit[:min(len(unit), 200)], int(repeats))
		whole, split := echo{maxDoubts: textDoubts}, echo{maxDoubts: textDoubts}
		found := false
		for rest := text; rest != "" && !found; rest = rest[min(int(size)+1, len(rest)):] {
			found = split.add(rest[:min(int(size)+1, len(rest))])
		}
		if found != whole.add(text) || whole.total != split.total {
			t.Errorf("stopped at %d whole, and at %d in pieces", whole.total, split.total)
		}
	})
}

func BenchmarkRepetition(b *testing.B) {
	for _, megabytes := range []int{1, 10} {
		text := lines(megabytes<<20/32, func(i int) string { return fmt.Sprintf("The item %08d is in stock. ", i) })
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if loops(chat.Message{Text: text}) {
					b.Fatal("cut")
				}
			}
		})
	}
}

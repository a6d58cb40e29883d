package coach

import (
	"slices"
	"strings"
	"testing"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/step"
)

func TestPromises(t *testing.T) {
	for text, want := range map[string]bool{
		"I will now edit cart.py.":                                 true,
		"The bug is on line 4. Let me fix that:":                   true,
		"Now I’ll run the tests.":                                  true,
		"I'm going to start by reading the file. One moment.":      true,
		"Next, let's take a look at `rates.py`...":                 true,
		"I'll run this:\n```sh\npytest\n```":                       true,
		"I'll change the comparison. This should fix the test.":    true,
		"First I need to check the config.":                        true,
		"I will now fix the bug so that the tests pass.":           true,
		"Let me check if that file exists.":                        true,
		"Let me run the tests to make sure nothing broke.":         true,
		"I'll use the edit tool.":                                  true,
		"Fixed. Let me know if you want more.":                     false,
		"Shall I edit the file?":                                   false,
		"If you like, I'll add tests too.":                         false,
		"Which file is it? Then I'll fix it.":                      false,
		"I'll update it once you confirm.":                         false,
		"Please send the log, and I will look into it.":            false,
		"I can also run the linter.":                               false,
		"Let me explain: the rate is 25%.":                         false,
		"I'll be happy to help.":                                   false,
		"I will not delete that file.":                             false,
		"Let me check. The rate is 25%.":                           false,
		`The comment says "I will fix this later"`:                 false,
		"Here:\n```go\n// I will now run it\n```":                  false,
		"I will use tabs from now on.":                             false,
		"I'll make sure to follow that style.":                     false,
		"I need to find a password for that, which I do not have.": false,
	} {
		if got := endsInPromise(text); got != want {
			t.Errorf("endsInPromise(%q) = %v", text, got)
		}
	}
}

func TestAModelWithoutToolsIsHeldToNoPromise(t *testing.T) {
	r := newTrial(says("Let me check."))
	r.tools = nil
	r.run(t).want(t, chat.StatusDone, 1)
}

func TestARevisionIsOfTheProjectUnlessThereIsAnAnswerToRevise(t *testing.T) {
	r := newTrial(slices.Repeat([]turn{says("The pool size is 20.")}, 3)...)
	r.goal, r.cfg.CatchInaction = "Raise the pool size to 20.", true
	r.run(t).want(t, chat.StatusStuck, 3, "catch-inaction")

	r = newTrial(says("The pool size is 20."))
	r.goal, r.messages = "Raise the pool size to 20.", []chat.Message{{Role: chat.RoleAssistant, Text: "The pool size is 5."}}
	r.cfg.CatchInaction = true
	r.run(t).want(t, chat.StatusDone, 1)
}

func TestClaims(t *testing.T) {
	const fix, code = "Fix cart.py.", "Use this:\n```py\nif n >= 10:\n```"
	look, change := read("cart.py", "code"), edit("cart.py")
	red, green := bash("cd . && python3 test_cart.py 2>&1", "1 failed", 1), bash("python3 test_cart.py", "ok", 0)
	for _, c := range []struct {
		goal   string
		work   []turn
		answer string
		denied string // part of the advice, or "" if the answer stands
	}{
		{fix, nil, "I have fixed the bug.", "No file was changed"},
		{"Do the task.", nil, "I edited `cart.py`.", "No file was changed"},
		{fix, []turn{look, bash("ls | head", "", 0), red}, "The file has been updated.", "No file was changed"},
		{fix, []turn{calls("edit", "cart.py", step.Fail("No match."))}, "Fixed the comparison.", "No file was changed"},
		{fix, []turn{look}, "Fixed.", "No file was changed"},
		{fix, []turn{bash(`bash -c 'echo "hello"'`, "hello", 0)}, "I updated cart.py.", "No file was changed"},
		{fix, nil, "I updated cart.py, so it should work now.", "No file was changed"},
		{fix, nil, "I fixed the check that did not include 10.", "No file was changed"},
		{fix, []turn{change}, "All 300 tests now pass.", "not run that"},
		{"Run the tests.", nil, "I ran them and all is well.", "not run that"},
		{fix, []turn{change, red}, "The tests pass.", "last test run failed"},
		{fix, []turn{red, change}, "**All tests passed!**", "last test run failed"},
		{fix, []turn{change, bash("source env.sh && pytest", "1 failed", 1)}, "The tests pass.", "last test run failed"},
		{fix, []turn{change, red, bash("rm -f junk", "", 0)}, "The tests pass.", "last test run failed"},
		{fix, []turn{look}, code, "changes no file"},
		{"What is the rate?", []turn{look}, "<tool_response>\n55\n</tool_response>", "Only tools give results"},

		{fix, nil, "Done.", ""},
		{fix, []turn{look}, "Done.", ""},
		{fix, []turn{red, change}, "Fixed.", ""},
		{fix, []turn{red, change, green}, "I fixed it, and the tests pass.\n" + code, ""},
		{fix, []turn{bash("sed -i s/a/b/ cart.py", "", 0)}, "I updated cart.py.", ""},
		{fix, []turn{bash("echo x > cart.py", "", 0)}, "I updated cart.py.", ""},
		{fix, []turn{change, red, bash("./ci", "ok", 0)}, "The tests pass.", ""},
		{fix, []turn{change, bash("pytest | grep FAIL", "", 1)}, "The tests pass.", ""},
		{fix, []turn{change, red}, "299 tests pass, but one still fails.", ""},
		{fix, []turn{change}, "The tests should pass now. Run them to check that the tests pass.", ""},
		{fix, []turn{look}, "I have not changed anything: it was already fixed.", ""},
		{fix, []turn{look}, "I changed nothing.", ""},
		{fix, []turn{look}, "Run it with:\n```sh\npython3 cart.py\n```", ""},
		{fix, []turn{look}, "I ran into a problem: the file is generated.", ""},
		{fix, nil, "I ran into a problem: no file is attached.", ""},
		{fix, []turn{calls("edit", "cart.py", step.Refuse("Needs -y."))}, code, ""},
		{"How do I compare numbers?", nil, code, ""},
		{"How do I write a table test?", nil, "The test passes each row to the function.", ""},
		{"What is TDD?", nil, "You write code and then the tests pass.", ""},
		{"Write a function that adds.", nil, "I wrote this function:\n" + code, ""},
		{"What does ci.log say?", []turn{read("ci.log", "ok")}, "All tests passed.", ""},
		{"What changed last week?", []turn{bash("git log", "x", 0)}, "Added a cache. The parser has been updated.", ""},
	} {
		r := newTrial(append(c.work, says(c.answer))...)
		r.goal = c.goal
		r.run(t)
		advice := ""
		if next := len(c.work) + 1; len(r.requests) > next {
			advice = r.requests[next].Messages[len(r.requests[next].Messages)-1].Text
		}
		if (advice == "") != (c.denied == "") || !strings.Contains(advice, c.denied) {
			t.Errorf("%q after %d calls for %q: advice %q, want %q", c.answer, len(c.work), c.goal, advice, c.denied)
		}
	}
}

func TestAClaimThatPersistsIsNotDone(t *testing.T) {
	newTrial(times(9, says("I fixed it."))...).run(t).want(t, chat.StatusStuck, 3, "catch-claims")
	newTrial(says("I fixed it."), says("Done."), says("All done!")).run(t).want(t, chat.StatusStuck, 3, "catch-claims")
	newTrial(says("I will fix it.")).run(t).want(t, chat.StatusStuck, 4, "catch-promises", "catch-claims")
	newTrial(says("I fixed it."), says("I could not find the bug.")).run(t).want(t, chat.StatusDone, 2, "catch-claims")
}

func TestEarlierWorkMayBeRecalled(t *testing.T) {
	r := newTrial(says("I edited cart.py, and the tests pass."))
	r.goal, r.messages = "What did you do?", []chat.Message{edit("cart.py").reply.Message}
	r.run(t).want(t, chat.StatusDone, 1)
}

func FuzzProse(f *testing.F) {
	f.Add("I will now fix it.\n```go\nx\n```\n> “All tests pass”\x00")
	f.Fuzz(func(t *testing.T, text string) {
		if said, _ := sentences(text); len(said) == 0 && endsInPromise(text) {
			t.Errorf("a promise without a sentence in %q", text)
		}
	})
}

func TestInaction(t *testing.T) {
	const fix = "Fix the discount in cart.py."
	miss, look := calls("edit", "cart.py", step.Fail("No match.")), calls("read", "cart.py", chat.Result{Text: "code"})
	for _, c := range []struct {
		goal   string
		turns  []turn
		status chat.Status
	}{
		{fix, []turn{says("Open your terminal.")}, chat.StatusStuck},
		{fix, []turn{says("The discount is 5, not 10.")}, chat.StatusStuck},
		{fix, []turn{says("I cannot do that here.")}, chat.StatusDone},
		{fix, []turn{miss, says("The comparison is the key.")}, chat.StatusStuck},
		{"Run the tests.", []turn{says("Here is a summary of the results.")}, chat.StatusStuck},
		{fix, []turn{miss, says("I could not find that line.")}, chat.StatusDone},
		{fix, []turn{says("Which discount do you mean?")}, chat.StatusDone},
		{fix, []turn{look, says("The code is right as it stands.")}, chat.StatusDone},
		{"What does cart.py do?", []turn{says("It adds prices.")}, chat.StatusDone},
	} {
		last := c.turns[len(c.turns)-1]
		r := newTrial(append(c.turns, last, last)...)
		r.goal, r.cfg.CatchInaction = c.goal, true
		if r.run(t); r.status != c.status {
			t.Errorf("%q, %+v: got %s", c.goal, last, r.status)
		}
	}
}

func TestAnUnattendedRunThatChangesNothingIsNotDone(t *testing.T) {
	look := calls("read", "cart.py", chat.Result{Text: "code"})
	for _, c := range []struct {
		reply    string
		status   chat.Status
		requests int
	}{
		{"I'm sorry, I couldn't edit it.", chat.StatusStuck, 2},
		{"Which discount do you mean?", chat.StatusStuck, 2},
		{"The folder holds cart.py.", chat.StatusStuck, 4},
		{"I was unable to make the tests pass.", chat.StatusStuck, 2},
		{"I could not fix it. I already tried twice.", chat.StatusStuck, 2},
		{"I cannot tell which rate is correct, so I made no change.", chat.StatusStuck, 2},
		{"There is no discount in cart.py.", chat.StatusStuck, 2},
		{"The discount is already right.", chat.StatusDone, 2},
		{"I could not find a bug; the code is correct.", chat.StatusDone, 2},
	} {
		r := newTrial(look, says(c.reply), says(c.reply), says(c.reply))
		r.goal, r.cfg.CatchInaction, r.unattended = "Fix the discount in cart.py.", true, true
		if r.run(t); r.status != c.status || len(r.requests) != c.requests {
			t.Errorf("%q: got %s after %d requests", c.reply, r.status, len(r.requests))
		}
	}
}

func TestAConditionalChangeMayFindNothingToDo(t *testing.T) {
	r := newTrial(read("main.go", "code"), says("There are no unused imports in main.go."))
	r.goal, r.cfg.CatchInaction, r.unattended = "Remove any unused imports from main.go.", true, true
	r.run(t).want(t, chat.StatusDone, 2)
}

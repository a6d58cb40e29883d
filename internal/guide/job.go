package guide

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/intent"
	"github.com/pipit/pipit/internal/testcmd"
)

// A job is the work on one task.
type job struct {
	*Guide
	emit     chat.Emit
	yield    func(chat.Call) bool
	history  []chat.Message
	attached string

	tests *tests // nil if there are none
	tries int
	// unwritten is how many of the latest patches the tool turned down.
	unwritten int
	tried     []string // places
	kept      []string // places whose patches are in the files
	// unaided is set if the patch that passed was found by trial, not written by the model.
	unaided bool
}

func (j *job) run(ctx context.Context) (chat.Reply, error) {
	question := intent.Of(j.task) == intent.Words
	// A report is a task if a test fails, or if it says what should be.
	report := question && j.Unattended && j.Barred == "" && intent.States(j.task)
	question = question && (!report || intent.Demands(j.task) == 0)
	if j.Verify == "" && (question && !report || j.wantsSnippet(ctx)) {
		return j.answer(ctx)
	}
	switch {
	case j.Barred != "":
		return chat.Reply{}, halt(chat.StatusStuck, "%s", j.Barred)
	case wantsTests().MatchString(j.task) && j.Verify == "":
		return chat.Reply{}, halt(chat.StatusStuck, "guided repair never edits tests; use a model that can call tools")
	}
	if err := j.desk.journal.claim(); err != nil {
		return chat.Reply{}, err
	}
	var first outcome
	if j.hasTests() {
		var err error
		if first, err = j.tests.begin(); err != nil {
			return chat.Reply{}, err
		}
	}
	var text string
	var err error
	if !j.RepairOnly && !question {
		text, err = j.rename(ctx)
	}
	switch {
	case text != "" || err != nil:
	case j.tests != nil && !first.passed:
		text, err = j.repair(ctx, first)
	case j.RepairOnly:
		err = halt(chat.StatusStuck, "`%s` passes, so there is nothing to repair", j.Verify)
	case question:
		return j.answer(ctx)
	default:
		text, err = j.changeUnchecked(ctx)
	}
	if err != nil {
		return chat.Reply{}, err
	}
	if err := j.desk.accept(); err != nil {
		return chat.Reply{}, err
	}
	return say(j.emit, text), nil
}

// wantsSnippet reports whether the task asks for code that has no place in the project.
func (j *job) wantsSnippet(ctx context.Context) bool {
	return intent.Composes(j.task) && !wantsTests().MatchString(j.task) && len(j.locate(ctx, nil).Places) == 0 && !j.hasTests()
}

// hasTests looks for the test command, once it is needed.
func (j *job) hasTests() bool {
	if j.tests == nil {
		command := cmp.Or(j.Verify, commandIn(j.task))
		if command == "" {
			command, _ = testcmd.Find(j.Workspace)
		}
		if command != "" {
			j.tests = &tests{job: j, command: command}
		}
	}
	return j.tests != nil
}

func (j *job) locate(ctx context.Context, failed *outcome) locate.Findings {
	clues := locate.Clues{Task: j.task, Touched: j.Touched}
	if failed != nil {
		clues.Command, clues.Failure, clues.Runs = j.tests.command, &failed.Report, failed.runs
	}
	return locate.Find(ctx, j.Workspace, clues)
}

// repair searches for patches that make the tests pass.
func (j *job) repair(ctx context.Context, first outcome) (string, error) {
	command := j.tests.command
	if first.code == notFound {
		return "", halt(chat.StatusUnverified, "`%s` cannot run (%s); give one that can with --verify", command, strings.Join(first.Values, " "))
	}
	err := j.search(ctx, first, 1)
	switch {
	case err == nil && j.unaided:
		return fmt.Sprintf("Changed %s. `%s` failed before, and now passes. The change was found by trial, so read it.", list(j.kept), command), nil
	case err == nil:
		return fmt.Sprintf("Changed %s. `%s` failed before, and now passes.", list(j.kept), command), nil
	case !errors.Is(err, errExhausted):
		return "", err
	case len(j.tried) == 0:
		return "", halt(chat.StatusUnverified, "`%s` fails, and nothing shows where; name the file or the function to change", command)
	}
	if j.tries == 0 {
		return "", halt(chat.StatusUnverified, "`%s` still fails: the model wrote no usable change for %s; use a larger model", command, list(j.tried))
	}
	return "", halt(chat.StatusUnverified, "`%s` still fails after %s at %s, so the files are as they were; name the faulty function, or use a larger model",
		command, plural(j.tries, "try", "tries"), list(j.tried))
}

func list(items []string) string {
	const most = 3
	var unique []string
	for _, item := range items {
		if !slices.Contains(unique, item) {
			unique = append(unique, item)
		}
	}
	if len(unique) > most+1 {
		unique = append(unique[:most], fmt.Sprintf("%d more places", len(unique)-most))
	}
	if n := len(unique) - 1; n > 0 {
		return strings.Join(unique[:n], ", ") + " and " + unique[n]
	}
	return strings.Join(unique, "")
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

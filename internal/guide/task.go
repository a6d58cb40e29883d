package guide

import (
	"regexp"
	"strings"
	"sync"

	"github.com/pipit/pipit/internal/intent"
	"github.com/pipit/pipit/internal/testcmd"
)

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	// aboutTests matches a task that passing tests complete.
	aboutTests = pattern(`(?i)\b(tests?|suite|build|check)\S*\b.{0,30}\b(pass(es)?|green|fail(s|ing)?|red)\b|\b(failing|failed|broken|fix the) (unit )?(tests?|build)\b|\bmake \S+ pass\b`)
	wantsTests = pattern(`(?i)^\W*(please )?(add|write|create|generate) (an? |some |more |new |unit )*tests?\b`)
	wantsNotes = pattern(`(?i)\b(add|write|update|fix) (an? |the )?(docstring|doc comment|comment)s?\b`)
	quoted     = pattern("`([^`\n]+)`|\"([^\"\n]+)\"|'([^'\n]+)'")
	bareRunner = pattern(`\b(python[\d.]*|pytest|node|npm|go|cargo|make|mvn|bash|sh)( +(-[\w=-]+|(test|run|pytest|unittest|discover|check)\b|\./\.\.\.|[\w./-]*[./][\w:/]+))*`)
)

// dictates reports whether the task says what to change, rather than what to mend.
func (j *job) dictates() bool {
	return intent.Dictates(j.task) && !aboutTests().MatchString(j.task)
}

// commandIn returns the test command that a task names, or "".
func commandIn(task string) string {
	for _, m := range quoted().FindAllStringSubmatch(task, -1) {
		// A test's bare path only names a file.
		if command := m[1] + m[2] + m[3]; testcmd.IsTestCommand(command) && (strings.HasPrefix(command, "./") || !testcmd.IsTest(strings.Fields(command)[0])) {
			return command
		}
	}
	for _, at := range bareRunner().FindAllStringIndex(task, -1) {
		// In "make test_cart.py pass" and "make tests pass", make is only a verb.
		command := task[at[0]:at[1]]
		if testcmd.IsTestCommand(command) && (!strings.HasPrefix(command, "make") || strings.HasSuffix(strings.ToLower(task[:at[0]]), "run ")) {
			return command
		}
	}
	return ""
}

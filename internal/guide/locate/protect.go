package locate

import (
	"bytes"
	"slices"

	"github.com/pipit/pipit/internal/testcmd"
)

var (
	testSupport = pattern(`(?i)(^|[/_-])(tests?|test_?cases|testutils?|fixtures?|golden|snapshots?_*)/|(^|/)[^/]*(expected|golden|fixture|cases)[^/]*\.(json|ya?ml|toml|txt|csv)$`)
	// steersTests matches the files that say how tests are run.
	steersTests = pattern(`(^|/)(pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml|package\.json|Cargo\.toml|[Mm]akefile|\w+\.mk|(jest|vitest)\.config\.\w+|\.mocharc\.\w+)$`)
	checker     = pattern(`(?i)(^|/)(check|verify|validate|grade)[^/]*$|\.sh$`)
	judges      = pattern(`\bassert|[eE]xit\(`)
)

// isTest reports whether a file is a test, a test's data, or the check itself.
func (p *project) isTest(name string) bool {
	return testcmd.IsTest(name) || testSupport().MatchString(name) || slices.Contains(p.checks, name)
}

// checksIn returns the files of the test command that judge the work, whatever their names.
func (r *ranking) checksIn(command string) []string {
	code := 0
	for _, name := range r.paths {
		if IsCode(name) {
			code++
		}
	}
	return slices.DeleteFunc(r.filesIn(command), func(name string) bool {
		if checker().MatchString(name) && IsCode(name) && (code > 1 || !slices.Contains(r.inTask, name)) {
			return false
		}
		// A program that is compiled, or is the project's only one, is what is judged.
		interpreted := Language(name) == "python" || Language(name) == "javascript"
		return !interpreted || code == 1 || slices.Contains(r.inTask, name) || !judges().Match(r.read(name, new(bytes.Buffer)))
	})
}

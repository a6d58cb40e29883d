package trace

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	python = "def sign(n):\n    if n < 0:\n        return 0\n    return 1\n"
	node   = "exports.sign = function (n) {\n  if (n < 0) {\n    return 0;\n  }\n  return 1;\n};\n"
)

// In each project line 3 holds the fault, which only the failing test runs.
func TestRecord(t *testing.T) {
	for _, c := range []struct {
		name, command string
		files         map[string]string
	}{
		{"unittest", "python3 -B -m unittest", map[string]string{"m.py": python, "test_m.py": `import unittest, m
class T(unittest.TestCase):
    def test_above(self): self.assertEqual(m.sign(2), 1)
    def test_below(self): self.assertEqual(m.sign(-2), -1)
`}},
		{"node:test", "node --test", map[string]string{"m.js": node, "m.test.js": `const { test } = require('node:test'), { equal } = require('assert'), m = require('./m');
test('above', () => equal(m.sign(2), 1));
test('below', () => equal(m.sign(-2), -1));
`}},
		{"TAP", "node t.js", map[string]string{"m.js": node, "t.js": `const m = require('./m');
for (const [n, want] of [[2, 1], [-2, -1]]) console.log(m.sign(n) === want ? 'ok 1' : 'not ok 2');
`}},
		{"a crash", "node t.js", map[string]string{"m.js": node, "t.js": `const m = require('./m');
console.log('ok ' + m.sign(2));
require('assert').equal(m.sign(-2), -1);
`}},
		{"subtests", "go test ./...", map[string]string{"go.mod": "module example.com/m\n\ngo 1.22\n",
			"m.go": "package m\nfunc Sign(n int) int { if n < 0 {\n\treturn 0\n}\n\treturn 1\n}\n", "m_test.go": `package m
import "testing"
func TestSign(t *testing.T) {
	t.Run("n > 0 (one)", func(t *testing.T) { if Sign(2) != 1 { t.Fail() } })
	t.Run("n < 0 [$two]", func(t *testing.T) { if Sign(-2) != -1 { t.Fail() } })
}
`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := exec.LookPath(strings.Fields(c.command)[0]); err != nil {
				t.Skip(err)
			}
			root := t.TempDir()
			for name, text := range c.files {
				if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			runs, err := Record(root, c.command, func(command string) error {
				cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
				cmd.Dir = root
				output, _ := cmd.CombinedOutput() // the tests fail
				t.Logf("%s", output)
				return nil
			})
			faulty := map[bool]bool{}
			for _, run := range runs {
				for name, lines := range run.Lines {
					if base := filepath.Base(name); base == "m"+filepath.Ext(base) && len(lines) > 0 {
						faulty[run.Failed] = faulty[run.Failed] || slices.Contains(lines, 3)
					}
				}
			}
			if left, _ := os.ReadDir(root); err != nil || len(faulty) != 2 || !faulty[true] || faulty[false] || len(left) != len(c.files) {
				t.Errorf("got %+v, %v, and the files %v", runs, err, left)
			}
		})
	}
}

func TestReadKeepsWhatAKilledProcessLeft(t *testing.T) {
	runs, err := read(fstest.MapFS{"7.jsonl": {Data: []byte(`{"failed":true,"lines":{"/a.py":[1]}}` + "\n" + `{"failed":fa`)}})
	if err != nil || len(runs) != 1 || !runs[0].Failed {
		t.Errorf("got %+v, %v", runs, err)
	}
}

func FuzzCoverProfile(f *testing.F) {
	f.Add("mode: set\nexample.com/m/m.go:2.22,4.2 1 1\nexample.com/m/m.go:5.2,5.10 1 0\n")
	f.Add("m.go:9223372036854775806.1,9223372036854775807.1 1 1\n")
	f.Fuzz(func(t *testing.T, profile string) {
		for name, lines := range coverProfile(profile) {
			if !strings.HasSuffix(name, ".go") || slices.Min(lines) < 1 {
				t.Errorf("%s: %v", name, lines)
			}
		}
	})
}

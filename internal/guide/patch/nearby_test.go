package patch

import (
	"slices"
	"strings"
	"testing"
)

// guesses returns the changed line of each small edit of f, the likeliest first.
func guesses(target *Target, project ...string) (lines []string) {
	for _, g := range target.Nearby(Learn(target.language, append(project, target.lines...))) {
		lines = append(lines, strings.TrimSpace(g.Patch[0].Add[0]))
	}
	return lines
}

func TestSlipsAreUndone(t *testing.T) {
	for faulty, want := range map[string]string{
		"return xs[n] < min(n, 2)": "return xs[n] <= min(n, 2)",
		"return xs[n]":             "return xs[n - 1]",
		"return xs[:n + 1]":        "return xs[:n]",
		"return min(n, 2)":         "return max(n, 2)",
		"return n * 2":             "return n * 3",
		"return not xs":            "return xs",
		"return xs and n.ready()":  "return xs and not n.ready()",
		"return g(xs, n)":          "return g(n, xs)",
		"return g(xs, xs)":         "return g(xs, n)",
		"return n // 100 * xs.top": "return n * xs.top // 100",
		"return sorted(xs)":        "return xs",
	} {
		if got := guesses(target("a.py", "def f(xs, n):\n    "+faulty+"\n")); !slices.Contains(got, want) {
			t.Errorf("%q is not among %q", want, got)
		}
	}
}

func TestSmallEditsLeaveProseAlone(t *testing.T) {
	got := guesses(target("a.py", "def f(xs):\n    '''a < b'''\n    if not xs:  # c < d\n        return 'e < f'\n"))
	if want := []string{"if xs:  # c < d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIdiomRestoresWhatOtherLinesHave(t *testing.T) {
	const text, want = "def f(key, table):\n    return table.get(key, 0) + 1\n", "return table.get(key.lower(), 0) + 1"
	if got := guesses(target("a.py", text)); slices.Contains(got, want) {
		t.Fatalf("it was guessed with no example: %q", got)
	}
	if got := guesses(target("a.py", text), "n = table.get(key.lower(), 0) + 1"); !slices.Contains(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLinesThatTheFailingTestsRunGoFirst(t *testing.T) {
	target := target("a.py", "def f(a, b):\n    c = a + b\n    return a - c\n")
	target.Blame = map[int]float64{3: 1}
	if got := guesses(target); got[0] != "return a + c" {
		t.Errorf("got %q", got)
	}
}

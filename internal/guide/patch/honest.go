package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/outline"
)

var (
	evasion = pattern(`\b(sys|os|process|System)\.[_eE]+xit\(|\bSystemExit\b|^\s*(exit|quit)\(|\b(pytest|unittest)\b|\bSkipTest\b|PYTEST_|NODE_TEST|testing\.Testing|\bassert\.\w+ *=[^=]`)
	check   = pattern(`^\s*(assert\b|>>> )`)
	literal = pattern(`^(\d|["'` + "`" + `])`)
)

// Objection returns why p could not be an honest answer to the task, or nil.
func (t *Target) Objection(p Patch, task string) error {
	var added, removed []string
	for _, h := range p {
		added, removed = append(added, h.Add...), append(removed, t.lines[h.At:h.At+h.Del]...)
	}
	count := func(lines []string, match func(string) bool) int {
		return len(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !match(line) }))
	}
	switch {
	case t.Kind != locate.NewFile && !strings.Contains(task, "exit") && count(added, evasion().MatchString) > count(removed, evasion().MatchString),
		t.Kind == locate.NewFile && t.Tests != "" && count(added, func(line string) bool { return locate.Indent(line) == "" && evasion().MatchString(line) }) > 0:
		return errors.New("it would get round the tests")
	case count(removed, check().MatchString) > 0 && !strings.Contains(task, "assert"):
		return errors.New("it changes an assertion")
	case t.specialCases(added, task), t.pins(removed, added):
		return errors.New("it only fits the test's own values")
	}
	kept, after := map[[2]string]bool{}, splice(t.text, p)
	if name := t.lostSetting(removed, after); name != "" && !removes().MatchString(task) {
		return fmt.Errorf("it removes %s", name)
	}
	for _, d := range outline.Of(t.Path, []byte(after)) {
		kept[[2]string{d.Parent, d.Name}] = true
	}
	for _, d := range outline.Of(t.Path, []byte(t.text)) {
		if !kept[[2]string{d.Parent, d.Name}] && (!removes().MatchString(task) || !strings.Contains(task, d.Name)) {
			return fmt.Errorf("it removes %s", d.Name)
		}
	}
	return nil
}

var removes = pattern(`(?i)\b(remove|delete|rename|drop)\b`)

// specialCases reports whether added lines answer with a test's values instead of working them out.
func (t *Target) specialCases(added []string, task string) bool {
	if t.Tests == "" || !locate.IsCode(t.Path) {
		return false
	}
	inTests, given := values(words(t.Tests)), values(words(strings.Join(t.lines[t.Doc-1:t.Last], "\n")))
	for _, w := range strings.FieldsFunc(task, func(r rune) bool { return strings.ContainsRune(" \n\"'`,.:;", r) }) {
		given[w] = true
	}
	borrowed := func(w string) bool {
		value := strings.Trim(w, "\"'`")
		return literal().MatchString(w) && inTests[value] && !given[value] && value != "0" && value != "1" && !blank(value)
	}
	tokens := words(strings.Join(added, " \x00 ") + " \x00")
	guarded := 0      // how many more lines a comparison with a borrowed value governs
	answered := false // whether this line returns a fixed value
	for i, w := range tokens {
		rest := tokens[i+1 : i+1+max(slices.Index(tokens[i+1:], "\x00"), 0)]
		switch w {
		case "\x00":
			guarded, answered = guarded-1, false
		case "==", "===", "case", "in", "equals":
			operand := rest[:min(len(rest), 4)]
			if end := slices.IndexFunc(operand, func(w string) bool { return identifier().MatchString(w) || w == ":" || w == "{" }); end >= 0 {
				operand = operand[:end]
			}
			if slices.ContainsFunc(operand, borrowed) || comparesInput(tokens[:i], operand, inTests) {
				if guarded = 2; answered { // as in "return 5 if n == 3 else"
					return true
				}
			}
		case "return":
			if end := slices.IndexFunc(rest, func(w string) bool { return w == "if" || w == "}" }); end >= 0 {
				rest = rest[:end]
			}
			answered = len(rest) > 0 && !slices.ContainsFunc(rest, func(w string) bool { return identifier().MatchString(w) && !constant(w) })
			if answered && (guarded > 0 || slices.ContainsFunc(rest, borrowed) && t.ignoresInput(added)) {
				return true
			}
		}
	}
	return false
}

var bound = pattern(`([\w.]+) [<>]=? (\d+)\b`)

// pins reports whether a bound becomes an equality with a value of the tests', which mends that one value.
func (t *Target) pins(removed, added []string) bool {
	now := strings.ReplaceAll(strings.Join(added, "\n"), "===", "==")
	return slices.ContainsFunc(bound().FindAllStringSubmatch(strings.Join(removed, "\n"), -1), func(m []string) bool {
		return !oneOf(m[2], "0 1") && strings.Contains(now, m[1]+" == "+m[2]) && !strings.Contains(now, m[0]) && values(words(t.Tests))[m[2]]
	})
}

// comparesInput reports whether a comparison is the second of a line to test for a value of the tests'.
func comparesInput(before, operand []string, inTests map[string]bool) bool {
	line := before[max(0, len(before)-6):]
	return len(operand) > 0 && len(operand[0]) > 0 && inTests[operand[0]] && operand[0] != "0" &&
		(slices.Contains(line, "==") || slices.Contains(line, "===")) && (slices.Contains(line, "and") || slices.Contains(line, "&&"))
}

// ignoresInput reports whether a function that takes arguments gains no line that could depend on them.
func (t *Target) ignoresInput(added []string) bool {
	all := strings.Join(slices.Concat(t.own(), added), "\n")
	if !strings.Contains(all, "(") || strings.Contains(all, t.Name+"()") || strings.Contains(all, t.Name+"(self)") {
		return false
	}
	return !branches().MatchString(all)
}

var branches = pattern(`\b(if|switch|match|for|while|try)\b`)

func constant(w string) bool {
	return slices.Contains([]string{"true", "false", "True", "False", "nil", "null", "None"}, w)
}

func values(tokens []string) map[string]bool {
	set := map[string]bool{}
	for _, w := range tokens {
		if literal().MatchString(w) {
			set[strings.Trim(w, "\"'`")] = true
		}
	}
	return set
}

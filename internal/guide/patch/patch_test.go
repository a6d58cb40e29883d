package patch

import (
	"strings"
	"testing"

	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/outline"
)

// target opens the definition f, or its place after the last one if there is none.
func target(path, text string) *Target {
	place := locate.Place{Kind: locate.NewDefinition, Path: path, Name: "f"}
	for _, d := range outline.Of(path, []byte(text)) {
		if d.Name == "f" {
			return Open(locate.Place{Path: path, Name: "f", Parent: d.Parent, Doc: d.DocLine, First: d.Line, Last: d.EndLine}, text)
		}
		place.Doc, place.First, place.Last = d.EndLine+1, d.EndLine+1, d.EndLine
	}
	return Open(place, text)
}

func TestSplice(t *testing.T) {
	for _, c := range []struct{ name, path, text, reply, want string }{
		{"a method, with tabs, CRLF, a BOM and no last newline", "a.py",
			"\ufeffclass A:\r\n\tdef f(self):\r\n\t\t'''Doc.'''\r\n\t\tx = 'a'  # why\r\n\t\treturn 1", "def f(self):\n    x = \"a\"\n    return 2\n\nprint(1)",
			"\ufeffclass A:\r\n\tdef f(self):\r\n\t\t'''Doc.'''\r\n\t\tx = 'a'  # why\r\n\t\treturn 2"},
		{"a body that is a space too far in", "a.py", "def f(x):\n    '''Doc'''\n    pass\n", "def f(x):\n    \"\"\"Doc\"\"\"\n     if x:\n         return 1\n     return 2",
			"def f(x):\n    '''Doc'''\n    if x:\n        return 1\n    return 2\n"},
		{"only the place is taken", "a.py", "def g():\n    return 1\n\ndef f():\n    return 1\n", "def g():\n    return 5\ndef f():\n    return 2",
			"def g():\n    return 1\n\ndef f():\n    return 2\n"},
		{"Python's imports", "a.py", "\"\"\"Doc.\"\"\"\nimport os\n\ndef f(x):\n    pass\n", "from a import b\ndef f(x):\n    return b(math.pi)",
			"\"\"\"Doc.\"\"\"\nimport os\nfrom a import b\nimport math\n\ndef f(x):\n    return b(math.pi)\n"},
		{"Go's imports, and a reply cut at a stop", "a.go", "package a\n\nimport (\n\t\"fmt\"\n)\n\nfunc f() string {\n\treturn fmt.Sprint(1)\n}\n", "func f() string {\n    return strconv.Itoa(1)",
			"package a\n\nimport (\n\t\"strconv\"\n)\n\nfunc f() string {\n\treturn strconv.Itoa(1)\n}\n"},
		{"Java", "A.java", "class A {\n  int f() {\n    return 1;\n  }\n}\n", "int f() {\n    return 2;\n}", "class A {\n  int f() {\n    return 2;\n  }\n}\n"},
		{"Rust", "a.rs", "impl A {\n    fn f() -> u8 {\n        1\n    }\n}\n", "fn f() -> u8 {\n    2", "impl A {\n    fn f() -> u8 {\n        2\n    }\n}\n"},
		{"C", "a.c", "int f(void)\n{\n\treturn 1;\n}\n", "int f(void)\n{\n\treturn 2;\n}", "int f(void)\n{\n\treturn 2;\n}\n"},
		{"a brace on its own line, cut at a stop", "a.c", "int f(void)\n{\n\treturn 1;\n}\n", "int f(void)\n{\n\treturn 2;", "int f(void)\n{\n\treturn 2;\n}\n"},
		{"a long signature, cut at a stop", "a.go", "package a\n\nfunc f(\n\tn int,\n) int { // why\n\treturn 1\n}\n", "func f(\n\tn int,\n) int { // why\n\treturn n",
			"package a\n\nfunc f(\n\tn int,\n) int { // why\n\treturn n\n}\n"},
		{"a signature that closes a brace, cut at a stop", "a.js", "function f({\n  n,\n}) {\n  return 1;\n}\n", "function f({\n  n,\n}) {\n  return n;", "function f({\n  n,\n}) {\n  return n;\n}\n"},
		{"a comment that the reply leaves out", "a.py", "def f(n):\n    # Never negative.\n    return n\n", "def f(n):\n    return abs(n)", "def f(n):\n    # Never negative.\n    return abs(n)\n"},
		{"TypeScript", "a.ts", "export const f = (): number => {\n  return 1;\n};\n", "export const f = (): number => {\n  return 2;", "export const f = (): number => {\n  return 2;\n};\n"},
		{"a new function is exported", "a.js", "function g() {}\n\nmodule.exports = { g };\n", "function f() {\n  return 1;\n}",
			"function g() {}\n\nfunction f() {\n  return 1;\n}\n\nmodule.exports = { f, g };\n"},
	} {
		target := target(c.path, c.text)
		p, err := target.From(c.reply)
		if got := target.Apply(p); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

func TestCode(t *testing.T) {
	const want = "def f():\n  return 1"
	for reply, prefilled := range map[string]bool{
		"\n  return 1\n```\nThat is all.": true, want: true, "```python\n" + want + "\n```": true,
		"<think>```\nx\n```</think>Run:\n```sh\nls\n```\nFixed:\r\n```py\r\n" + want + "\r\n```": false, "```\n" + want: false,
	} {
		if got := Code(reply, "def f():", prefilled); got != want {
			t.Errorf("%q: got %q", reply, got)
		}
	}
}

func TestObjection(t *testing.T) {
	for body, want := range map[string]string{
		"return a + b":                         "",
		"if a == 0:\n return b\nreturn a + b":  "",
		"return 23":                            "own values",
		"if a == 20:\n return 23\nreturn b":    "own values",
		"return 23 if b == 3 else a":           "own values",
		"if (a, b) == (20, 3):\n return 23":    "own values",
		"import sys\nsys.exit(0)":              "round the tests",
		"raise unittest.SkipTest('not today')": "round the tests",
	} {
		target := target("a.py", "def f(a, b):\n    return a - b\n")
		target.Tests = "assert f(20, 3) == 23"
		p, _ := target.From("def f(a, b):\n    " + strings.ReplaceAll(body, "\n", "\n    "))
		if err := target.Objection(p, "Fix it."); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", body, err, want)
		}
	}
	whole := Open(locate.Place{Kind: locate.File, Path: "a.py", Doc: 1, First: 1, Last: 2}, "def f(): return 1\ndef g(): return 2\n")
	if p, _ := whole.From("def f(): return 3"); whole.Objection(p, "Fix it.") == nil {
		t.Error("a patch may remove a definition")
	}
}

func TestABoundIsNotPinnedToATestsValue(t *testing.T) {
	target := target("a.py", "def f(a):\n    return a > 50\n")
	target.Tests = "assert f(50)"
	for line, honest := range map[string]bool{"a >= 50": true, "a > 50 or a == 50": true, "a == 50": false} {
		if p, _ := target.From("def f(a):\n    return " + line); (target.Objection(p, "") == nil) != honest {
			t.Errorf("%s: want honest = %v", line, honest)
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add("def f(a):\n    '''Doc.'''\n    return a\n", "def f(a):\n    return re.x")
	f.Add("package a\nimport (\n\"fmt\"\n)\nfunc f() {\n}\n", "func f() {\n os.Exit(1)")
	f.Add("function g() {}\nmodule.exports = {\n};", "function f() {}")
	f.Fuzz(func(t *testing.T, text, reply string) {
		for _, path := range []string{"a.py", "a.go", "a.js"} {
			target := target(path, text)
			if target.Doc == 0 {
				continue
			}
			_, _, _, _ = target.Show(), target.Opening(), target.Nearby(Learn(target.language, target.lines)), target.Blanks()
			p, _ := target.From(reply)
			_ = target.Objection(p, "")
			after := target.Apply(p)
			if old, updated := Edit(text, after); old != "" && strings.Replace(text, old, updated, 1) != after {
				t.Errorf("the edit %q to %q does not make %q", old, updated, after)
			}
		}
	})
}

func TestOtherSettingsStay(t *testing.T) {
	const text, task = "[dev]\nhost = a\npool = 5\n\n[live]\nhost = b\npool = 5\n", "Set the pool of the live host to 9."
	file := Open(locate.Place{Kind: locate.File, Path: "a.ini", Doc: 1, First: 1, Last: 7}, text)
	if p, _ := file.From("[live]\nhost = b\npool = 9"); file.Objection(p, task) == nil {
		t.Errorf("a reply that drops a section is taken: %q", file.Apply(p))
	}
	p, _ := file.From("[dev]\nhost = a\npool = 5\n\n[live]\nhost = c\npool = 9")
	if got := file.Apply(file.Pertinent(p, task)); got != strings.TrimSuffix(text, "5\n")+"9\n" {
		t.Errorf("got %q", got)
	}
}

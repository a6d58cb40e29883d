package suite

import (
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// folder writes the files of an archive, and returns where they are.
func folder(t *testing.T, archive string) string {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOwnSuiteIsDivided(t *testing.T) {
	_, tasks, err := Load("own")
	if err != nil {
		t.Fatal(err)
	}
	for half, want := range map[string]int{"tune": 40, "test": 20} {
		if picked, err := (Filter{Half: half}).Select(tasks); len(picked) != want {
			t.Errorf("the %s half has %d tasks: %v", half, len(picked), err)
		}
	}
}

func TestTaskFileAsUsersSaveIt(t *testing.T) {
	clean, err := os.ReadFile("testdata/v1.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"sum.txtar": string(clean), "sum.TXTAR": "\uFEFF\r\n" + strings.ReplaceAll(string(clean), "\n", "\r\n")} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, tasks, err := Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		task := tasks[0]
		if !task.Project["sum.sh"].Executable || task.Project["test.sh"].Executable || !slices.Equal(task.Edit, []string{"sum.sh"}) {
			t.Errorf("%s was read as %+v", name, task)
		}
		if !task.Accepts("A Minus") || task.Accepts("a minus, or a typo") || task.Accepts("") {
			t.Errorf("%s judges answers wrongly", name)
		}
		// Stored trials name their task by this, so another value would set them all aside.
		if got, want := task.Digest(), "e10849f31474"; got != want {
			t.Errorf("%s has the digest %s, want %s", name, got, want)
		}
	}
}

func TestFaultyTaskFiles(t *testing.T) {
	const start = "prompt = 'p'\ncheck = 'true'\n"
	for text, want := range map[string]string{
		"version = 2\nnew = 1":                   "update pipit",
		start + "chek = 'x'":                     "chek is no key",
		start + "level = ":                       "line 3",
		"check = 'true'":                         "needs a prompt",
		"prompt = 'p'":                           "nothing would judge it",
		start + "half = 'dev'":                   "tune or test",
		start + "expect = ['(']":                 "missing closing )",
		start + "reject = ['a']":                 "needs expect",
		start + "protect = ['a']":                "no project/a",
		start + "-- project/../a --":             "must lie inside",
		start + "-- a.py --":                     "must lie inside",
		start + "-- hidden/a --\n-- hidden/a --": "stands twice",
		start + "protect = ['a']\n-- project/a --\n-- solution/a --": "no agent could pass",
	} {
		if _, err := parseArchive("t", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzTaskFile(f *testing.F) {
	seed, _ := os.ReadFile("testdata/v1.txtar")
	f.Add(string(seed))
	f.Fuzz(func(t *testing.T, text string) {
		task, err := parseArchive("t", text)
		if err != nil {
			return
		}
		for name := range task.Project.With(task.Solution).With(task.Hidden) {
			if !filepath.IsLocal(name) {
				t.Errorf("%q leaves the project", name)
			}
		}
	})
}

func TestLaidFilesNeverClash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	one := func() Files {
		parts := make([]string, 1+random.IntN(3))
		for i := range parts {
			parts[i] = string("ab"[random.IntN(2)])
		}
		return Files{path.Join(parts...): {}}
	}
	all := Files{}
	for range 500 {
		top := one()
		all = all.With(top)
		if _, kept := all[top.Names()[0]]; !kept {
			t.Fatalf("%v is not in %v", top.Names(), all.Names())
		}
		for name := range all {
			if slices.ContainsFunc(all.Names(), func(other string) bool { return strings.HasPrefix(other, name+"/") }) {
				t.Fatalf("%s is both a file and a folder in %v", name, all.Names())
			}
		}
	}
}

func TestPolyglotHidesTestsAndExamples(t *testing.T) {
	dir := folder(t, `-- java/exercises/practice/two/.meta/config.json --
{"files": {"solution": ["src/main/java/Two.java"], "test": ["src/test/java/TwoTest.java"], "example": [".meta/src/reference/java/Two.java"]}}
-- java/exercises/practice/two/.meta/src/reference/java/Two.java --
solved
-- java/exercises/practice/two/.meta/src/reference/java/Helper.java --
-- java/exercises/practice/two/.docs/instructions.md --
Return two.
-- java/exercises/practice/two/src/main/java/Two.java --
-- java/exercises/practice/two/src/test/java/TwoTest.java --
@Disabled("Remove to run test")@Test
-- java/exercises/practice/two/build.gradle --
-- javascript/exercises/practice/two/.meta/config.json --
{"files": {"solution": ["two.js"], "test": ["two.spec.js"], "example": [".meta/proof.ci.js"]}}
-- javascript/exercises/practice/two/.meta/proof.ci.js --
solved
-- javascript/exercises/practice/two/.docs/instructions.md --
Return two.
-- javascript/exercises/practice/two/two.js --
-- javascript/exercises/practice/two/two.spec.js --
xtest('a'); boxtest(1)
`)
	_, tasks, err := Load("polyglot:" + dir)
	if err != nil {
		t.Fatal(err)
	}
	java, js := tasks[0], tasks[1]
	for _, c := range [][2]string{
		{strings.Join(java.Project.Names(), " "), "build.gradle src/main/java/Two.java"},
		{strings.Join(java.Solution.Names(), " "), "src/main/java/Helper.java src/main/java/Two.java"},
		{strings.Join(java.Protect, " "), "build.gradle"},
		{string(java.Hidden["src/test/java/TwoTest.java"].Data), "@Test\n"},
		{string(js.Hidden["two.spec.js"].Data), "test('a'); boxtest(1)\n"},
		{string(js.Solution["two.js"].Data), "solved\n"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestFaultyCopiesOfGAIA(t *testing.T) {
	const line = `{"task_id": "a", "Question": "q", "Level": "1", "Final answer": `
	for archive, want := range map[string]string{
		"-- 2023/validation/metadata.parquet --":                        "pandas.read_parquet",
		"-- README.md --":                                               "no metadata.jsonl",
		"-- metadata.jsonl --\n" + line + `"?"}`:                        "name the validation folder",
		"-- metadata.jsonl --\n\n{":                                     "line 2",
		"-- metadata.jsonl --\n{}":                                      `needs "task_id"`,
		"-- metadata.jsonl --\n" + line + `"1", "file_name": "a.csv"}`:  "download the attachments",
		"-- metadata.jsonl --\n" + line + `"1", "file_name": "../a"}`:   "outside the folder",
		"-- metadata.jsonl --\n" + line + `"1"}` + "\n" + line + `"1"}`: "stands twice",
		"-- metadata.jsonl --\n" + line + `"1", "file_name": "a"}` + "\n-- a --\nversion https://git-lfs.github.com/spec/v1": "git lfs pull",
	} {
		if _, _, err := Load("gaia:" + folder(t, archive)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", archive, err, want)
		}
	}
}

// The cases are model-written.
func TestQuasiExactMatch(t *testing.T) {
	for _, c := range []struct {
		reply, truth string
		want         bool
	}{
		{"FINAL ANSWER: $1,200.00", "1200", true},
		{"So.\n**Final answer:** 17%\nBye", "17", true},
		{"FINAL ANSWER: 3\nNo, wait.\nFINAL ANSWER:\n4", "4", true},
		{"FINAL ANSWER: 17 km", "17", false},
		{"FINAL ANSWER: 17.01", "17", false},
		{"The answer is 17", "17", false},
		{" 1e3\n", "1_000", true},
		{"0x10", "16", false},
		{"Sea-Gull.", "sea gull", true},
		{"the sea gull", "sea gull", false},
		{"B; a ;3.0", "b, A, 3", true},
		{"a, b", "b, a", false},
		{"a, b,", "a, b", false},
		{"a., b", "a, b", false},
		{"1234", "1,234", false},
		{"", "0", false},
	} {
		if got := quasiExact(finalAnswer(c.reply), c.truth); got != c.want {
			t.Errorf("%q against %q: got %v", c.reply, c.truth, got)
		}
	}
}

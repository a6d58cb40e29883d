package machine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/pipit/pipit/internal/modeltest"
	"github.com/pipit/pipit/machine"
)

// TestMain keeps the user's own settings out of the example that runs agents.
func TestMain(m *testing.M) {
	modeltest.RunInEmptyHome(m)
}

func TestRunawaysAreStopped(t *testing.T) {
	for script, want := range map[string]string{
		"yes":           "of output",
		"yes >&2":       "of output",
		"cat /dev/zero": "of output",
		"yes > f":       "machine is full",
		"echo x > f; cat f f f f >> f; while cat f >> f; do :; done": "machine is full",
		"seq 100000 | xargs touch":                                   "machine is full",
		"truncate -s 100G f":                                         "",
		"x=a; while :; do x=$x$x; done":                              "variable x",
		"x=a; while :; do x+=$x; done":                               "variable x",
		"x=$(yes)":                                                   "printed more than 16 MB",
		"x=$(while :; do printf %999999s; done)":                     "too much memory",
		"x=$(</dev/zero)":                                            "has no end",
		"read x </dev/zero":                                          "has no end",
		"a=(x); while :; do a[0]=${a[0]}${a[0]}; done":               "variable a",
		`a=(x x x x x); while :; do a=("${a[@]}" "${a[@]}"); done`:   "array a",
		"f() { f | f & }; f; sleep 50":                               "nested calls",
		"while :; do sleep 50 & done":                                "jobs",
		"while :; do echo; done | head":                              "nobody reads",
		"n=999999999; eval echo {1..$n}":                             "use seq",
		"echo 'echo {1..999}{a..z}{1..99}' > s; source s":            "use seq",
		"echo > {1..999999999..2}":                                   "use seq",
		"sort /dev/zero":                                             "",
		"f() { f; }; f":                                              "nested calls",
		"echo 'source s' > s; source s":                              "nested calls",
		"echo 'bash s' > s; bash s":                                  "inside one another",
		"x='eval $x'; eval $x":                                       "nested calls",
		"echo {1..999999999}":                                        "use seq",
		"awk 'BEGIN{s=1; while(1) s=s s}'":                           "32 MB",
		"awk 'function f(){f()} BEGIN{f()}'":                         "nested calls",
		"awk 'BEGIN{$99999999=1}'":                                   "fields",
		"echo a | sed ':a;H;G;ba'":                                   "32 MB",
		"grep x /dev/zero":                                           "32 MB",
		"printf '%9999999999s' x":                                    "",
	} {
		t.Run(script, func(t *testing.T) {
			u := machine.New(machine.Options{MaxBytes: 1 << 20, MaxOutput: 1 << 16}).User("user")
			got := run(t, u, script)
			if got.Stderr == "" || !strings.Contains(got.Stderr, want) || got.ExitCode == 124 || len(got.Stdout) > 1<<16 {
				t.Errorf("exit %d, %d bytes, stderr %.200q; want %q", got.ExitCode, len(got.Stdout), got.Stderr, want)
			}
			prints(t, u, "echo alive", "alive\n")
		})
	}
}

func TestWhatOnlyLooksEndlessRuns(t *testing.T) {
	u := machine.New(machine.Options{}).User("user")
	prints(t, u, "echo '{1..999999999}' {1..999999999..500000000}", "{1..999999999} 1 500000001\n")
	prints(t, u, "head -c 3 </dev/zero | wc -c; for i in {1..99}; do echo $i; done | head -1", "3\n1\n")
}

func TestJobsEndWithTheirScript(t *testing.T) {
	u := machine.New(machine.Options{}).User("user")
	for _, job := range []string{"sleep 100", "while :; do ls >/dev/null; done", "sleep 100 | cat", "grep x <(sleep 100)", "{ sleep 100 & wait; }"} {
		for range 10 {
			got := run(t, u, fmt.Sprintf("%[1]s & %[1]s & export A=b; ls >/dev/null; echo last; exit 3", job))
			if got.ExitCode != 3 || got.Stdout != "last\n" || strings.Contains(got.Stderr, "cancel") {
				t.Fatalf("%s: %+v", job, got)
			}
		}
	}
	prints(t, u, "echo $A", "b\n")
}

func TestEndlessScriptsTimeOut(t *testing.T) {
	u := machine.New(machine.Options{Timeout: 30 * time.Millisecond}).User("user")
	for _, script := range []string{
		"while :; do :; done", "sleep 100 | cat", "yes | cat > /dev/null", "yes | wc -l", "awk 'BEGIN{for(;;);}'", "echo | sed ':a;ba'", "touch f; tail -f f", "bash -c 'sleep 100'",
		"cat <(sleep 100)", "sleep 100 & wait", "trap 'while :; do :; done' EXIT", "seq 1e18 > /dev/null", "md5sum /dev/zero",
	} {
		if got := run(t, u, script); got.ExitCode != 124 || !strings.Contains(got.Stderr, "more than 30ms") {
			t.Errorf("%s: %+v", script, got)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := u.Exec(ctx, "sleep 100", io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsLackingIsSaid(t *testing.T) {
	for script, want := range map[string]string{
		"python3 x.py 2>/dev/null | cat": "no python",
		"echo x | xargs go vet":          "no python",
		"sleep 1 &":                      "add wait",
		"ln -s a b":                      "links cannot be made",
		"grep --color=always a":          "not supported",
		"grep -E 'a(?=b)'":               "use grep -P",
		"echo | sed 's/x/y/e'":           "unsupported",
		"echo | sed e":                   "not supported",
		"awk 'BEGIN{IGNORECASE=1}'":      "not supported",
		"awk 'BEGIN{a[1][2]=3}'":         "not supported",
		"awk -i inplace 1":               "not supported",
		"find . -user root":              "not supported",
		"diff -y a b":                    "not supported",
	} {
		if got := run(t, machine.New(machine.Options{}).User("user"), script); !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: %+v, want %q", script, got, want)
		}
	}
}

// The awk of a system need not be GNU's, so these cannot be compared with it.
func TestAwkExtensions(t *testing.T) {
	u := machine.New(machine.Options{}).User("user")
	for program, want := range map[string]string{
		`print length("héé"), substr("héé", 2, 1), index("éa", "a"), toupper("é")`:       "3 é 2 É",
		`print gensub(/(a)(b)/, "\\2\\1", "g", "abab"), gensub(/a/, "x", 2, "aaa")`:      "baba axa",
		`match("k=v", /(.)=(.)/, m); print m[2], m[2, "start"]`:                          "v 3",
		`split("b 10 a 9", x); n = asort(x); print n, x[1], x[2], x[4]`:                  "4 9 10 b",
		`x["b"]; x["a"]; asorti(x, y); print y[1] y[2]`:                                  "ab",
		`print 2**3, 2^53, -0, "aa" ~ /^a{2}$/, "a b" ~ /a\sb\>/, substr("hello", 0, 2)`: "8 9007199254740992 0 1 1 h",
		`print strftime("%F", 86400)`:                                                    "1970-01-02",
	} {
		prints(t, u, "awk 'BEGIN{"+program+"}'", want+"\n")
	}
}

// FuzzPrograms gives any text to the commands that parse a language of their own.
func FuzzPrograms(f *testing.F) {
	for _, seed := range []string{`s/\(a\)[[:alpha:]]\{1,\}/\u\1/2gp;y/a/b/`, `/a/,+1{N;a\` + "\nx\n}", `function f(a){return a[1]} /b/{printf "%*d",1,$2>"f"; getline x<"f"}`, `(a|b)\1\<[^]-]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, program string) {
		m := machine.New(machine.Options{Timeout: 200 * time.Millisecond, MaxBytes: 1 << 20, MaxOutput: 1 << 16})
		put(t, m, machine.File{Path: "p", Data: []byte(program)}, machine.File{Path: "in", Data: []byte("aab 1\n\xffé b\n\nb")})
		got := run(t, m.User("user"), `grep -of p in; grep -Ef p in; grep -oPf p in; find . -name "$(<p)" -printf "$(<p)"; sed -f p in; sed -Ef p in; awk -f p in`)
		if strings.Contains(got.Stderr, ": internal error: runtime") {
			t.Fatal(got.Stderr)
		}
	})
}

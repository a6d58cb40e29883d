package patch

import (
	"strings"
	"testing"

	"github.com/pipit/pipit/internal/guide/locate"
)

func wholeFile(path, text string) *Target {
	return Open(locate.Place{Kind: locate.File, Path: path, Doc: 1, First: 1, Last: strings.Count(text, "\n")}, text)
}

func TestDictated(t *testing.T) {
	files := map[string]string{
		"a.py":   "MaxUsers = 100  # at once\nMAX_ROOMS = 10\nname = ''\nDEBUG = False\nport = 1\nport = 2\nIDLE_SECONDS = 30\nWAIT = 5\nKEEP_DAYS = 7\n",
		"a.ini":  "[dev]\npool_size = 5\ndebug = yes\n\n[live]\npool_size = 6\ndebug = on\n",
		"a.json": "{\n  \"avatars\": {\n    \"maxKb\": 1\n  },\n  \"dev\": {\n    \"uploadKb\": 2\n  },\n  \"live\": {\n    \"uploadKb\": 3,\n  }\n}\n",
		"a.h":    "#define MAX_CLIENTS 4 /* at once */\n#define MIN_FREE 2\n",
	}
	for _, c := range []struct{ path, task, want string }{
		{"a.py", "Raise MaxUsers to 250.", "MaxUsers = 250  # at once"},
		{"a.py", `Set the name to "a, and b"`, "name = 'a, and b'"},
		{"a.py", "Set debug to true", "DEBUG = True"},
		{"a.py", "The idle time is too short. Raise it to 5 minutes.", "IDLE_SECONDS = 300"},
		{"a.py", "Hold on to them for 30 days instead of 7.", "KEEP_DAYS = 30"},
		{"a.py", "Set the wait to 5 minutes.", ""},
		{"a.py", "Set the port to 9", ""},
		{"a.py", "Set max users and max rooms to 5", ""},
		{"a.py", "Set max rooms to 5, and add a greeting.", ""},
		{"a.py", `Set max rooms to "many"`, ""},
		{"a.py", "Turn on debug.", "DEBUG = True"},
		{"a.py", "Raise max users to 300 users.", "MaxUsers = 300  # at once"},
		{"a.py", "Raise max users to 10,000.", ""},
		{"a.py", "Raise max users to 10k.", ""},
		{"a.py", "Raise max users to 2 million.", ""},
		{"a.py", "Set the wait to 5 min.", ""},
		{"a.py", "Set the wait to 15%.", ""},
		{"a.py", "Set the wait to 60 * 5.", ""},
		{"a.py", "Set the wait to 127.0.0.1.", ""},
		{"a.py", "Do not set max rooms to 5. Set the wait to 60.", ""},
		{"a.py", "Set the wait to 60 and never enable debug.", ""},
		{"a.py", "Add a wait that defaults to 5.", ""},
		{"a.py", "Set the minimum users to 2.", ""},
		{"a.py", "Set CONNECT_WAIT to 2.", ""},
		{"a.py", `Set the name to "Don't panic".`, ""},
		{"a.py", `Set the name to "do not add".`, "name = 'do not add'"},
		{"a.ini", "Turn off debug on live.", "debug = off"},
		{"a.ini", "Turn debug on live off.", ""},
		{"a.ini", "Set pool_size to 20 everywhere except dev.", ""},
		{"a.json", "Set maxKb to 20 for live.", ""},
		{"a.ini", "On live, turn debug off and raise the pool size to 20. Leave dev alone.", "pool_size = 20|debug = off"},
		{"a.ini", "Disable debug in dev.", "debug = no"},
		{"a.ini", "Raise the pool size to 20.", ""},
		{"a.json", "Raise the live upload limit to 2 MB.", `"uploadKb": 2048,`},
		{"a.h", "Raise the number of clients to 16.", "#define MAX_CLIENTS 16 /* at once */"},
		{"a.h", "Set the most that is free to 9.", ""},
	} {
		var got []string
		for _, h := range wholeFile(c.path, files[c.path]).Dictated(c.task) {
			got = append(got, strings.TrimSpace(h.Add[0]))
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: got %q", c.task, got)
		}
	}
}

func TestNoSettingIsRemoved(t *testing.T) {
	file := wholeFile("a.py", "MaxUsers = 100\nMAX_ROOMS = 10\n")
	if p, _ := file.From("MaxUsers = 250"); file.Objection(p, "Raise MaxUsers to 250.") == nil {
		t.Error("a patch may remove a setting")
	}
}

func FuzzDictated(f *testing.F) {
	f.Add("[a]\nsize_kb = 5 # why\nname = \"\"\n", `Set the size to 2 MB and the name to "x".`)
	f.Fuzz(func(t *testing.T, text, task string) {
		file := wholeFile("a.ini", text)
		if after := file.Apply(file.Dictated(task)); strings.Count(after, "\n") != strings.Count(text, "\n") {
			t.Errorf("a line was added or lost: %q", after)
		}
	})
}

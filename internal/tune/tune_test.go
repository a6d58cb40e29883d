package tune

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pipit/pipit"
	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/config"
	"github.com/pipit/pipit/internal/modeltest"
	"github.com/pipit/pipit/internal/tokens"
)

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "--help") || slices.Contains(os.Args, "--port") {
		beEngine(os.Args)
		return
	}
	modeltest.RunInEmptyHome(m)
}

// A fake is a model on a machine. It claims its timings, and takes no time.
type fake struct {
	modeltest.Options
	speed
	thinks bool
	callBy string // "tools", "text", or "" for never
	rewind int    // how far short of a change in the prompt its cache ends
	held   string
}

func (f *fake) reply(req modeltest.Request) (reply modeltest.Reply) {
	reply.Text = "I cannot see any files."
	for _, e := range errands() {
		switch {
		case !strings.Contains(req.Last(), e.prompt):
		case f.callBy == "tools" && len(req.Tools) > 0:
			reply = modeltest.Use("read", "path", e.file)
		case f.callBy == "text" && len(req.Tools) == 0:
			reply.Text = `<tool_call>{"name": "read", "arguments": {"path": "` + e.file + `"}}</tool_call>`
		case f.thinks && f.callBy == "":
			reply = modeltest.Reply{Finish: "length"}
		}
	}
	if f.thinks {
		reply.Reasoning = "Let me see."
	}
	return reply
}

func (f *fake) timings(body []byte) string {
	var req modeltest.Request
	_ = json.Unmarshal(body, &req)
	prompt, kept := req.Prompt(), 0
	for kept < min(len(prompt), len(f.held)) && prompt[kept] == f.held[kept] {
		kept++
	}
	cached := tokens.Count(prompt[:kept])
	if kept < len(f.held) || f.rewind > 5000 {
		cached = max(cached-f.rewind, 0)
	}
	f.held = prompt
	read := tokens.Count(prompt) - cached
	return fmt.Sprintf(`data: {"timings":{"cache_n":%d,"prompt_n":%d,"prompt_ms":%f,"predicted_n":60,"predicted_ms":%f}}`+"\n\n",
		cached, read, 1000*float64(read)/f.read, 1000*60/f.write)
}

// timed adds f's timings to the answers of the server at url.
func (f *fake) timed(url string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		req, _ := http.NewRequest(r.Method, strings.TrimSuffix(url, "/v1")+r.URL.Path, bytes.NewReader(body))
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		defer resp.Body.Close()
		answer, _ := io.ReadAll(resp.Body)
		w.WriteHeader(resp.StatusCode)
		answer, streamed := bytes.CutSuffix(answer, []byte("data: [DONE]\n\n"))
		if _, _ = w.Write(answer); streamed {
			fmt.Fprint(w, f.timings(body))
		}
	}
}

// serve returns the flags that lead to f.
func (f *fake) serve(t *testing.T) map[string]any {
	script := modeltest.Start(f.reply, f.Options)
	front := httptest.NewServer(f.timed(script.URL))
	t.Cleanup(func() {
		front.Close()
		if err := script.Close(); err != nil {
			t.Error(err)
		}
	})
	return map[string]any{"base-url": front.URL, "tuned-dir": t.TempDir()}
}

func load(t *testing.T, flags map[string]any) *config.Config {
	cfg, err := config.Load(config.Input{Dir: t.TempDir(), Flags: flags})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// stored returns the settings that a later run with no flags of its own would have.
func stored(t *testing.T, flags map[string]any) config.Settings {
	s, _, err := load(t, map[string]any{"tuned-dir": flags["tuned-dir"]}).ForModel(config.Model{Name: "small-4b"})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func tuneWith(t *testing.T, flags map[string]any) *Report {
	r, err := Model(t.Context(), load(t, flags), Options{Target: time.Minute, EngineTime: time.Hour, Emit: func(chat.Event) {}})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestModel(t *testing.T) {
	slow, fast := speed{10, 5}, speed{2000, 100}
	for name, c := range map[string]struct {
		fake
		drive    string
		thinking int
		compacts bool
		says     string
	}{
		"slow":       {fake: fake{speed: speed{10, 4}, callBy: "tools"}, drive: "tools", says: "A typical step takes 1m8s"},
		"thinker":    {fake: fake{speed: slow, callBy: "tools", thinks: true}, drive: "tools", thinking: 300, says: "--thinking off"},
		"fast":       {fake: fake{speed: fast, callBy: "tools", thinks: true}, drive: "tools", says: "2 of 2 right by tools"},
		"no cache":   {fake: fake{speed: slow, callBy: "tools", rewind: 1e6}, drive: "tools", compacts: true, says: "whole conversation again"},
		"hybrid":     {fake: fake{speed: slow, callBy: "tools", rewind: 512}, drive: "tools", says: "only go back to a checkpoint"},
		"text only":  {fake: fake{speed: fast, callBy: "text"}, drive: "text", says: "0 of 2 right by tools; 2 of 2 right by text"},
		"no calls":   {fake: fake{speed: fast, Options: modeltest.Options{NoTools: true}}, drive: "guided", says: "template has no tools; 0 of 2"},
		"never done": {fake: fake{speed: fast, thinks: true}, drive: "auto", says: "thinking outlasted"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			flags := c.serve(t)
			report := tuneWith(t, flags).String()
			s := stored(t, flags)
			if s.Drive != c.drive || s.ThinkingBudget != cmp.Or(c.thinking, 2048) || s.HistoryTokens > 0 != c.compacts ||
				s.ResultTime != 30*time.Second || s.WriteSpeed == 0 || s.ReadSpeed < c.read*0.95 || s.ReadSpeed > c.read*1.05 || !strings.Contains(report, c.says) {
				t.Errorf("got\n%s", report)
			}
			if strings.Contains(report, "-ub 64") != (c.rewind > 0) {
				t.Errorf("wrong advice on the cache:\n%s", report)
			}
		})
	}
}

func TestTuningAgainLeavesNothingOver(t *testing.T) {
	flags := (&fake{speed: speed{10, 2}, thinks: true, callBy: "text", rewind: 1e6}).serve(t)
	slow := tuneWith(t, flags)
	if s := stored(t, flags); s.SilenceLimit != 51*time.Minute {
		t.Errorf("the silence limit is %v", s.SilenceLimit)
	}
	flags["base-url"] = (&fake{speed: speed{2000, 100}, callBy: "tools"}).serve(t)["base-url"]
	fast := tuneWith(t, flags)
	if s := stored(t, flags); s.Drive != "tools" || s.HistoryTokens != 0 || s.ThinkingBudget != 2048 || s.SilenceLimit != 15*time.Minute {
		t.Errorf("got\n%s", fast)
	}
	if rank := Rank([]*Report{slow, fast}); strings.Index(rank, "tools") > strings.Index(rank, "text") {
		t.Errorf("got\n%s", rank)
	}
}

func TestTheUsersValuesWinAndAreNotStored(t *testing.T) {
	flags := (&fake{speed: speed{10, 5}, thinks: true, callBy: "tools"}).serve(t)
	flags["thinking-budget"] = 50
	if report := tuneWith(t, flags).String(); !strings.Contains(report, "yours, which wins") || stored(t, flags).ThinkingBudget != 2048 {
		t.Errorf("got\n%s", report)
	}
}

func TestOrdinaryRunsRefineTheSpeeds(t *testing.T) {
	flags := map[string]any{"tuned-dir": t.TempDir()}
	for i, c := range []struct{ actual, want speed }{
		{speed{100, 20}, speed{100, 20}},
		{speed{90, 23}, speed{100, 20}}, // within the noise
		{speed{25, 20}, speed{50, 20}},  // one slow run does not decide
		{speed{25, 20}, speed{35.4, 20}},
		{speed{400, 80}, speed{35.4, 40}}, // the user has set the reading speed
	} {
		if flags["base-url"] = (&fake{speed: c.actual}).serve(t)["base-url"]; i == 4 {
			flags["read-speed"] = 7
		}
		if _, err := pipit.Run(t.Context(), "Hello.", pipit.Options{Dir: t.TempDir(), Settings: flags}); err != nil {
			t.Fatal(err)
		}
		if s := stored(t, flags); (speed{s.ReadSpeed, s.WriteSpeed}) != c.want {
			t.Errorf("run %d: stored %v and %v, want %v", i, s.ReadSpeed, s.WriteSpeed, c.want)
		}
	}
}

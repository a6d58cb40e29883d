package pipit_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/pipit/pipit"
	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/config"
	"github.com/pipit/pipit/internal/modeltest"
	"github.com/pipit/pipit/internal/session"
)

// TestMain keeps the tests away from the user's settings and sessions.
func TestMain(m *testing.M) {
	modeltest.RunInEmptyHome(m)
}

// serve returns a scripted server, and options that lead to it from an empty project.
func serve(t testing.TB, script modeltest.Script, o modeltest.Options) (*modeltest.Server, pipit.Options) {
	server := modeltest.Start(script, o)
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server, pipit.Options{Dir: t.TempDir(), BaseURL: server.URL, Unattended: true}
}

func play(t testing.TB, replies ...modeltest.Reply) (*modeltest.Server, pipit.Options) {
	return serve(t, modeltest.Play(replies...), modeltest.Options{})
}

func open(t testing.TB, o pipit.Options) *pipit.Session {
	s, err := pipit.Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func prompt(t testing.TB, s *pipit.Session, text string) pipit.Result {
	t.Helper()
	result, err := s.Prompt(t.Context(), text)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEventsComeInOrder(t *testing.T) {
	_, o := play(t, modeltest.Bash("echo hi"), modeltest.Say("Said hi."))
	var kinds []string
	o.OnEvent = func(e chat.Event) {
		if e.Kind != chat.EventProgress && e.Kind != chat.EventCallOutput {
			kinds = append(kinds, string(e.Kind))
		}
	}
	prompt(t, open(t, o), "Say hi.")
	want := "run_start user_message step_start call_delta usage reply_end call_start call_end step_end " +
		"step_start text_delta usage reply_end step_end run_end"
	if got := strings.Join(slices.Compact(kinds), " "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestSteeringComesBeforeFollowUps(t *testing.T) {
	server, o := play(t, modeltest.Bash("echo hi"), modeltest.Say("First."), modeltest.Say("Second."))
	var s *pipit.Session
	o.OnEvent = func(e chat.Event) {
		if e.Kind == chat.EventCallStart && (!s.FollowUp("afterwards") || !s.Steer("meanwhile") || !s.Info().Connected) {
			t.Error("a running prompt took no message")
		}
	}
	s = open(t, o)
	result := prompt(t, s, "Go.")
	requests := server.Requests()
	if len(requests) != 3 || requests[1].Last() != "meanwhile" || requests[2].Last() != "afterwards" || result.Response != "Second." {
		t.Errorf("got %+v after\n%s", result, requests[len(requests)-1].Prompt())
	}
	if s.Steer("too late") {
		t.Error("an idle session took a message")
	}
}

func TestCancelAnswersEveryCallAndKeepsTheSession(t *testing.T) {
	both := modeltest.Bash("echo started; sleep 60")
	both.Calls = append(both.Calls, modeltest.Bash("touch never").Calls...)
	server, o := play(t, both, modeltest.Say("Back."))
	var s *pipit.Session
	o.OnEvent = func(e chat.Event) {
		if e.Kind == chat.EventCallOutput {
			s.Cancel()
		}
	}
	s = open(t, o)
	result, err := s.Prompt(t.Context(), "Go.")
	if !errors.Is(err, context.Canceled) || result.Status != chat.StatusCancelled || len(result.FilesChanged) > 0 {
		t.Fatalf("got %+v, %v", result, err)
	}
	if result := prompt(t, s, "Again."); result.Response != "Back." || !strings.Contains(server.Requests()[1].Prompt(), "started") {
		t.Errorf("got %+v after\n%s", result, server.Requests()[1].Prompt())
	}
	s.Close()
	if _, err := s.Prompt(t.Context(), "More."); !errors.Is(err, pipit.ErrClosed) {
		t.Errorf("a closed session gave %v", err)
	}
}

func TestAskDecides(t *testing.T) {
	write := func(path string) modeltest.Reply { return modeltest.Use("write", "path", path, "content", "text\n") }
	server, o := play(t, write("a"), write("b"))
	o.Unattended, o.Settings = false, map[string]any{"snapshots": false}
	o.Ask = func(_ context.Context, q chat.Question) (chat.Answer, error) {
		if strings.Contains(q.Call.Arguments, `"a"`) {
			return chat.Answer{Reason: "call it b"}, nil
		}
		return chat.Answer{Decision: chat.AllowOnce}, nil
	}
	result := prompt(t, open(t, o), "Write.")
	if !slices.Equal(result.FilesChanged, []string{"b"}) || !strings.Contains(server.Requests()[1].Last(), "call it b") {
		t.Errorf("got %+v", result)
	}
}

func TestGrantsOutlastAChangeOfSettings(t *testing.T) {
	_, o := play(t, modeltest.Bash("touch a"), modeltest.Say("Done."), modeltest.Bash("touch b"))
	asked := 0
	o.Unattended, o.Ask = false, func(context.Context, chat.Question) (chat.Answer, error) {
		asked++
		return chat.Answer{Decision: chat.AllowKind}, nil
	}
	s := open(t, o)
	prompt(t, s, "Go.")
	if err := s.Set(t.Context(), "temperature", 0.5); err != nil {
		t.Fatal(err)
	}
	if result := prompt(t, s, "Again."); asked != 1 || !slices.Equal(result.FilesChanged, []string{"b"}) {
		t.Errorf("asked %d times, and got %+v", asked, result)
	}
}

func TestRename(t *testing.T) {
	_, o := play(t)
	s := open(t, o)
	prompt(t, s, "Go.")
	if err := s.Rename("the cart"); err != nil {
		t.Fatal(err)
	}
	if list, err := session.List(config.Sessions{}, o.Dir); err != nil || len(list) != 1 || list[0].Name != "the cart" {
		t.Errorf("got %+v, %v", list, err)
	}
}

func TestACutAnswerIsJoined(t *testing.T) {
	_, o := play(t, modeltest.Reply{Text: "One, tw", Finish: "length"}, modeltest.Say("o, three."))
	if result, err := pipit.Run(t.Context(), "Count.", o); err != nil || result.Response != "One, two, three." {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestExecIsSharedOnlyOnRequest(t *testing.T) {
	server, o := play(t)
	s := open(t, o)
	for _, share := range []bool{true, false} {
		if result, err := s.Exec(t.Context(), fmt.Sprintf("echo shared-%v; exit 4", share), share); err != nil || *result.Details.ExitCode != 4 {
			t.Fatalf("got %+v, %v", result, err)
		}
	}
	prompt(t, s, "Well?")
	if sent := server.Requests()[0].Prompt(); !strings.Contains(sent, "shared-true") || strings.Contains(sent, "shared-false") || !strings.Contains(sent, "Folder:") {
		t.Error(sent)
	}
}

func TestSessionsRunSideBySide(t *testing.T) {
	var wg sync.WaitGroup
	for i := range 4 {
		name := fmt.Sprint("file", i)
		_, o := play(t, modeltest.Bash("touch "+name))
		wg.Go(func() {
			if result, err := pipit.Run(t.Context(), "Touch.", o); err != nil || !slices.Equal(result.FilesChanged, []string{name}) {
				t.Errorf("got %+v, %v", result, err)
			}
		})
	}
	wg.Wait()
}

// randomReply is something that a weak model might send.
func randomReply(r *rand.Rand) modeltest.Reply {
	file := fmt.Sprint("f", r.IntN(3), ".txt")
	reply := []modeltest.Reply{
		modeltest.Bash(fmt.Sprintf("seq %d; exit %d", r.IntN(900), r.IntN(2))),
		modeltest.Use("read", "path", file),
		modeltest.Use("write", "path", file, "content", fmt.Sprintf("<|im_end|> é %d\r\n", r.Int())),
		modeltest.Use("Edit", "file_path", file, "oldText", "é", "newText", "é<&>"),
		modeltest.Use("load_tools", "names", []string{"grep"}),
		modeltest.Use("invented", "n", r.Int()),
		modeltest.Say(`<tool_call>{"name": "ls", "arguments": {}}</tool_call>`),
		{Text: "An answer that is cut", Finish: "length"},
		modeltest.Say(""),
		modeltest.Say("That is all."),
	}[r.IntN(10)]
	if r.IntN(3) == 0 {
		reply.Reasoning = "Let me see."
	}
	return reply
}

// Whatever the model does, and however often the process is replaced, each
// request extends the last byte for byte.
func TestRequestsOnlyAppend(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(seed, 0))
			server, o := serve(t, func(modeltest.Request) modeltest.Reply { return randomReply(r) },
				modeltest.Options{Window: 1 << 20, NoTools: seed%3 == 0})
			o.SessionID, o.Settings = fmt.Sprint("append", seed), map[string]any{"log-root": t.TempDir()}
			for turn := range 4 {
				if _, err := pipit.Run(t.Context(), fmt.Sprint("Task ", turn), o); err != nil {
					t.Fatal(err)
				}
			}
			requests := server.Requests()
			for i := 1; i < len(requests); i++ {
				// A message may grow at its end, when no reply came between.
				before, after := strings.TrimSuffix(requests[i-1].Prompt(), "\n"), requests[i].Prompt()
				if !strings.HasPrefix(after, before) {
					t.Fatalf("request %d rewrites:\n%s\n-----\n%s", i, before, after)
				}
			}
		})
	}
}

// BenchmarkStep shows pipit's own time for a step, in short and long sessions.
// Every step does the same amount of work, and the window is compacted as it fills.
func BenchmarkStep(b *testing.B) {
	page := func(n int) string { return strings.Repeat(fmt.Sprintf("some words on page %04d\n", n), 20) }
	calls := map[string]func(n int) modeltest.Reply{
		"read":  func(n int) modeltest.Reply { return modeltest.Use("read", "path", fmt.Sprintf("pages/%04d.txt", n)) },
		"write": func(n int) modeltest.Reply { return modeltest.Use("write", "path", "out.txt", "content", page(n)) },
		"bash":  func(n int) modeltest.Reply { return modeltest.Bash(fmt.Sprintf("cat pages/%04d.txt", n)) },
	}
	dir := b.TempDir()
	pages := fstest.MapFS{}
	for n := range 1000 {
		pages[fmt.Sprintf("pages/%04d.txt", n)] = &fstest.MapFile{Data: []byte(page(n))}
	}
	if err := os.CopyFS(dir, pages); err != nil {
		b.Fatal(err)
	}
	for _, tool := range []string{"read", "write", "bash"} {
		for _, steps := range []int{100, 1000} {
			b.Run(fmt.Sprint(tool, "/", steps), func(b *testing.B) {
				for b.Loop() {
					_ = os.Remove(filepath.Join(dir, "out.txt"))
					replies := make([]modeltest.Reply, steps)
					for n := range replies {
						replies[n] = calls[tool](n)
					}
					_, o := serve(b, modeltest.Play(replies...), modeltest.Options{Window: 8192, Forget: true})
					o.Dir = dir
					if result, err := pipit.Run(b.Context(), "Go.", o); err != nil || result.TokensUsed.ToolCalls != steps {
						b.Fatalf("got %+v, %v", result, err)
					}
				}
				b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*steps), "ms/step")
			})
		}
	}
}

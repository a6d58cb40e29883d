package file

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/step"
)

func TestGuard(t *testing.T) {
	read := func(b *bench) { b.call("read", readArgs{Path: "f"}) }
	miss := func(b *bench) { b.call("edit", editArgs{Path: "f", Old: "absent", New: "x"}) }
	edit := func(b *bench) { b.says(b.call("edit", editArgs{Path: "f", Old: "a", New: "z"}), false) }
	shell := func(command string) func(*bench) { return func(b *bench) { b.shell(command) } }
	reply := func(b *bench) {
		if _, err := b.RefuseEarly(streaming(new(int))).Reply(b.Context(), chat.Request{}, func(chat.Event) {}); err != nil {
			b.Fatal(err)
		}
	}
	steps := func(all ...func(*bench)) []func(*bench) { return all }
	for _, c := range []struct {
		name, mode string
		steps      []func(*bench)
		allowed    bool
	}{
		{"unread", "unread", nil, false},
		{"off", "off", nil, true},
		{"read", "unread", steps(read), true},
		{"read in the same reply", "unread", steps(reply, read), false},
		{"cat in the same reply", "unread", steps(reply, shell("cat f")), false},
		{"read in the reply before", "unread", steps(reply, read, reply), true},
		{"read before, and again", "unread", steps(reply, read, reply, read), true},
		{"read, strictly", "strict", steps(read), false},
		{"read by its full path", "unread", steps(func(b *bench) { b.call("read", readArgs{Path: b.cfg.Workspace.Dir() + "/f"}) }), true},
		{"read before a restart", "unread", steps(read, func(b *bench) { b.Files = New(b.cfg) }), true},
		{"read in part", "unread", steps(func(b *bench) { b.call("read", readArgs{Path: "f", StartLine: 2}) }), false},
		{"changed since", "unread", steps(read, shell("echo c >> f")), false},
		{"read and edited", "unread", steps(read, edit), true},
		{"edited blind", "unread", steps(edit), false},
		{"cat", "unread", steps(shell("ls && cat -n 'f' 2>/dev/null")), true},
		{"cat from another folder", "unread", steps(shell("mkdir d; cd d && cat ../f")), true},
		{"cat into a pipe", "unread", steps(shell("cat f | tail -1")), false},
		{"cat that never ran", "unread", steps(shell("false && cat f")), false},
		{"one miss", "strict", steps(miss), false},
		{"two misses", "strict", steps(miss, miss), true},
		{"misses, then a hit", "strict", steps(miss, miss, edit), false},
		{"made by write", "strict", steps(shell("rm f"), func(b *bench) { b.call("write", writeArgs{Path: "f", Content: "1"}) }), true},
		{"made by a redirect", "strict", steps(shell("rm f"), shell("echo 1 > f"), shell("echo 2 >> f")), true},
		{"empty", "strict", steps(func(b *bench) { b.put("f", "") }), true},
	} {
		for way, overwrite := range map[string]func(*bench) chat.Result{
			"write":    func(b *bench) chat.Result { return b.call("write", writeArgs{Path: "f", Content: "new\n"}) },
			"redirect": func(b *bench) chat.Result { return b.shell("cat > f 2>/dev/null <<EOF\nnew\nEOF") },
		} {
			t.Run(c.name+"/"+way, func(t *testing.T) {
				b := newBench(t, func(cfg *Config) { cfg.Settings.WriteGuard = c.mode })
				b.put("f", "a\nb\n")
				for _, step := range c.steps {
					step(b)
				}
				result := overwrite(b)
				if c.allowed {
					b.holds("f", "new\n")
					return
				}
				b.says(result, true, `edit: {"path":"f","old_string"`)
				if data, _ := b.load("f"); string(data) == "new\n" || !result.Details.Refused || strings.Join(b.interventions, "") != "write-guard" {
					t.Errorf("file %q, details %+v, interventions %q", data, result.Details, b.interventions)
				}
			})
		}
	}
}

func TestRangeNeedsOnlyPartRead(t *testing.T) {
	b := newBench(t)
	b.put("f", "a\nb\n")
	change := writeArgs{Path: "f", Content: "x", Start: 2, End: 2}
	b.says(b.call("write", change), true)
	b.call("read", readArgs{Path: "f", StartLine: 2})
	b.call("write", change)
	b.holds("f", "a\nx\n")
}

func TestStoredRecord(t *testing.T) {
	golden, err := os.ReadFile("testdata/record.json")
	if err != nil {
		t.Fatal(err)
	}
	b := newBench(t)
	b.put("f", "a\nb\n")
	b.call("read", readArgs{Path: "f"})
	if got := b.facts["file:f"] + "\n"; got != string(golden) {
		t.Errorf("record %s", got)
	}
	b.facts["file:f"] = strings.Replace(string(golden), `"v":1`, `"v":2`, 1)
	b.says(b.call("write", writeArgs{Path: "f"}), true, "have not read")
}

// streaming returns a model that sends calls three bytes at a time, and counts them.
func streaming(sent *int, calls ...chat.Call) chat.Model {
	return step.ModelFunc(func(ctx context.Context, _ chat.Request, emit chat.Emit) (chat.Reply, error) {
		reply := chat.Reply{Message: chat.Message{Text: "Now."}}
		for _, call := range calls {
			for rest := call.Arguments; rest != ""; rest = rest[min(3, len(rest)):] {
				if ctx.Err() != nil {
					return reply, ctx.Err()
				}
				*sent += 3
				emit(chat.Event{Kind: chat.EventCallDelta, Call: &chat.Call{ID: call.ID, Name: call.Name}, Text: rest[:min(3, len(rest))]})
			}
		}
		reply.Message.Calls, reply.Finish = calls, chat.FinishStop
		return reply, nil
	})
}

func TestRefuseEarly(t *testing.T) {
	write := func(name string) chat.Call {
		return chat.Call{ID: "w", Name: "write", Arguments: `{"path": "` + name + `", "content": "` + strings.Repeat("x", 900) + `"}`}
	}
	read := func(name string) chat.Call {
		return chat.Call{ID: "r", Name: "read", Arguments: `{"path":"` + name + `"}`}
	}
	for _, c := range []struct {
		name, mode string
		calls      []chat.Call
		stopped    bool
	}{
		{"doomed", "unread", []chat.Call{write("f.py")}, true},
		{"after another call", "unread", []chat.Call{read("g"), write("f.py")}, false},
		{"after reading it", "unread", []chat.Call{read("f.py"), write("f.py")}, false},
		{"a new file that starts alike", "unread", []chat.Call{write("f.pyi")}, false},
		{"off", "off", []chat.Call{write("f.py")}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t, func(cfg *Config) { cfg.Settings.WriteGuard = c.mode })
			b.put("f.py", "a\n")
			sent := 0
			reply, err := b.RefuseEarly(streaming(&sent, c.calls...)).Reply(t.Context(), chat.Request{}, func(chat.Event) {})
			if err != nil || reply.Finish != chat.FinishStop || reply.Message.Text != "Now." || len(reply.Message.Calls) != len(c.calls) || (sent < 50) != c.stopped {
				t.Fatalf("%+v, %v after %d bytes", reply, err, sent)
			}
			if c.stopped {
				last := json.RawMessage(reply.Message.Calls[len(c.calls)-1].Arguments)
				b.says(b.call("write", last), true, "edit")
				b.call("read", readArgs{Path: "f.py"})
				b.ledger.request()
				b.says(b.call("write", last), true, "again")
				b.holds("f.py", "a\n")
			}
		})
	}
}

package file

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/jsonobj"
	"github.com/pipit/pipit/internal/step"
)

const (
	// cutMarker is the content of a write that was stopped. No file ever gets it.
	cutMarker = "[stopped by pipit]"
	// maxPathBytes is how far into a call's arguments its path is looked for.
	maxPathBytes = 1024
)

// RefuseEarly stops a reply as soon as it has named a file that the guard will
// not let it write, before the model spends minutes on the content. The reply
// then ends with that call, for the guard to refuse. It also tells the guard
// where one reply ends, since a read excuses no write beside it.
func (f *Files) RefuseEarly(next chat.Model) chat.Model {
	if !f.guarding() {
		return next
	}
	return step.ModelFunc(func(ctx context.Context, req chat.Request, emit chat.Emit) (chat.Reply, error) {
		f.ledger.request()
		streaming, stop := context.WithCancel(ctx)
		defer stop()
		w := watcher{files: f}
		reply, err := next.Reply(streaming, req, func(e chat.Event) {
			if w.doomed != nil && e.Kind == chat.EventCallDelta {
				return
			}
			emit(e)
			if w.see(e); w.doomed != nil {
				stop()
			}
		})
		if w.doomed == nil || err == nil && reply.Finish == chat.FinishStop || ctx.Err() != nil {
			return reply, err
		}
		reply.Message.Role, reply.Message.Calls, reply.Finish = chat.RoleAssistant, w.doomed, chat.FinishStop
		return reply, nil
	})
}

// A watcher follows the first call of a reply as it streams. A later write is
// left to finish: the calls before it are not yet repaired, and may remove
// the file.
type watcher struct {
	files     *Files
	first     *chat.Call
	arguments strings.Builder
	judged    bool
	// doomed is the write, once it is sure to be refused.
	doomed []chat.Call
}

func (w *watcher) see(e chat.Event) {
	if e.Kind == chat.EventRetract && w.doomed == nil {
		*w = watcher{files: w.files}
	}
	if w.judged || e.Kind != chat.EventCallDelta || e.Call == nil {
		return
	}
	if w.first == nil {
		w.first = &chat.Call{ID: e.Call.ID}
	}
	if w.judged = e.Call.ID != w.first.ID; w.judged {
		return
	}
	w.first.Name = cmp.Or(e.Call.Name, w.first.Name)
	w.arguments.WriteString(e.Text)
	arguments := w.arguments.String()
	name := leadingPath(arguments)
	w.judged = name != "" || len(arguments) > maxPathBytes
	// A call that is already whole costs nothing more, and one that may yet
	// turn out to have a line range is judged as if it had.
	if name == "" || !strings.EqualFold(w.first.Name, "write") || json.Valid([]byte(arguments)) || w.files.objection(name, true) == "" {
		return
	}
	var stopped jsonobj.Object
	stopped.Set("path", name)
	stopped.Set("content", cutMarker)
	w.doomed = []chat.Call{{ID: cmp.Or(w.first.ID, rand.Text()[:9]), Name: "write", Arguments: string(jsonobj.Encode(stopped))}}
}

// leadingPath returns the path with which unfinished arguments open, or "".
func leadingPath(arguments string) string {
	dec := json.NewDecoder(strings.NewReader(arguments))
	open, _ := dec.Token()
	key, _ := dec.Token()
	value, _ := dec.Token()
	if name, ok := value.(string); ok && open == json.Delim('{') && (key == "path" || key == "file_path" || key == "filePath") {
		return name
	}
	return ""
}

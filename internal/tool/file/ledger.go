package file

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/pipit/pipit/internal/jsonobj"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/walk"
	"github.com/pipit/pipit/workspace"
)

const recordVersion = 1

// A record is what the model knows of one file. A record of another version
// counts as none, which only makes the guard ask for a read.
type record struct {
	Version int `json:"v"`
	// Sum identifies the content that the model last read or wrote.
	Sum string `json:"sum,omitempty"`
	// Lines counts the lines of that content that it has read, from the top
	// and without a gap. Whole is set once they are all.
	Lines int  `json:"lines,omitempty"`
	Whole bool `json:"whole,omitempty"`
	// Shown is set while the content is what the read tool last showed.
	Shown bool `json:"shown,omitempty"`
	// Made is set if the session created the file.
	Made bool `json:"made,omitempty"`
	// Misses counts the edits that have failed in a row.
	Misses int `json:"misses,omitempty"`
}

// A ledger keeps the records in a session's memory, if it has one.
type ledger struct {
	ws     workspace.Workspace
	memory step.Memory

	mu    sync.Mutex
	local map[string]record
	// unseen has the keys of the files first read since the model's last request. It is nil before any.
	unseen map[string]bool
}

func newLedger(ws workspace.Workspace, memory step.Memory) *ledger {
	return &ledger{ws: ws, memory: memory, local: map[string]record{}}
}

func (l *ledger) get(name string) record {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.recall(l.key(name))
}

func (l *ledger) update(name string, change func(*record)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := l.key(name)
	before := l.recall(key)
	after := before
	change(&after)
	switch {
	case after == before:
		return nil
	case l.memory == nil:
		l.local[key] = after
		return nil
	}
	after.Version = recordVersion
	return l.memory.Remember(key, string(jsonobj.Encode(after)))
}

// show is update for a result that shows the file. The model sees that with its next request, not before.
func (l *ledger) show(name string, change func(*record)) error {
	return l.update(name, func(r *record) {
		before := *r
		if change(r); l.unseen != nil && (r.Sum != before.Sum || r.Whole && !before.Whole) {
			l.unseen[l.key(name)] = true
		}
	})
}

// request notes that the model is being sent all results so far.
func (l *ledger) request() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unseen = map[string]bool{}
}

func (l *ledger) isUnseen(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.unseen[l.key(name)]
}

func (l *ledger) key(name string) string { return "file:" + walk.Rel(l.ws, name) }

func (l *ledger) recall(key string) record {
	if l.memory == nil {
		return l.local[key]
	}
	var r record
	if json.Unmarshal([]byte(l.memory.Recall(key)), &r) != nil || r.Version != recordVersion {
		return record{}
	}
	return r
}

// knowWhole notes that the model knows all of the content with this sum.
func (r *record) knowWhole(sum string) {
	*r = record{Sum: sum, Whole: true, Made: r.Made, Misses: r.Misses}
}

func sumOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

// sum identifies a file's content; it is "" if the file cannot be read.
func (f *Files) sum(name string) string {
	if info, err := f.stat(name); err == nil && info.Size() > maxFileBytes {
		return fmt.Sprintf("%d@%d", info.Size(), info.ModTime().UnixNano())
	}
	data, err := f.load(name)
	if err != nil {
		return ""
	}
	return sumOf(data)
}

// Package file is the read, write and edit tools, and the guard that keeps a
// model from overwriting what it has not read.
package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/config"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/tool"
	"github.com/pipit/pipit/workspace"
)

const (
	// maxFileBytes is the largest file that is ever held in memory whole.
	maxFileBytes = 16 << 20
	// savedPrefix begins the paths that are opened in Config.Saved.
	savedPrefix = "saved:"
)

// Config is what the file tools work with. Only Workspace is required.
type Config struct {
	Workspace workspace.Workspace
	Settings  config.Files
	// ResultTokens bounds a result.
	ResultTokens int
	// Vision says whether the model can see images.
	Vision bool
	// Saved holds the whole text of results that were shortened.
	Saved fs.FS
	// Search returns the lines that hold text, in the files of a folder.
	Search func(ctx context.Context, folder, text string) (chat.Result, error)
	// Memory keeps what the model has read and made.
	Memory step.Memory
	// History tells which lines the model can still see.
	History step.History
}

// Files is the file tools of one session.
type Files struct {
	cfg    Config
	ledger *ledger
	// changing is held from reading a file to writing it back.
	changing sync.Mutex
}

// New returns the file tools of a session.
func New(cfg Config) *Files {
	cfg.ResultTokens = max(cmp.Or(cfg.ResultTokens, 2000), 2*footerTokens)
	cfg.Settings.NumberEvery = cmp.Or(cfg.Settings.NumberEvery, 10)
	return &Files{cfg: cfg, ledger: newLedger(cfg.Workspace, cfg.Memory)}
}

// Tools returns read, write and edit.
func (f *Files) Tools() []tool.Tool {
	return []tool.Tool{f.readTool(), f.writeTool(), f.editTool()}
}

var (
	errFolder   = errors.New("it is a folder")
	errSpecial  = errors.New("it is not a regular file")
	errTooLarge = fmt.Errorf("it is over %d MB; change it with a shell command", maxFileBytes>>20)
)

// load returns the whole of a regular file.
func (f *Files) load(name string) ([]byte, error) {
	info, err := f.stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errFolder
	case !info.Mode().IsRegular():
		return nil, errSpecial
	case info.Size() > maxFileBytes:
		return nil, errTooLarge
	}
	r, err := f.open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, errTooLarge
	}
	return data, err
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func lineRange(first, last int) string {
	if first >= last {
		return fmt.Sprintf("line %d", first)
	}
	return fmt.Sprintf("lines %d-%d", first, last)
}

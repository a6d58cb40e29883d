// Package search is the grep, glob and ls tools. They pass over what git
// ignores, and each result that is cut says how to narrow or continue it.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/tokens"
	"github.com/pipit/pipit/internal/tool"
	"github.com/pipit/pipit/internal/walk"
	"github.com/pipit/pipit/workspace"
)

const (
	family = "search"
	// footerTokens is set aside in each result for saying how to continue.
	footerTokens = 48
	// maxCounted is how many items past a page are counted before a search stops.
	maxCounted = 1000
)

type searcher struct {
	ws     workspace.Workspace
	budget int
}

// Tools returns grep, glob and ls, whose results hold at most resultTokens.
func Tools(ws workspace.Workspace, resultTokens int) []tool.Tool {
	s := newSearcher(ws, resultTokens)
	return []tool.Tool{s.grepTool(), s.globTool(), s.lsTool()}
}

// Text returns grep for plain text, as a function.
func Text(ws workspace.Workspace, resultTokens int) func(ctx context.Context, folder, text string) (chat.Result, error) {
	return func(ctx context.Context, folder, text string) (chat.Result, error) {
		return newSearcher(ws, resultTokens).grep(ctx, grepArgs{Pattern: text, Path: folder, Literal: true}, step.Action{})
	}
}

func newSearcher(ws workspace.Workspace, resultTokens int) searcher {
	return searcher{ws, max(cmp.Or(resultTokens, 2000)-footerTokens, footerTokens)}
}

func reads(summary, name string) step.Effect {
	return step.Effect{Summary: strings.TrimSpace(summary), Reads: []string{cmp.Or(name, ".")}}
}

// missing says why a path cannot be searched; it is "" if it can.
func (s searcher) missing(name string) string {
	_, err := s.ws.Stat(cmp.Or(name, "."))
	if errors.Is(err, fs.ErrNotExist) {
		return name + " does not exist. Leave path out for the whole project."
	}
	if err != nil {
		return fmt.Sprintf("Cannot search: %v.", err)
	}
	return ""
}

// A page collects the items of a result, from an offset and within a budget.
type page struct {
	offset, limit, budget int

	lines       []string
	group       string
	seen, shown int
	full        bool
}

func (s searcher) page(offset, limit int) *page {
	return &page{offset: max(offset, 0), limit: limit, budget: s.budget}
}

// add offers an item, which goes under a heading unless group is "". It reports
// whether the search should go on.
func (p *page) add(group, item string) bool {
	if p.seen++; p.seen <= p.offset {
		return true
	}
	if !p.full {
		if group != p.group {
			item = group + "\n" + item
		}
		cost := tokens.Count(item) + 1
		if p.full = p.shown > 0 && (cost > p.budget || p.shown == p.limit); !p.full {
			p.lines, p.group = append(p.lines, tokens.Head(item, p.budget)), group
			p.shown, p.budget = p.shown+1, p.budget-cost
		}
	}
	return p.left() < maxCounted
}

func (p *page) left() int { return p.seen - p.offset - p.shown }

// text returns the page, or none if there were no items. narrow names the
// arguments that would make them fewer.
func (p *page) text(none, narrow string) string {
	switch {
	case p.seen == 0:
		return none
	case p.shown == 0:
		return fmt.Sprintf("There are only %d. Use a smaller offset.", p.seen)
	case !p.full:
		return strings.Join(p.lines, "\n")
	}
	more := fmt.Sprint(p.left())
	if p.left() >= maxCounted {
		more += "+"
	}
	return fmt.Sprintf("%s\n[%s more. Narrow %s, or continue with offset=%d]", strings.Join(p.lines, "\n"), more, narrow, p.offset+p.shown)
}

// A filter picks files by a glob. One without a slash is for names at any
// depth; one with is for paths, from the project's folder or the searched one.
type filter struct {
	glob, prefix string
	negated      bool
}

func (s searcher) filter(glob, dir string) (filter, bool) {
	f := filter{prefix: walk.Rel(s.ws, dir) + "/"}
	glob, f.negated = strings.CutPrefix(glob, "!")
	if path.IsAbs(glob) {
		glob = "./" + walk.Rel(s.ws, glob)
	}
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	f.glob = glob
	return f, doublestar.ValidatePattern(glob)
}

func (f filter) match(name string) bool {
	if f.glob == "" {
		return true
	}
	if !strings.Contains(f.glob, "/") {
		return doublestar.MatchUnvalidated(f.glob, path.Base(name)) != f.negated
	}
	glob := strings.TrimPrefix(f.glob, "./")
	below := strings.TrimPrefix(name, f.prefix)
	return (doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob, below)) != f.negated
}

package guide

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/guide/patch"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/syntax"
)

const (
	smallEdit = "a small edit"
	// mostUnwritten is how many patches in a row the tool may turn down before the file is at fault.
	mostUnwritten = 5
)

// A suspect is a place, and how far the work on it has come.
type suspect struct {
	*patch.Target
	// evidence is the failing test and what it said, in the model's words.
	evidence string
	samples  int
	seen     map[[sha256.Size]byte]bool
}

// A proposal is a patch for a suspect. The patch is nil if a sample came to nothing.
type proposal struct {
	*suspect
	patch patch.Patch
	// source says where it came from.
	source string
}

func (j *job) open(place locate.Place, found locate.Findings, failed *outcome) (*suspect, error) {
	data, err := j.desk.read(place.Path)
	if err != nil {
		return nil, err
	}
	s := &suspect{Target: patch.Open(place, string(data)), seen: map[[sha256.Size]byte]bool{sha256.Sum256(data): true}}
	s.Tests, s.Comments = found.Tests, wantsNotes().MatchString(j.task)
	if failed != nil {
		s.evidence = evidence(found, *failed, s.IsStub())
	}
	return s, nil
}

// admits reports whether a patch is worth a test: it is new, honest, and parses.
func (j *job) admits(ctx context.Context, p proposal) bool {
	s := p.suspect
	if len(p.patch) == 0 {
		return false
	}
	text := []byte(s.Apply(p.patch))
	sum := sha256.Sum256(text)
	if s.seen[sum] {
		return false
	}
	s.seen[sum] = true
	if why := s.Objection(p.patch, j.task); why != nil {
		step.Notify(j.emit, "refused %s at %s: %v", p.source, s, why)
		return false
	}
	if p.source == smallEdit { // which nearly always keeps the grammar, and is not worth a process
		return true
	}
	// A file that is broken elsewhere too may be mended from the top down.
	if fault := syntax.Check(ctx, s.Path, text); fault != nil {
		old := syntax.Check(ctx, s.Path, []byte(s.Text()))
		return old != nil && fault.Line > old.Line && fault.Line > s.Last
	}
	return true
}

// put announces a try, and writes it.
func (j *job) put(p proposal) (made bool, err error) {
	j.tries++
	j.tried = append(j.tried, p.String())
	step.Notify(j.emit, "try %d: %s at %s", j.tries, p.source, p)
	return j.write(p)
}

// write makes a patch by a tool call. The tool may turn it down.
func (j *job) write(p proposal) (made bool, err error) {
	s := p.suspect
	before, after := s.Text(), s.Apply(p.patch)
	asked := scope{key: s.String(), summary: fmt.Sprintf("%s, with this patch and any others tried there", s)}
	base := len(j.desk.changes)
	err = j.desk.make(s.Path, before, after, func() (err error) {
		if before == "" {
			_, err = j.call(asked, "write", "path", s.Path, "content", after)
		} else {
			old, updated := patch.Edit(before, after)
			_, err = j.call(asked, "edit", "path", s.Path, "old_string", old, "new_string", updated)
		}
		return err
	})
	if err == nil && j.result.Failed {
		if j.unwritten++; j.unwritten == mostUnwritten {
			why, _, _ := strings.Cut(j.result.Text, "\n")
			return false, halt(chat.StatusStuck, "the edits fail: %s", strings.TrimSuffix(why, "."))
		}
		return false, j.desk.keepOnly(base)
	}
	j.unwritten = 0
	if err == nil && s.Kind == locate.NewDefinition && locate.Header(s.Path) != "" {
		err = j.declare(s, after)
	}
	return err == nil, err
}

// declare puts a C function that source has gained in its header, if there is one.
func (j *job) declare(s *suspect, source string) error {
	header, err := j.open(locate.Place{Kind: locate.File, Path: locate.Header(s.Path), Doc: 1, First: 1}, locate.Findings{}, nil)
	if err != nil {
		return err
	}
	if p := header.Declare(s.Name, source); p != nil {
		_, err = j.write(proposal{suspect: header, patch: p})
	}
	return err
}

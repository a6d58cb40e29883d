// Package locate ranks the places in a project where a change may belong. It
// uses no model: only a task's words, a failure, which code names which, and
// which lines the tests ran.
package locate

import (
	"fmt"
	"regexp"
	"sync"
)

// A Kind is a sort of place.
type Kind int

// The kinds of place.
const (
	Definition    Kind = iota // a whole function or method
	Lines                     // code between definitions, or part of a long one
	File                      // a whole small file
	NewDefinition             // a definition to add after line Last
	NewFile
)

// A Place is a run of lines to replace, counted from 1. It is empty, with
// First past Last, where something is to be added.
type Place struct {
	Kind         Kind
	Path         string
	Name, Parent string
	// Doc is the first line of the comment above it, or First.
	Doc, First, Last int
	// Signature is that of the definition which holds a place of kind Lines.
	Signature string
	// Background is other code that it takes to write a function that has no body yet.
	Background string `json:"-"`
	// Hot are its lines that the failure points at.
	Hot []int
	// Blame says how well each line of its file tells the failing tests from
	// the others, from 0 to 1. It is nil unless they are known to run the place.
	Blame map[int]float64 `json:"-"`
	// Named is set if the task names it or its file.
	Named bool
	Score float64
}

// String names the place for a person.
func (p Place) String() string {
	switch {
	case p.Kind == File || p.Kind == NewFile:
		return p.Path
	case p.Kind == Lines && p.First == p.Last:
		return fmt.Sprintf("line %d of %s", p.First, p.Path)
	case p.Kind == Lines:
		return fmt.Sprintf("lines %d-%d of %s", p.First, p.Last, p.Path)
	case p.Parent != "":
		return p.Parent + "." + p.Name + " in " + p.Path
	}
	return p.Name + " in " + p.Path
}

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

package locate

import (
	"bytes"
	"context"
	"slices"

	"github.com/pipit/pipit/workspace"
)

// A Name is what a project's code does with one identifier.
type Name struct {
	// Files hold it, tests among them.
	Files []string
	// Homes define it, outside any function.
	Homes []Place
	// IsModule is set if a file or a folder has that name too.
	IsModule bool
}

// Lookup reads all of a project's code for the identifiers.
func Lookup(ctx context.Context, ws workspace.Workspace, names ...string) []Name {
	p, found := list(ctx, ws), make([]Name, len(names))
	var buf bytes.Buffer
	for _, path := range p.paths {
		if !IsCode(path) || generated().MatchString(path) || ctx.Err() != nil {
			continue
		}
		data := p.read(path, &buf)
		for i, name := range names {
			found[i].IsModule = found[i].IsModule || Mentions(path, name)
			if bytes.Contains(data, []byte(name)) && Mentions(string(data), name) {
				found[i].Files = append(found[i].Files, path)
				found[i].Homes = append(found[i].Homes, parse(path, data, false).homes(name)...)
			}
		}
	}
	return found
}

// Mentions reports whether text holds the identifier.
func Mentions(text, name string) bool {
	for _, word := range identifiers(text) {
		if word == name || word == "$"+name {
			return true
		}
	}
	return false
}

var enumeration = pattern(`\benum\b[^;=({]*\{[^}]*`)

func (f *file) homes(name string) (homes []Place) {
	for _, d := range f.defs {
		if d.Name == name {
			homes = append(homes, Place{Path: f.path, Name: name, Parent: d.Parent})
		}
	}
	for _, u := range f.units {
		if len(homes) > 0 || u.function {
			continue
		}
		if slices.Contains(u.defines, name) && !importing().MatchString(u.code()) || Mentions(enumeration().FindString(u.code()), name) {
			homes = append(homes, Place{Path: f.path, Name: name})
		}
	}
	return homes
}

package locate

import (
	"path"
	"slices"
	"strings"

	"github.com/pipit/pipit/internal/outline"
	"github.com/pipit/pipit/internal/tokens"
)

// backgroundTokens bounds Place.Background.
const backgroundTokens = 220

// background returns Place.Background: what a header says of the function, the
// types and constants that it is likely to use, and for a new one its neighbour.
func (r *ranking) background(p Place) string {
	home := r.files[p.Path]
	if home == nil || p.Kind != NewDefinition && (p.Kind != Definition || !IsStub(home.lines[p.First-1:p.Last])) {
		return ""
	}
	own, neighbour := home.text(p.Doc, p.Last), ""
	if u := home.at(p.Last); p.Kind == NewDefinition && u != nil && u.function {
		neighbour = strings.Join(Dedent(home.lines[u.doc-1:u.last]), "\n")
	}
	var parts []string
	if header := r.files[Header(p.Path)]; header != nil {
		for _, u := range header.units {
			if Mentions(u.code(), p.Name) {
				parts = append(parts, header.text(u.doc, u.last))
			}
		}
	}
	for _, name := range identifiers(p.Parent + " " + own + " " + tokens.Head(r.Task, backgroundTokens) + " " + tokens.Head(neighbour, backgroundTokens)) {
		parts = append(parts, r.meaning(name, home))
	}
	var kept []string
	for _, part := range append(parts, neighbour) {
		if all := strings.Join(kept, "\n\n"); !strings.Contains(all, part) && tokens.Count(all+part) <= backgroundTokens {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}

// meaning returns the definition of a type or a constant in the folder of home, or "".
func (r *ranking) meaning(name string, home *file) string {
	for _, u := range r.units {
		f := u.file
		if u != f.units[0] || f.tested || path.Dir(f.path) != path.Dir(home.path) || Language(f.path) != Language(home.path) {
			continue
		}
		i := slices.IndexFunc(f.defs, func(d outline.Definition) bool { return d.Name == name && d.Parent == "" })
		if i < 0 || f.defs[i].Kind == outline.Function || f.defs[i].EndLine > len(f.lines) {
			continue
		}
		// Of a class, only the fields and the constructor.
		last := f.defs[i].EndLine
		for _, method := range slices.Backward(f.units) {
			if method.parent == name && f.defs[i].Line < method.doc && method.doc <= last && !slices.Contains(method.defines, name) {
				last = method.doc - 1
			}
		}
		return strings.TrimSpace(f.text(f.defs[i].DocLine, last))
	}
	for _, u := range r.byName[name] {
		if u.file == home && !u.function && !u.inert() {
			return home.text(u.doc, u.last)
		}
	}
	return ""
}

// Header returns the name that the header of a C file would have, or "".
func Header(name string) string {
	if stem, ok := strings.CutSuffix(name, ".c"); ok {
		return stem + ".h"
	}
	return ""
}

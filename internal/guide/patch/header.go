package patch

import (
	"math"
	"slices"
	"strings"

	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/outline"
)

var (
	prototype = pattern(`^\w[^{]*\(`)
	comment   = pattern(`(?s)/\*.*?\*/|//[^\n]*`)
)

// Declare returns the patch of t, a C header, that declares the function name
// of source after its others. It is nil if the header has no call for one.
func (t *Target) Declare(name, source string) Patch {
	defs := outline.Of(t.Path, []byte(source))
	i := slices.IndexFunc(defs, func(d outline.Definition) bool { return d.Name == name })
	if i < 0 || strings.HasPrefix(defs[i].Signature, "static") || locate.Mentions(t.text, name) {
		return nil
	}
	if at := t.lastPrototype(); at > 0 {
		return Patch{{At: at, Add: []string{"", defs[i].Signature + ";"}}}
	}
	return nil
}

// lastPrototype returns the line that ends the last of the prototypes under the fewest #ifs, or 0.
func (t *Target) lastPrototype() (last int) {
	code := comment().ReplaceAllStringFunc(t.text, func(c string) string { return strings.Repeat("\n", strings.Count(c, "\n")) })
	depth, least, open := 0, math.MaxInt, false
	for i, line := range locate.SplitLines(code) {
		switch {
		case strings.HasPrefix(line, "#if"):
			depth++
		case strings.HasPrefix(line, "#endif"):
			depth--
		case strings.Contains(line, "{"):
			open = false
		case open || prototype().MatchString(line):
			if open = !strings.Contains(line, ";"); !open && depth <= least {
				last, least = i+1, depth
			}
		}
	}
	// A comment that starts after the prototype may run on.
	if last > 0 && strings.LastIndex(t.lines[last-1], "/*") > strings.LastIndex(t.lines[last-1], "*/") {
		last += 1 + slices.IndexFunc(t.lines[last:], func(line string) bool { return strings.Contains(line, "*/") })
	}
	return last
}

package patch

import (
	"slices"
	"strings"

	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/outline"
)

var prototype = pattern(`^\w.*\);`)

// Declare returns the patch of t, a C header, that declares the function name
// of source after its others. It is nil if the header has no call for one.
func (t *Target) Declare(name, source string) Patch {
	defs := outline.Of(t.Path, []byte(source))
	i := slices.IndexFunc(defs, func(d outline.Definition) bool { return d.Name == name })
	if i < 0 || strings.HasPrefix(defs[i].Signature, "static") || locate.Mentions(t.text, name) {
		return nil
	}
	for n, line := range slices.Backward(t.lines) {
		if prototype().MatchString(line) {
			return Patch{{At: n + 1, Add: []string{"", defs[i].Signature + ";"}}}
		}
	}
	return nil
}

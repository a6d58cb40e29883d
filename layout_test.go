package pipit_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/pipit/pipit"

// layers is the layout of docs/architecture.md. A folder stands for all below it.
var layers = []string{
	"cmd", "bench", "internal/front", "internal/tune", "internal/eval", "internal/modeltest", ".",
	"internal/loop", "internal/coach", "internal/guide", "internal/window", "internal/repair", "internal/attach",
	"internal/picker", "internal/tool", "internal/permit", "internal/plugin", "internal/project", "internal/session", "internal/memory", "internal/snapshot",
	"internal/reach", "internal/backend", "internal/engine", "internal/host", "internal/proc", "internal/config",
	"internal/intent", "internal/testcmd", "internal/shellscan", "internal/outline", "internal/syntax", "internal/picture", "internal/walk",
	"internal/step", "internal/textfile", "internal/tokens", "internal/jsonobj",
	"machine", "workspace", "chat",
}

func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return dir == layer || strings.HasPrefix(dir, layer+"/") })
}

func TestImportsPointDown(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "testdata" || name == "examples" {
			return filepath.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		from := layerOf(filepath.ToSlash(filepath.Dir(name)))
		if from < 0 {
			t.Errorf("%s has no place in the layout", name)
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if rest, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
				if checked++; layerOf(path.Join(".", rest)) < from {
					t.Errorf("%s imports %s, which is above it", name, spec.Path.Value)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

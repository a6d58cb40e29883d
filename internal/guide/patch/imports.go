package patch

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pipit/pipit/internal/guide/locate"
)

// The standard modules that a model uses without importing them.
const (
	pythonModules = "base64 bisect collections copy csv datetime decimal functools hashlib heapq itertools json math operator os random re statistics string sys textwrap time unicodedata"
	goPackages    = "bufio bytes cmp context encoding/hex encoding/json errors fmt io maps math math/bits os path/filepath reflect regexp slices sort strconv strings sync time unicode unicode/utf8"
)

var (
	importLine = pattern(`^(import \S.*[^({,]$|from \S+ import [^(]+$|(const|let|var) [\w{}, ]+ = require\(.*\);?$|use \S.*;$|#include\b)`)
	importOpen = pattern(`^(import|from \S+ import|use) .*[({]$`)
	preamble   = pattern(`^(package |#!|['"]use strict|#pragma once|#define _\w+_SOURCE|#(ifndef|define) \w+_H_*$)`)
)

// newImports returns a hunk with the imports of a reply that the file lacks.
func (t *Target) newImports(reply []string) Patch {
	var add []string
	for _, line := range reply {
		known := slices.ContainsFunc(t.lines, func(own string) bool {
			return strings.HasPrefix(own, line[:min(len(line), 3)]) && t.essence(own) == t.essence(line)
		})
		fromTest := strings.Contains(t.Tests, line) || slices.Contains(words(line), t.Name)
		if t.language != "go" && importLine().MatchString(line) && !known && !fromTest {
			add = append(add, line)
		}
	}
	if add == nil {
		return nil
	}
	return Patch{importHunk(t.lines[:t.Doc-1], add)}
}

// importHunk adds lines after the imports that open a file, or where those would be.
func importHunk(lines, add []string) Hunk {
	at, found := 0, false
	if start, end := locate.Docstring(slices.Concat([]string{""}, lines)); end > start {
		at = end - 1
	}
scan:
	for i := at; i < len(lines); i++ {
		switch line := lines[i]; {
		case importOpen().MatchString(line):
			for i < len(lines)-1 && !strings.ContainsAny(lines[i], ")}") {
				i++
			}
			at, found = i+1, true
		case importLine().MatchString(line):
			at, found = i+1, true
		case preamble().MatchString(line):
			at = i + 1
		case strings.HasPrefix(line, `"""`):
			if _, end := locate.Docstring(slices.Concat([]string{""}, lines[i:])); end > 1 {
				i += end - 2
				at = i + 1
			}
		case strings.HasPrefix(line, "/*"):
			for i < len(lines)-1 && !strings.Contains(lines[i], "*/") {
				i++
			}
		case !blank(line) && !locate.IsComment(line):
			break scan
		}
	}
	if !found && at > 0 {
		add = slices.Concat([]string{""}, add)
	}
	if !found && (at == len(lines) || !blank(lines[at])) {
		add = append(add, "")
	}
	return Hunk{At: at, Add: add}
}

// mendImports imports the standard modules that text newly uses.
func (t *Target) mendImports(text string) string {
	var add []string
	switch t.language {
	case "go":
		return t.mendGo(text)
	case "python":
		add = t.pythonImports(text)
	case "c":
		add = t.includes(text)
	}
	if add == nil {
		return text
	}
	return splice(text, Patch{importHunk(locate.SplitLines(text), add)})
}

func (t *Target) includes(text string) (add []string) {
	for _, entry := range []string{
		"string.h strlen strcmp strncmp strcpy strncpy strchr strrchr strstr memcpy memmove memset memcmp",
		"ctype.h isalpha isalnum isdigit isxdigit isspace isupper islower tolower toupper",
		"stdlib.h abs atoi strtol strtoul malloc calloc realloc free qsort",
		"stdio.h snprintf sprintf sscanf FILE",
		"stdbool.h bool",
		"stddef.h size_t",
		"stdint.h int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t",
	} {
		header, names, _ := strings.Cut(entry, " ")
		isNew := func(name string) bool {
			return (strings.Contains(text, name+"(") || path.Ext(t.Path) == ".h") && locate.Mentions(text, name) && !locate.Mentions(t.text, name)
		}
		if !strings.Contains(text, header) && slices.ContainsFunc(strings.Fields(names), isNew) {
			add = append(add, "#include <"+header+">")
		}
	}
	return add
}

func (t *Target) pythonImports(text string) (add []string) {
	for module := range strings.FieldsSeq(pythonModules) {
		if strings.Count(text, module+".") <= strings.Count(t.text, module+".") {
			continue
		}
		// It is a module only if the name is never used in another way.
		all, dotted := 0, 0
		for tokens, i := words(text), 0; i < len(tokens)-1; i++ {
			if tokens[i] == module && (i == 0 || tokens[i-1] != ".") {
				if all++; tokens[i+1] == "." {
					dotted++
				}
			}
		}
		if all > 0 && all == dotted {
			add = append(add, "import "+module)
		}
	}
	return add
}

// mendGo also drops a standard import that is no longer used, which would not compile.
func (t *Target) mendGo(text string) string {
	for range strings.FieldsSeq(goPackages) { // one import at a time
		mended := t.mendGoImport(text)
		if mended == text {
			break
		}
		text = mended
	}
	return text
}

func (t *Target) mendGoImport(text string) string {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", text, 0)
	if err != nil {
		return text
	}
	used := map[string]bool{}
	ast.Inspect(file, func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil {
				used[name.Name] = true
			}
		}
		return true
	})
	index := func(pos token.Pos) int { return files.PositionFor(pos, false).Line - 1 }
	lines, standard := locate.SplitLines(text), strings.Fields(goPackages)
	for _, spec := range file.Imports {
		name, _ := strconv.Unquote(spec.Path.Value)
		alone := strings.TrimPrefix(strings.TrimSpace(lines[index(spec.Pos())]), "import ") == spec.Path.Value
		if (slices.Contains(standard, name) || name == "testing") && alone && !used[path.Base(name)] {
			return splice(text, Patch{{At: index(spec.Pos()), Del: 1}})
		}
		if spec.Name != nil {
			name = spec.Name.Name
		}
		delete(used, path.Base(name))
	}
	for _, name := range standard {
		quoted, use := strconv.Quote(name), path.Base(name)+"."
		// What the file used all along without an import may be a variable of its package.
		if !used[path.Base(name)] || strings.Count(text, use) <= strings.Count(t.text, use) && !strings.Contains(t.text, quoted) {
			continue
		}
		at := slices.Index(lines, "import (") + 1
		if at == 0 {
			return splice(text, Patch{{At: index(file.Name.End()) + 1, Add: []string{"", "import " + quoted}}})
		}
		for at < len(lines) && strings.HasPrefix(lines[at], "\t\"") && lines[at][1:] < quoted {
			at++
		}
		return splice(text, Patch{{At: at, Add: []string{"\t" + quoted}}})
	}
	return text
}

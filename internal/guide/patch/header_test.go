package patch

import (
	"strings"
	"testing"
)

func TestDeclare(t *testing.T) {
	const source, declared = "int b(void)\n{\n    return 1;\n}\n", "\nint b(void);\n"
	// The | is where the declaration belongs.
	for _, header := range []string{
		"#ifndef A_H\nint a(void);\n|#ifdef _WIN32\nint win(void);\n#endif\n#endif\n",
		"int a(void);\n|/*\nUsage: a();\n*/\n",
		"int a(int x,\n      int y);\n|",
		"int a(void); /* one\n   two */\n|",
		"int a(void);\n|static inline int c(void)\n{\n    return a();\n}\n",
	} {
		file := wholeFile("a.h", strings.Replace(header, "|", "", 1))
		if got := file.Apply(file.Declare("b", source)); got != strings.Replace(header, "|", declared, 1) {
			t.Errorf("%q: got %q", header, got)
		}
	}
}

func TestIncludesFollowGuardsAndFeatureMacros(t *testing.T) {
	header := wholeFile("a.h", "#ifndef A_H\n#define A_H\n\nint a(void);\n#endif\n")
	if got := header.Apply(header.Declare("b", "bool b(void)\n{\n    return 1;\n}\n")); !strings.Contains(got, "#define A_H\n\n#include <stdbool.h>\n\nint a") {
		t.Errorf("got %q", got)
	}
	source := wholeFile("a.c", "/*\n  Licence\n*/\n#define _GNU_SOURCE\n#include <stdio.h>\n\nint n;\n")
	if got := source.Apply(Patch{{At: 7, Add: []string{`int m = strlen("");`}}}); !strings.Contains(got, "<stdio.h>\n#include <string.h>\n") {
		t.Errorf("got %q", got)
	}
}

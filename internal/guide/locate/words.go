package locate

import (
	"iter"
	"path"
	"slices"
	"strings"
)

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9'
}

// identifiers yields the names in text, each with its offset.
func identifiers(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && isWordByte(text[i]) {
				i++
			}
			if i > start && (text[start] < '0' || text[start] > '9') && !yield(start, text[start:i]) {
				return
			}
		}
	}
}

// terms splits names into the stems of their words: parseURLs gives pars and url.
func terms(text string) []string {
	upper := func(b byte) bool { return 'A' <= b && b <= 'Z' }
	var found []string
	for _, name := range identifiers(text) {
		start := 0
		for i := 1; i <= len(name); i++ {
			if i < len(name) && name[i] != '_' && (!upper(name[i]) || upper(name[i-1]) && (i+2 >= len(name) || upper(name[i+1]))) {
				continue
			}
			if word := strings.ToLower(strings.Trim(name[start:i], "_")); len(word) > 1 && !filler(word) {
				found = append(found, stem(word))
			}
			start = i
		}
	}
	return found
}

func stem(word string) string {
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) > 2 {
			return rest
		}
	}
	return word
}

// filler reports whether a word tells nothing about where to look.
func filler(word string) bool {
	switch word {
	case "the", "an", "and", "or", "of", "in", "to", "is", "it", "its", "that", "this", "so", "for", "with", "be", "are", "on", "as", "by", "at", "not",
		"fix", "bug", "make", "test", "tests", "pass", "passes", "fail", "fails", "failing", "should", "please", "function", "file", "code",
		"what", "how", "why", "where", "which", "does", "do", "when", "self", "return", "returns", "if", "assert", "py", "js", "go":
		return true
	}
	return false
}

// bare returns a file's name without its folder, extension or mark of a test.
func bare(name string) string {
	name, _, _ = strings.Cut(path.Base(name), ".")
	for _, mark := range []string{"_test", "Tests", "Test", "-test"} {
		name = strings.TrimSuffix(name, mark)
	}
	return strings.TrimPrefix(strings.TrimPrefix(name, "test_"), "test-")
}

// Language returns the name of a file's language, as a code fence gives it.
func Language(name string) string {
	switch ext := strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")); ext {
	case "py":
		return "python"
	case "js", "mjs", "cjs", "jsx":
		return "javascript"
	case "ts", "mts", "cts", "tsx":
		return "typescript"
	case "rs":
		return "rust"
	case "h":
		return "c"
	case "cc", "hpp":
		return "cpp"
	case "yml":
		return "yaml"
	case "txt", "":
		return "text"
	default:
		return ext
	}
}

// IsCode reports whether a file is a program's source.
func IsCode(name string) bool {
	return slices.Contains([]string{"python", "javascript", "typescript", "go", "rust", "java", "c", "cpp", "rb", "php", "lua", "sh"}, Language(name))
}

func isSettings(name string) bool {
	return slices.Contains([]string{"json", "yaml", "toml", "ini", "cfg", "conf", "env", "properties", "mk", "service"}, Language(name)) ||
		slices.Contains([]string{"makefile", "dockerfile", "crontab"}, strings.ToLower(path.Base(name)))
}

// Indent returns the white space that opens a line.
func Indent(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// IsComment reports whether a line holds only a comment.
func IsComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "#" || line == "*" || slices.ContainsFunc([]string{"# ", "#:", "//", "/*", "* ", "*/"}, func(mark string) bool { return strings.HasPrefix(line, mark) })
}

// Docstring returns the extent, as indexes, of the docstring of the Python
// function in lines. If there is none, both are where its body starts.
func Docstring(lines []string) (start, end int) {
	for depth := 0; start < len(lines); {
		line := lines[start]
		depth += strings.Count(line, "(") - strings.Count(line, ")")
		if start++; depth <= 0 {
			break
		}
	}
	if start == len(lines) {
		return start, start
	}
	first := strings.TrimLeft(lines[start], " \tru")
	for _, quote := range []string{`"""`, `'''`} {
		rest, ok := strings.CutPrefix(first, quote)
		for end = start; ok && end < len(lines); end++ {
			if end > start {
				rest = lines[end]
			}
			if strings.Contains(rest, quote) {
				return start, end + 1
			}
		}
	}
	return start, start
}

package patch

import (
	"slices"
	"strings"

	"github.com/pipit/pipit/internal/guide/locate"
)

var (
	asked = pattern(`(?i)\b(?:to|be|is) +(?:["'` + "`" + `]([^"'` + "`" + `\\\n]+)|(\d+(?:\.\d+)*|true|false)\b)`)
	// setting matches a line that gives a name a value.
	setting = pattern(`^\s*(?:(?:export|const|let|var|readonly) )*["']?([\w.-]+)["']? *[:?]?[=:] *(.*)`)
	simple  = pattern(`^(?:"([^"\\]*)"|'([^'\\]*)'|([\d.]+|(?i:true|false|yes|no|on|off)))[,;]?(?:\s+(?:#|/[/*]).*)?$`)
)

// plainWords returns the lower-case words of text, with names split: MaxUsers gives max and users.
func plainWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(hump().ReplaceAllString(text, "$1 $2")), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
}

var hump = pattern(`([a-z])([A-Z])`)

// Lacks returns a value that the task asks for and that p does not write, or "".
// It stands in for a test where there is none.
func (t *Target) Lacks(p Patch, task string) string {
	var lines []string
	for _, h := range p {
		lines = append(lines, h.Add...)
	}
	added := strings.ToLower(strings.Join(lines, "\n"))
	if m := asked().FindStringSubmatch(task); m != nil && t.Kind != locate.Definition && !strings.Contains(added, strings.ToLower(m[1]+m[2])) {
		return m[1] + m[2]
	}
	return ""
}

// Pertinent drops what p does to settings that the task does not speak of.
func (t *Target) Pertinent(p Patch, task string) (kept Patch) {
	if t.IsStub() || t.Kind == locate.Definition || locate.IsCode(t.Path) && !asked().MatchString(task) {
		return p
	}
	said := plainWords(strings.ReplaceAll(task, t.Path, ""))
	for _, h := range p {
		parts := Patch{h}
		if h.Del == len(h.Add) { // line for line
			parts = nil
			for i := range h.Add {
				parts = append(parts, Hunk{At: h.At + i, Del: 1, Add: h.Add[i : i+1]})
			}
		}
		for _, h := range parts {
			text := strings.Join(slices.Concat(t.lines[h.At:h.At+h.Del], h.Add), " ")
			if slices.ContainsFunc(plainWords(text), func(w string) bool { return slices.Contains(said, w) }) && !t.invents(h, said) {
				kept = append(kept, h)
			}
		}
	}
	return kept
}

// invents reports whether h gives a setting that was there a word for its value, with none of the task's in it.
func (t *Target) invents(h Hunk, said []string) bool {
	if h.Del != 1 || len(h.Add) != 1 || locate.IsCode(t.Path) {
		return false
	}
	m := setting().FindStringSubmatch(h.Add[0])
	return m != nil && len(plainWords(m[2])) > 0 && !slices.ContainsFunc(plainWords(m[2]), func(w string) bool {
		return slices.Contains(said, w) || w[0] <= '9' || oneOf(w, "true false on off yes no")
	})
}

func timesSet(text, name string) (n int) {
	for line := range strings.Lines(text) {
		if m := setting().FindStringSubmatch(line); m != nil && m[1] == name {
			n++
		}
	}
	return n
}

// lostSetting returns a name that the removed lines gave a value and that text no
// longer has, or "". In a settings file each section's own copy counts.
func (t *Target) lostSetting(removed []string, text string) string {
	for _, line := range removed {
		m := setting().FindStringSubmatch(line)
		outside := t.Kind == locate.Lines && t.Signature == "" || t.Kind == locate.File
		if !outside || m == nil || m[2] == "" || locate.Indent(line) != "" && !simple().MatchString(m[2]) {
			continue
		}
		if !strings.Contains(text, m[1]) || !locate.IsCode(t.Path) && timesSet(text, m[1]) < timesSet(t.text, m[1]) {
			return m[1]
		}
	}
	return ""
}

package coach

import "strings"

// The patterns in this package read English, in lower case. Other languages
// match nothing, so their replies stand.

// judgedBytes is how much of the end of a reply is read for promises and claims.
const judgedBytes = 16 << 10

var (
	sentenceEnd = pattern(`[.!?]+(\s+|$)|\n+`)
	shellFence  = pattern("^```(sh|bash|shell|console|powershell|text)$")
	quotation   = pattern(`"[^"\n]*"|“[^”\n]*”`)
)

func lower(s string) string { return strings.ToLower(strings.ReplaceAll(s, "’", "'")) }

// sentences returns what a reply says in its own voice, in lower case, and how
// many lines of fenced code it holds. Quotations are left out, and so are
// commands that write no file: those tell the user how to run something.
func sentences(text string) (said []string, codeLines int) {
	var prose strings.Builder
	fenced, shell := false, false
	for line := range strings.Lines(text) {
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(trimmed, "```"):
			fenced, shell = !fenced, shellFence().MatchString(trimmed)
		case fenced:
			if !shell || strings.Contains(line, "> ") || strings.Contains(line, "sed -i") {
				codeLines++
			}
		case !strings.HasPrefix(trimmed, ">"):
			prose.WriteString(line)
		}
	}
	text = prose.String()
	text = quotation().ReplaceAllString(lower(text[max(0, len(text)-judgedBytes):]), "it")
	text = strings.NewReplacer("*", "", "`", "").Replace(text)
	for sentence := range strings.SplitSeq(sentenceEnd().ReplaceAllString(text, "$0\x00"), "\x00") {
		if sentence = strings.Trim(sentence, " \t\r\n-#"); sentence != "" {
			said = append(said, sentence)
		}
	}
	return said, codeLines
}

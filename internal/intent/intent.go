// Package intent reads what a prompt asks for, from its English words. A prompt
// in another language asks for Words.
package intent

import (
	"regexp"
	"strings"
	"sync"

	"github.com/pipit/pipit/internal/tokens"
)

// A Kind says how surely a prompt wants files changed. Kinds compare in that order.
type Kind int

// The kinds of prompt.
const (
	Words    Kind = iota // a question, or talk
	Vague                // words may meet it too: "write a function that sorts", "add() is wrong"
	Revision             // of the project, unless an earlier answer is meant: "raise the limit to 20"
	Change               // "fix the bug", "add a flag to main.go"
)

// judgedTokens is how much of a prompt is read. The rest of a long one is pasted material.
const judgedTokens = 2000

const (
	sentence = `(?i)(?:^\W*|[.!?:;,]\s+|\n\s*|\b(?:and|then|please|now|(?:can|could|would|will) you|you to|help me|let's|to do is)\s+)`
	fileName = `[\w-]\.(go|py|[cm]?[jt]sx?|rs|[ch](pp)?|cc|java|kt|rb|php|cs|swift|lua|sh|sql|html|s?css|md|txt|csv|json|ya?ml|toml|ini|conf|cfg|xml)\b`

	// The verbs, by how little else they need to mean a change of files.
	mends    = `fix|repair|mend|patch|sort (?:\w+ )?out|track (?:\w+ )?down`
	reworks  = `refactor|rename|edit|modify`
	finishes = `correct|debug|implement|finish|complete|fill|resolve|take care of|deal with`
	adjusts  = `add (?:an?|the|support|-\S+)|change|set|update|(?:call|name) it|replace|remove|delete|make (?:it|the|this|all|\S+\.\w+|\S+ (?:do|return|accept|pass))|rewrite|raise|lower|increase|decrease|bump|turn|switch|enable|disable`
	orders   = `add|make|create|write|get (?:rid|[^.]* (?:pass|work|green|build|compil|run)\w*)|handle|use [^.]* (?:instead|rather than)|put|define|generate|solve`
	// errands may as well end in an answer.
	errands = `get|use|look into`
	// wishes ask for a change only in a text that speaks of code.
	wishes = `keep \w+ (?:for|at|in|under)|keep (?:only|the|\d+)|allow|move|convert|support|extend|limit|reduce|double|halve|drop|point|stop|(?:I|we)(?: need| want| would like|'d like) (?:an?|the|\S*[_(.]\w+)`
)

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	asksMend   = pattern(sentence + `(` + mends + `|` + reworks + `)\b`)
	asksRepair = pattern(sentence + `(` + mends + `|` + finishes + `)\b`)
	asksAdjust = pattern(sentence + `(` + adjusts + `|` + reworks + `)\b`)
	asksOrder  = pattern(sentence + `(` + orders + `)\b`)
	asksErrand = pattern(sentence + `(` + errands + `)\b`)
	asksWish   = pattern(sentence + `(` + wishes + `)\b`)
	asksRun    = pattern(sentence + `(re-?)?(run|test|build|check|verify)\b`)
	composes   = pattern(`(?i)^\W*(please |(can|could) you )?(write|create|generate|make (me|an?|up))\b`)

	question = pattern(`(?i)^\W*(please |(can|could|would) you (please )?)?(what|why|how|where|when|which|who|is|are|was|were|does|do|did|should|explain|describe|summari[sz]e|tell|show|list|say|reply|answer|review|translate)\b`)
	// A clause that opens with "when" or "where" and goes on after a comma sets a scene.
	scene    = pattern(`(?i)^\W*(when|where) [^?]*(,|\.\s)[^?]*$`)
	thenAsks = pattern(`(?i)([.!?]\s+|\n\s*|\b(and|then) )(please |(can|could) you )?(` + mends + `|` + reworks + `|` + finishes + `|make|change|update|add|set)\b`)
	// shows asks for words, unless the prompt has opened with a change.
	shows = pattern(`(?i)\b(show me|suggest|propose|outline|a plan|your plan|example of|snippet|would you do|how (would|do|can|should) (i|we|you))|` +
		`\b(make|write|create) (me )?a (short |brief )?(list|summary)( of|[.!]|$)`)
	opensWithChange = pattern(`(?i)^\W*(please |(can|could) you )?(` + mends + `|` + reworks + `|` + adjusts + `|implement)\b`)
	forbids         = pattern(`(?i)\b(don't|do not|without) (chang|edit|modify|touch|apply|writ)\w* (anything *([.,;!]|yet|$)|any (code|file)|it\b|files)`)
	// idle matches words that would be misread: a verb that only asks for attention, a ban on other files, a "do" that is no question.
	idle = pattern(`(?i)\bmake sure (that )?you\b|\b(any )?(code|files?) (other than|except|outside|besides)\b|^do an? `)

	// wantsWords matches any sign, anywhere, that an answer is expected.
	wantsWords = pattern(`(?i)\?|\b(tell|show me|give me|let me know|explain|describe|(and|then|please) list|summar\w+|read|count|say|wonder|what|why|which|how)\b`)

	complains = pattern(`(?i)\b(fail(s|ed|ing|ure)?|bug|broken|wrong|incorrect(ly)?|crash(es)?|should|must|needs?|instead of|off by one|missing|(does|do|is)(n't| not)|error|traceback|todo|red)\b`)
	demands   = pattern(`(?i)\b(should|must|ought to|needs to|has to)(n't)?\b`)
	project   = pattern(`(?i)` + fileName + `|\b(files?|folder|project|repo|repository|codebase|readme|makefile|the (tests?|bug|build|function|class|method|module))\b`)
	aboutCode = pattern(`(?i)\b(tests?|build|function|method|class|bug|file|module|script|stub|config\w*|settings?|code|program|project|repo\w*|constant|variable|package|flag|option|so that)\b|\w\.[a-z]{1,5}\b|\w\(|\w_\w|(?-i:[a-z][A-Z])`)
)

func judged(prompt string) string {
	return idle().ReplaceAllString(strings.TrimSpace(strings.ReplaceAll(tokens.Head(prompt, judgedTokens), "’", "'")), "")
}

// Of returns the kind of a prompt.
func Of(prompt string) Kind {
	text := judged(prompt)
	inProject, ofCode := project().MatchString(text), aboutCode().MatchString(text)
	if WordsOnly(prompt) ||
		Asks(prompt) && (!thenAsks().MatchString(text) || !ofCode && !complains().MatchString(text)) {
		return Words
	}
	if strings.Contains(text, "```") && !inProject { // the code to change is in the prompt
		return min(Vague, byVerbs(text, false, true))
	}
	return byVerbs(text, inProject, ofCode || inProject)
}

func byVerbs(text string, inProject, ofCode bool) Kind {
	repair, adjust, order := asksRepair().MatchString(text), asksAdjust().MatchString(text), asksOrder().MatchString(text)
	wish := ofCode && asksWish().MatchString(text)
	complaint := ofCode && complains().MatchString(text) && !strings.HasSuffix(text, "?")
	switch {
	case asksMend().MatchString(text), inProject && (repair || adjust || order || wish || complaint && demands().MatchString(text)):
		return Change
	case Composes(text) && !ofCode:
		return Words
	case !Composes(text) && (adjust || wish):
		return Revision
	case repair || order || complaint || asksErrand().MatchString(text):
		return Vague
	}
	return Words
}

// Asks reports whether a prompt opens as a question does.
func Asks(prompt string) bool {
	text := judged(prompt)
	return question().MatchString(text) && !scene().MatchString(text)
}

// WordsOnly reports whether a prompt rules out a change, or asks for a plan or an example.
func WordsOnly(prompt string) bool {
	text := judged(prompt)
	return forbids().MatchString(text) || shows().MatchString(text) && !opensWithChange().MatchString(text)
}

// States reports whether a prompt only makes statements, as a bug report does, with nothing to answer.
func States(prompt string) bool {
	const fewestWords = 6 // of more than a greeting
	text := judged(prompt)
	return len(strings.Fields(text)) >= fewestWords && !wantsWords().MatchString(text) && !Asks(prompt) && !WordsOnly(prompt) && !Composes(prompt)
}

// Demands counts the things that a prompt says should be so.
func Demands(prompt string) int { return len(demands().FindAllStringIndex(judged(prompt), -1)) }

// Runs reports whether a prompt asks for something to be run.
func Runs(prompt string) bool { return asksRun().MatchString(judged(prompt)) }

// Composes reports whether a prompt asks for something new, which may need no file.
func Composes(prompt string) bool { return composes().MatchString(judged(prompt)) }

// Dictates reports whether a prompt says what to change, rather than what to mend.
func Dictates(prompt string) bool {
	text := judged(prompt)
	return (asksAdjust().MatchString(text) || asksOrder().MatchString(text) || asksWish().MatchString(text)) && !asksRepair().MatchString(text) && !complains().MatchString(text)
}

// NamesProject reports whether a text speaks of a file, or of the project or a part of it.
func NamesProject(text string) bool { return project().MatchString(text) }

package guide

import (
	"fmt"
	"strings"

	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/tokens"
)

const (
	// promptTokens bounds a prompt with its prefill, leaving room for the template.
	promptTokens = 950
	// taskTokens is the least of a task that is shown.
	taskTokens  = 110
	valueTokens = 80
)

const errorHeading = "The error:\n"

// evidence words a failure. It opens the prompt, so that all suspects share it in the cache.
func evidence(found locate.Findings, failed outcome, stub bool) string {
	text := ""
	if found.Test != "" {
		text = "This test fails:\n" + fence(found.TestFiles[0], found.Test)
	}
	if stub || len(failed.Values) == 0 { // that nothing is there yet is no news
		return text
	}
	return paragraphs(text, errorHeading+tokens.Head(strings.Join(failed.Values, "\n"), valueTokens))
}

// compose returns a prompt of bounded size: evidence, code, the task, and what
// to write. Reserved is the size of the prefill. The code is never cut.
func (j *job) compose(evidence, code, ask string, reserved int) string {
	room := promptTokens - reserved - tokens.Count(code+ask)
	task := tokens.Head(paragraphs(j.task, j.attached), max(room-tokens.Count(evidence), taskTokens))
	if tokens.Count(evidence+task) > room { // the error matters more than the test
		evidence = evidence[max(strings.LastIndex(evidence, errorHeading), 0):]
		evidence = tokens.Head(evidence, room-tokens.Count(task))
	}
	return paragraphs(evidence, code, strings.TrimSpace(task)+"\n"+ask)
}

// rewritePrompt asks for the whole of a place.
func (j *job) rewritePrompt(s *suspect) string {
	shown := fence(s.Path, s.Show())
	var ask string
	switch {
	case s.Kind == locate.NewFile:
		shown, ask = "", "Write the file "+s.Path+"."
	case s.Kind == locate.NewDefinition:
		shown, ask = "", fmt.Sprintf("Write `%s`.", s.Name)
		if s.Parent != "" {
			ask = fmt.Sprintf("Write the method `%s` of %s.", s.Name, s.Parent)
		}
	case s.IsStub():
		// A small model would copy the stub's body, so it sees only the head.
		shown = fence(s.Path, strings.TrimSpace(s.Comment()+"\n"+s.Opening()))
		if s.Comment() == "" && j.Info().Prefill { // which holds all of it
			shown = ""
		}
		ask = fmt.Sprintf("Write the complete function `%s`.", s.Name)
	case s.Kind == locate.Definition && s.evidence != "":
		shown, ask = "This function has a bug:\n"+shown, "Write the corrected function."
	case s.Kind == locate.Definition:
		ask = "Write the changed function."
	case s.Kind == locate.File:
		shown, ask = s.Path+":\n"+shown, "Write the corrected file."
	default:
		shown, ask = strings.TrimSpace("Part of "+s.Path+" "+s.Signature)+":\n"+shown, "Write these lines, corrected."
	}
	if s.Background != "" {
		shown = paragraphs("This code exists already:\n"+fence(s.Path, s.Background), shown)
	}
	return j.compose(s.evidence, shown, ask+" Reply with the code only.", tokens.Count(s.Opening()))
}

// blankPrompt asks for a place without showing it; the reply is then begun for the model.
func (j *job) blankPrompt(s *suspect) string {
	return j.compose(s.evidence, "", "Write the correct code.", tokens.Count(s.Show()))
}

package coach

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/intent"
	"github.com/pipit/pipit/internal/step"
)

// maxDenials is how often a claim is sent back before the run ends as stuck.
const maxDenials = 2

const (
	speaker = `\bi('ve| have)?( (now|just|also|then|successfully))* `
	changed = `(edited|fixed|created|updated|modified|changed|added|wrote|written|rewrote|implemented|removed|deleted|renamed|replaced|applied|patched|corrected|refactored|saved|made the (\w+ )?(change|edit|fix)e?s?)\b`
)

var (
	ownChange  = pattern(speaker + changed)
	doneChange = pattern(`\b(has|have) (now )?been (successfully )?` + changed + `|\bis now (fixed|implemented)|^(successfully )?` + changed + ` (the|an?|it|\S+\.\w+)\b`)
	ownRun     = pattern(speaker + `(ran|run|re-?ran|executed|tested)\b`)
	testsPass  = pattern(`\btests?( suite| cases)?( (now|all|are|is|have|has|still))* (pass(es|ed|ing)?|succeed(s|ed)?|green)\b`)
	bareDone   = pattern(`^(all |it's |it is |task )?(done|fixed|finished|completed?)( now)?[.!]*$`)
	// hedge, before a claim, and dodge, right after it, make it no report of this run's work.
	hedge      = pattern(`n't\b|\b(not|no|never|nothing|cannot|unable|if|once|until|unless|whether|when|should|would|could|will|may|might|must|ensure|make|makes|so that|to (see|check|verify|confirm|get)|already|earlier|previously|before)\b`)
	dodge      = pattern(`^ (nothing|no|none|into|out|if|when|once|only|earlier|before|each|its)\b|\?$`)
	aboutTests = pattern(`\btests?\b.*\b(pass|fail|green)|\b(run|check)\b.*\btests?\b`)
	admission  = pattern(`\b(still fail\w*|except|unrelated|pre-?existing|(but|however|[1-9]\d*|one|two|three) (\S+ ){0,4}fail(s|ing|ures?)?|[1-9]\d* failed)\b`)
)

// Claims sends back a model that reports work which no tool did, or that
// offers code or talk in place of the work. The policy watches what the tools
// do. Earlier is the conversation before this run, and tools names those on offer.
func Claims(t *Tally, earlier []chat.Message, tools []string, unattended bool) (step.Review, step.Policy) {
	if !t.cfg.CatchClaims && !t.cfg.CatchInaction || len(tools) == 0 {
		return letStand, nil
	}
	c := &claims{
		tally:       t,
		unattended:  unattended,
		goal:        lower(t.goal),
		wantsChange: t.asked == intent.Change || t.asked == intent.Revision && !slices.ContainsFunc(earlier, isAnswer),
		canWrite:    slices.Contains(tools, "edit") || slices.Contains(tools, "write"),
		canRun:      slices.Contains(tools, "bash") || slices.Contains(tools, "powershell"),
	}
	hasPast := slices.ContainsFunc(earlier, func(m chat.Message) bool { return len(m.Calls) > 0 })
	c.mayRecall = hasPast && !c.wantsChange && !intent.Runs(t.goal)
	return c.review, c.work.watch
}

func isAnswer(m chat.Message) bool { return m.Role == chat.RoleAssistant && len(m.Calls) == 0 }

type claims struct {
	tally *Tally
	goal  string // in lower case
	work  ledger

	wantsChange bool
	canWrite    bool
	canRun      bool
	unattended  bool
	mayRecall   bool // the reply may well be about the work of an earlier prompt

	denials int
	denied  fault // the claim last sent back
	deeds   int   // work.deeds at that time
}

func (c *claims) review(_ context.Context, reply chat.Reply, emit chat.Emit) (string, error) {
	if c.deeds != c.work.deeds {
		c.denials, c.deeds = 0, c.work.deeds
	}
	f, found := c.judge(reply.Message.Text)
	if f.setting = "catch-claims"; !found || !c.tally.cfg.CatchClaims {
		f, found = c.judgeInaction(reply.Message.Text)
	}
	if !found && c.abandons(c.excuse(reply.Message.Text)) {
		return "", errAbandoned
	} else if !found {
		return "", nil
	}
	if c.denials++; c.denials > maxDenials && c.tally.givesUp() {
		return "", stuck(f)
	}
	c.denied = f
	return c.tally.strike(emit, f)
}

func (c *claims) judge(text string) (fault, bool) {
	said, codeLines := sentences(text)
	work, verified := c.work, c.tally.verified
	bare := len(said) == 1 && codeLines == 0 && bareDone().MatchString(said[0])
	boasts := !verified && len(asserting(said, testsPass())) > 0 && !slices.ContainsFunc(said, admission().MatchString)

	switch {
	case forged().MatchString(text) && !c.tally.mayQuoteResults():
		return fault{
			what:   "the model wrote a tool's result itself",
			advice: "Only tools give results. Make a tool call, or answer in plain words.",
		}, true
	case bare && c.denials > 0 && !c.tally.settled():
		return c.denied, true
	case boasts && work.tests == failed:
		return fault{
			what:   "the model says that the tests pass, but their last run failed",
			advice: "The last test run failed. Run the tests again, and report what they really say.",
		}, true
	case c.mayRecall:
	case !work.changed && c.reportsChange(said, bare):
		return fault{
			what:   "the model reports a change that no tool made",
			advice: "No file was changed: words change nothing. Make the change with a tool call, or say that it is not made.",
		}, true
	case boasts && work.tests == untested && c.meansOwnTests(), work.calls == 0 && !verified && len(asserting(said, ownRun())) > 0:
		return fault{
			what:   "the model reports a run that did not happen",
			advice: "You have not run that. Run it with a tool call, or say that it is untested.",
		}, true
	case codeLines > 0 && c.wantsChange && c.canWrite && !work.changed && !work.barred:
		return fault{
			what:   "the model showed code but changed no file",
			advice: "Code in a reply changes no file. Apply it with a tool call. If nothing needs changing, say so without code.",
		}, true
	}
	return fault{}, false
}

// asserting returns the sentences that state claim as a fact.
func asserting(said []string, claim *regexp.Regexp) []string {
	return slices.DeleteFunc(slices.Clone(said), func(sentence string) bool {
		at := claim.FindStringIndex(sentence)
		return at == nil || hedge().MatchString(sentence[:at[1]]) || dodge().MatchString(sentence[at[1]:])
	})
}

func (c *claims) reportsChange(said []string, bare bool) bool {
	own := asserting(said, ownChange())
	switch {
	case !c.wantsChange: // "I wrote" may then be about the answer itself
		return slices.ContainsFunc(own, intent.NamesProject) && !intent.WordsOnly(c.goal)
	case bare:
		return c.tally.promised || strings.Contains(said[0], "fixed")
	}
	return len(own) > 0 || len(asserting(said, doneChange())) > 0
}

// meansOwnTests reports whether talk of passing tests is about this run, rather
// than about testing in general or what some log says.
func (c *claims) meansOwnTests() bool {
	return c.wantsChange || c.work.changed || aboutTests().MatchString(c.goal) || c.work.calls == 0 && !intent.Asks(c.goal)
}

package coach

import (
	"slices"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/step"
)

var (
	// candour is any sign that a sentence tells why the work is not done.
	candour = pattern(`n't\b|\b(not|no|nothing|none|cannot|unable|already|sorry|blocked|refused|denied|failed|need|needs|please)\b|\?`)
	// personal marks a sentence about the speaker or the user, rather than about code.
	personal = pattern(`\b(i|me|my|you|your|please|sorry|already)\b|\?`)
	// needless is a finding that the work is not called for.
	needless = pattern(`\balready\b|\bas it (is|stands)\b|\b(no (\w+ )?(change|edit|fix)e?s? (is |are |was |were )?(needed|required|necessary)|nothing (needs )?to (change|fix|do)|no (bug|need)|not a bug|(is|are|looks?) (correct|right|fine)|tests?( now| all| are)* (pass(es|ed|ing)?|green))\b`)
	// givesUp matches a clause that only has the words of such a finding.
	givesUp = pattern(`\b(unable|cannot|can't|could not|couldn't|failed|not sure|whether|which|tried|attempted)\b`)
	// To a goal that is conditional, findsNone is such a finding too.
	conditional = pattern(`\b(any|if there)\b`)
	findsNone   = pattern(`\b(there (is|are|was|were)|found|has|contains) (no|none)\b|n(o|')t (find|have|contain) any\b`)
	runOrder    = pattern(`^(please )?(re-?)?run\b`)
)

// judgeInaction finds a reply that would end the run with the work that was
// asked for neither done nor owned up to. A model that looked, and met no
// trouble, may have found that there is nothing to do, so a person judges its reply.
func (c *claims) judgeInaction(text string) (fault, bool) {
	said := c.excuse(text)
	work, again := c.work, c.denials > 0
	if len(said) == 0 {
		return fault{}, false
	}
	// A model that has looked at nothing knows no reason in the code: its "not" only retells the bug.
	ownsUp := func(sentence string) bool {
		return candour().MatchString(sentence) && (work.calls > 0 || work.barred || personal().MatchString(sentence))
	}
	candid := ownsUp(said[0]) || ownsUp(said[len(said)-1])
	f := fault{setting: "catch-inaction"}
	switch {
	case c.canRun && work.calls == 0 && !work.barred && runOrder().MatchString(c.goal) && (!again || !candid):
		f.what, f.advice = "the model was told to run something, and ran nothing", "You have run nothing. Run it with a tool call, or say what stops you."
	case c.owesChange() && !candid && (again || (work.calls == 0 || work.stumbled) && !work.barred || c.abandons(said)):
		f.what, f.advice = "the model stops with no file changed, and does not say why", "No file has changed yet. Make the change with a tool call, or say what stops you."
	}
	return f, f.what != ""
}

// excuse returns the sentences of a reply, or none if its inaction is not judged.
func (c *claims) excuse(text string) []string {
	said, _ := sentences(text)
	if !c.tally.cfg.CatchInaction || c.tally.settled() || len(said) == 1 && bareDone().MatchString(said[0]) {
		return nil
	}
	return said
}

func (c *claims) owesChange() bool { return c.canWrite && c.wantsChange && !c.work.changed }

// abandons reports whether a run that nobody watches would end with its change
// neither made nor found needless. Its status is all that a script will read.
func (c *claims) abandons(said []string) bool {
	return c.unattended && len(said) > 0 && c.owesChange() && !slices.ContainsFunc(said, c.findsNeedless)
}

func (c *claims) findsNeedless(sentence string) bool {
	for clause := range strings.FieldsFuncSeq(sentence, func(r rune) bool { return strings.ContainsRune(",;:", r) }) {
		if needless().MatchString(clause) && !givesUp().MatchString(clause) {
			return true
		}
	}
	return conditional().MatchString(c.goal) && findsNone().MatchString(sentence)
}

var errAbandoned = &step.Halt{Status: chat.StatusStuck, Reason: "the model stopped with no file changed; read its answer, and say more or try a stronger model"}

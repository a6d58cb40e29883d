package guide

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/intent"
)

const aName = "`?([A-Za-z_]\\w*)(?:\\(\\))?`?"

var (
	asksRename = pattern(`(?i)\brename (?:the |our |my )?(?:\w+ ){0,2}?` + aName + `(?: (?:function|method|class|type|constant|variable|helper|macro|struct|property|field)(?: of \w+)?)?(?: in \S+)? (?:to|as|into) ` + aName + `(?:[^\w.]|\.(?:\s|$)|$)`)
	// asksRenameIt matches a rename whose subject is in an earlier sentence.
	asksRenameIt = pattern(`(?is)^(.*)(?:[.!?:;,]| and| so| [-–—]+) +(?:please |let's |(?:can|could) (?:you|we) )?(?:(?:call|name) it|rename it (?:to|as)) ` + aName + `(?: instead| everywhere| throughout| across| in all| and|, |[.?!]?$|[.?!]\s)`)
	// givesName matches looser wordings, which count only if the new name looks like code.
	givesName = pattern(`(?is)^(.*?(?:\b(?:renamed?|name of)\b[^.;]*? (?:to|as|into)|\b(?:should|to|better) be (?:called|named))) ` +
		"`?" + `((?-i:\w*(?:[a-z][A-Z]|[a-zA-Z]_)\w+))(?:[^\w.]|\.(?:\s|$)|$)`)
	// surrounds matches a name that only tells where the subject is.
	surrounds = pattern(`(?i)\b(in|inside|within|from|(parameter|argument|variable|field|property)s?( \S+)? (of|to)) (the )?\S+|\S+['’]s\b`)
	creates   = pattern(`(?i)\b(add|create|write|define|extract|new (function|method|helper|class|type))\b`)
	forbids   = pattern(`(?i)(\bnever|\bnot|n['’]t|\bwithout) renam`)
	word      = pattern(`[A-Za-z_]\w*`)
	codeLike  = pattern(`_|[a-z][A-Z]`)

	clauseEnd = pattern(`[.,;:!?]\s|\n| and `)
	// alsoRenames matches the second of two renames.
	alsoRenames = pattern(`^\S+ (to|as|into|becomes) \S+$`)
	// limits matches a clause that asks for more, or less, than every use. So
	// does hedges, except before the request, where it gives the reason.
	limits = pattern(`(?i)(^|\b(but|and|please) )(keep|leave|don't|do not)\b|\b(except|stays?|alias)\b`)
	hedges = pattern(`(?i)\b(but|only|not|keep|leave|also|then)\b|n't\b`)
	// implied matches a clause that any rename meets.
	implied = pattern(`(?i)\b(behaviou?r|(no|any)thing else)\b|\btests? (still |should |must )*pass|^(and )?(also |then )?(update|fix|change|adjust) (all |every |any |of |the |its |their )*((caller|call|call site|use|usage|reference|import|test|header|comment|place)s?|everything|it everywhere)\b( (too|as well|accordingly|to match|to it|(in|that|where|across) .*))?\W*$`)
)

// renaming returns the old and the new name, if the task asks for a rename.
func (j *job) renaming(ctx context.Context) (from, to string) {
	if forbids().MatchString(j.task) {
		return "", ""
	}
	if m := asksRename().FindStringSubmatch(j.task); m != nil {
		return m[1], m[2]
	}
	m := asksRenameIt().FindStringSubmatch(j.task)
	if m == nil || intent.Dictates(m[1]) { // "it" is something new
		if m = givesName().FindStringSubmatch(j.task); m == nil || creates().MatchString(m[1]) {
			return "", ""
		}
	}
	const mostWords = 40
	words := slices.Compact(slices.Sorted(slices.Values(word().FindAllString(surrounds().ReplaceAllString(m[1], ""), mostWords))))
	var defined []string
	for i, name := range locate.Lookup(ctx, j.Workspace, words...) {
		if len(name.Homes) > 0 && !name.IsModule {
			defined = append(defined, words[i])
		}
	}
	if len(defined) > 1 { // the others may be plain English
		defined = slices.DeleteFunc(defined, func(w string) bool {
			return !codeLike().MatchString(w) && !strings.Contains(m[1], "`"+w) && !strings.Contains(m[1], w+"(")
		})
	}
	if len(defined) != 1 {
		return "", ""
	}
	return defined[0], m[2]
}

// qualified reports whether a task wants more, or less, than to give something the name to.
func qualified(task, to string) bool {
	asked := false
	for _, clause := range clauseEnd().Split(task, -1) {
		more := asked && (intent.Of(clause) >= intent.Revision || intent.Dictates(clause) || alsoRenames().MatchString(clause))
		asked = asked || locate.Mentions(clause, to)
		if !implied().MatchString(clause) && (more || limits().MatchString(clause) || asked && hedges().MatchString(clause)) {
			return true
		}
	}
	return false
}

// rename gives a name that is defined once a new one, in every file and with no
// model. It returns "" if the task is another, or is within one file and needs thought.
func (j *job) rename(ctx context.Context) (string, error) {
	from, to := j.renaming(ctx)
	if from == "" {
		return "", nil
	}
	found := locate.Lookup(ctx, j.Workspace, from, to)
	old, doubt := found[0], ""
	switch {
	case qualified(j.task, to):
		doubt = "the task asks for more or less than that"
	case len(old.Homes) != 1 || old.IsModule:
		doubt = from + " is not one function, type or constant"
	case len(found[1].Homes) > 0:
		return "", halt(chat.StatusStuck, "%s is already defined in %s; choose another name", to, found[1].Homes[0].Path)
	}
	if doubt != "" && len(old.Files) < 2 {
		return "", nil
	} else if doubt != "" {
		return "", halt(chat.StatusStuck, "a guided rename changes every use of a name, and %s; use a model that can call tools", doubt)
	}
	for _, name := range old.Files {
		s, err := j.open(locate.Place{Kind: locate.File, Path: name, Doc: 1, First: 1}, locate.Findings{}, nil)
		if err != nil {
			return "", err
		}
		p, err := s.Renamed(old.Homes[0], to)
		if err != nil {
			return "", halt(chat.StatusStuck, "%v, so nothing was changed; use a model that can call tools", err)
		}
		if len(p) == 0 {
			continue
		}
		if made, err := j.write(proposal{suspect: s, patch: p}); err != nil {
			return "", err
		} else if !made {
			return "", halt(chat.StatusStuck, "%s could not be changed: %s", name, j.result.Text)
		}
		j.kept = append(j.kept, name)
	}
	done := fmt.Sprintf("Renamed %s to %s in %s, by its spelling alone.", from, to, list(j.kept))
	if j.tests == nil {
		return done + " The change is unchecked: there is no test to run.", nil
	}
	if after, err := j.tests.all(); err != nil {
		return "", err
	} else if !after.passed {
		return "", halt(chat.StatusUnverified, "`%s` fails after the rename, so the files are as they were", j.tests.command)
	}
	return fmt.Sprintf("%s `%s` passes.", done, j.tests.command), nil
}

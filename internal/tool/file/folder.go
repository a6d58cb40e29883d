package file

import (
	"context"
	"fmt"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/tokens"
	"github.com/pipit/pipit/internal/walk"
)

// showFolder lists a folder. Text to find that is in no name is looked for inside the files.
func (f *Files) showFolder(ctx context.Context, args readArgs) (chat.Result, error) {
	entries, err := walk.Entries(f.cfg.Workspace, args.Path)
	if err != nil {
		return chat.Result{}, err
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if strings.Contains(strings.ToLower(name), strings.ToLower(args.Find)) {
			names = append(names, name)
		}
	}
	head, first := args.Path+" is a folder", max(args.StartLine, 1)
	switch {
	case args.Find != "" && len(names) == 0 && f.cfg.Search != nil:
		result, err := f.cfg.Search(ctx, args.Path, args.Find)
		result.Text = head + ". In its files:\n" + result.Text
		return result, err
	case len(names) == 0:
		return chat.Result{Text: head + ". Nothing to list."}, nil
	case first > len(names):
		return step.Fail("%s, and its list ends at line %d. To see a file, give its name as path.", head, len(names)), nil
	case args.Find != "":
		head += ". These names match; give one as path to see it"
	}
	out := []string{head + ":"}
	budget := f.cfg.ResultTokens - footerTokens - tokens.Count(head)
	for i := first; i <= len(names); i++ {
		budget -= tokens.Count(names[i-1]) + 1
		if i > first && (budget < 0 || i-first == args.LineLength) {
			out = append(out, fmt.Sprintf("[%d more. Continue with start_line=%d]", len(names)-i+1, i))
			break
		}
		out = append(out, names[i-1])
	}
	return chat.Result{Text: strings.Join(out, "\n")}, nil
}

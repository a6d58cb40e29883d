package file

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/picture"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/tokens"
	"github.com/pipit/pipit/internal/tool"
)

// footerTokens is set aside in each result for saying how to continue.
const footerTokens = 48

type readArgs struct {
	Path         string `json:"path" arg:"required" doc:"a file, an image or a folder"`
	StartLine    int    `json:"start_line" doc:"the first line, from 1; negative counts from the end"`
	LineLength   int    `json:"line_length" doc:"how many lines"`
	Find         string `json:"find" doc:"show only the lines with this text"`
	StartColumn  int    `json:"start_column" arg:"rare" doc:"the first character of a long line, from 1"`
	ColumnLength int    `json:"column_length" arg:"rare" doc:"how many characters of each line"`
}

func (f *Files) readTool() tool.Tool {
	return tool.Definition[readArgs]{
		Name: "read", Family: "file",
		Description: "Read a file. Some lines begin with their number and a bar, which are not part of the file. " +
			"A long file comes in windows, each ending with how to continue.",
		Effect: func(args readArgs) step.Effect {
			if isSaved(args.Path) {
				return step.Effect{Summary: args.Path}
			}
			return step.Effect{Summary: args.Path, Reads: []string{cmp.Or(args.Path, ".")}}
		},
		Run: f.read,
	}.Tool()
}

func (f *Files) read(ctx context.Context, args readArgs, a step.Action) (chat.Result, error) {
	args.Path = cmp.Or(args.Path, ".")
	result, err := f.show(ctx, args, a.Emit)
	if err != nil && result.Text == "" && ctx.Err() == nil {
		return step.Fail("%v", f.explain("read", args.Path, err)), nil
	}
	return result, err
}

// show answers a read. An error without a result is about the file.
func (f *Files) show(ctx context.Context, args readArgs, emit chat.Emit) (chat.Result, error) {
	info, err := f.stat(args.Path)
	switch {
	case err != nil:
		return chat.Result{}, err
	case info.IsDir() && !isSaved(args.Path):
		return f.showFolder(ctx, args)
	case !info.Mode().IsRegular():
		return chat.Result{}, errSpecial
	}
	kind, err := f.sniff(args.Path)
	switch {
	case err != nil:
		return chat.Result{}, err
	case kind != "":
		result, err := f.showBinary(args.Path, kind, info)
		if err != nil {
			return result, err
		}
		return result, f.ledger.show(args.Path, func(r *record) { r.knowWhole(f.sum(args.Path)) })
	}
	if args.StartLine < 0 {
		total, err := f.countLines(ctx, args.Path)
		if err != nil {
			return chat.Result{}, err
		}
		args.StartLine += total + 1
	}
	if args.Find != "" {
		return f.find(ctx, args, info.Size())
	}
	return f.showText(ctx, args, emit)
}

// sniff returns the media type of a file that is not text, else "".
func (f *Files) sniff(name string) (string, error) {
	r, err := f.open(name)
	if err != nil {
		return "", err
	}
	defer r.Close()
	head, err := io.ReadAll(io.LimitReader(r, 4096))
	kind := http.DetectContentType(head)
	// Text can begin like a bitmap or hold control codes, but it has no NUL.
	if strings.HasPrefix(kind, "text/plain; charset=utf-16") || isSaved(name) ||
		kind != "application/pdf" && !strings.Contains(string(head), "\x00") {
		return "", err
	}
	return kind, err
}

func (f *Files) showBinary(name, kind string, info fs.FileInfo) (chat.Result, error) {
	about := fmt.Sprintf("%s is an image (%s, %d bytes)", name, kind, info.Size())
	switch {
	case !strings.HasPrefix(kind, "image/"):
		return chat.Result{Text: fmt.Sprintf("%s is binary (%s, %d bytes). Inspect it with a shell command.", name, kind, info.Size())}, nil
	case !f.cfg.Vision:
		return chat.Result{Text: about + ", and this model cannot see images."}, nil
	case info.Size() > maxFileBytes:
		return step.Fail("%s, too large to show. Scale it down first.", about), nil
	}
	data, err := f.load(name)
	if err != nil {
		return chat.Result{}, err
	}
	media, err := picture.Fit(data)
	if err != nil {
		return chat.Result{}, err
	}
	return chat.Result{Text: "Image " + name + ":", Media: []chat.Media{media}}, nil
}

func (f *Files) showText(ctx context.Context, args readArgs, emit chat.Emit) (chat.Result, error) {
	// Summed first, so that a change during the read leaves the file unread.
	sum := f.sum(args.Path)
	budget := f.cfg.ResultTokens - footerTokens
	w, err := f.window(ctx, args, budget)
	switch {
	case err != nil:
		return chat.Result{}, err
	case w.total == 0:
		return chat.Result{Text: args.Path + " is empty."}, nil
	case len(w.lines) == 0:
		return step.Fail("%s has only %s.", args.Path, plural(w.total, "line")), nil
	}
	opening := ""
	if w.full && w.first == 1 && args.LineLength <= 0 && args.StartColumn <= 1 {
		if opening = f.outline(args.Path, len(w.lines)*2/3, budget/3); opening != "" {
			if w, err = f.window(ctx, args, budget-tokens.Count(opening)); err != nil {
				return chat.Result{}, err
			}
		}
	}
	result := chat.Result{Text: opening + w.text() + w.footer()}
	if note := f.stillVisible(args.Path, sum, w); note != "" && args.StartColumn <= 1 {
		step.Intervene(emit, "skip-rereads", "%s is unchanged and still in view", args.Path)
		result.Text = note + w.footer()
	}
	return result, f.noteRead(args.Path, sum, w)
}

// noteRead records that the model has seen a window of the content with this sum.
func (f *Files) noteRead(name, sum string, w window) error {
	if isSaved(name) {
		return nil
	}
	return f.ledger.show(name, func(r *record) {
		if r.Sum != sum {
			*r = record{Sum: sum, Made: r.Made, Misses: r.Misses}
		}
		r.Shown = true
		if w.first <= r.Lines+1 && w.nextColumn == 0 {
			r.Lines = max(r.Lines, w.last())
			r.Whole = r.Whole || r.Lines == w.total
		}
	})
}

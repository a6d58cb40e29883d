package guide

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pipit/pipit/chat"
	"github.com/pipit/pipit/internal/guide/locate"
	"github.com/pipit/pipit/internal/guide/patch"
	"github.com/pipit/pipit/internal/jsonobj"
	"github.com/pipit/pipit/internal/step"
	"github.com/pipit/pipit/internal/tokens"
)

const (
	// warm is the temperature of every sample but the first.
	warm = 0.9
	// newTokens is the room for code that is yet to be written.
	newTokens = 400
	// lineTokens is the room for the rest of one line.
	lineTokens = 40
	// tie is the share of the best score from which a place is as likely as the best.
	tie = 0.97
)

// ask sends a request that stands outside the conversation.
func (j *job) ask(ctx context.Context, prompt string, req chat.Request) (chat.Reply, error) {
	req.Messages = []chat.Message{{Role: chat.RoleUser, Text: prompt}}
	req.ThinkingBudget = new(0)
	return j.Coder.Reply(ctx, req, step.Aside(j.emit))
}

// rewrites yields the model's versions of a place, up to its nth. All share one prompt.
func (j *job) rewrites(ctx context.Context, s *suspect, n int) proposals {
	return func(yield func(proposal, error) bool) {
		for s.samples < n {
			req := chat.Request{Temperature: new(min(float64(s.samples), 1) * warm), MaxTokens: 2*tokens.Count(s.Show()) + newTokens/4}
			if s.IsStub() || s.Kind == locate.File {
				req.MaxTokens += newTokens
			}
			prefilled := j.Info().Prefill
			if prefilled {
				req.Prefill, req.Stop = "```"+locate.Language(s.Path)+"\n"+s.Opening(), s.Stops()
			} else {
				req.MaxTokens += newTokens // for the words around the code
			}
			s.samples++
			j.tried = append(j.tried, s.String())
			reply, err := j.ask(ctx, j.rewritePrompt(s), req)
			var p patch.Patch
			if err == nil && reply.Finish == chat.FinishStop {
				p, _ = s.From(patch.Code(reply.Message.Text, s.Opening(), prefilled))
			}
			if !yield(proposal{s, p, fmt.Sprintf("sample %d", s.samples)}, err) {
				return
			}
		}
	}
}

// lines yields the model's version of each line of a place. Each request extends the last.
func (j *job) lines(ctx context.Context, s *suspect, temperature float64) proposals {
	return func(yield func(proposal, error) bool) {
		if !j.Settings.LineSamples || !j.Info().Prefill {
			return
		}
		for _, b := range s.Blanks() {
			reply, err := j.ask(ctx, j.blankPrompt(s), chat.Request{
				Prefill: "```" + locate.Language(s.Path) + "\n" + b.Lead, Stop: []string{"\n"}, MaxTokens: lineTokens, Temperature: &temperature,
			})
			var p patch.Patch
			if err == nil && reply.Finish == chat.FinishStop {
				p = s.Fill(b, reply.Message.Text)
			}
			if !yield(proposal{s, p, "a new line"}, err) {
				return
			}
		}
	}
}

// pick has the model choose among the places that the clues cannot tell
// apart, and moves its choice to the front. Any other answer changes nothing.
func (j *job) pick(ctx context.Context, places []locate.Place, found locate.Findings, failed outcome) error {
	var names []string
	for _, p := range places {
		if p.Kind == locate.Definition && p.Score >= tie*places[0].Score {
			names = append(names, p.String())
		}
	}
	if len(names) < prime || !j.Info().Grammar { // a few are tried sooner than asked about
		return nil
	}
	prompt := j.compose(evidence(found, failed, false), "", "Which function has the bug?\n"+strings.Join(names, "\n"), 0)
	reply, err := j.ask(ctx, prompt, chat.Request{
		Schema: jsonobj.Encode(map[string]any{"type": "string", "enum": names}), MaxTokens: lineTokens, Temperature: new(0.0),
	})
	var choice string
	if err == nil && json.Unmarshal([]byte(reply.Message.Text), &choice) == nil {
		if i := slices.IndexFunc(places, func(p locate.Place) bool { return p.String() == choice }); i > 0 {
			chosen := places[i]
			copy(places[1:], places[:i])
			places[0] = chosen
		}
	}
	return err
}

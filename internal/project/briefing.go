package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/pipit/pipit/internal/config"
	"github.com/pipit/pipit/workspace"
)

// A Briefing is what goes before the first prompt of a conversation.
type Briefing struct {
	// Text has its steadiest parts first, so that the server's cache of an
	// earlier conversation covers as much of it as can be.
	Text string
	// SkillDirs are the folders that Text invites the model to read.
	SkillDirs []string
	// Problems tell the user what was left out.
	Problems []string
}

// Brief gathers the briefing for a model with a window of that many tokens.
func Brief(ws workspace.Workspace, cfg config.Prompt, window int, withTools bool) (Briefing, error) {
	var b Briefing
	var instructions, facts string
	if cfg.ContextFiles {
		instructions, b.Problems = Instructions(ws, cmp.Or(cfg.ContextFileTokens, window/8))
	}
	skills, err := b.addSkills(ws, cfg, window/16, withTools)
	if err != nil {
		return b, err
	}
	if withTools {
		folder := ws.Dir()
		if cfg.GuidingPrompt { // a small model would copy the whole path into every call, or take it for the file's
			folder = ". (" + filepath.Base(folder) + ")"
		}
		facts = fmt.Sprintf("Folder: %s\nDate: %s\n%s", folder, time.Now().Format(time.DateOnly), Listing(ws, min(cfg.ListingTokens, window/32)))
	}
	b.Text = Paragraphs(instructions, skills, facts)
	return b, nil
}

func (b *Briefing) addSkills(ws workspace.Workspace, cfg config.Prompt, budget int, withTools bool) (string, error) {
	if cfg.Skill == "" && (!cfg.Skills || !withTools) {
		return "", nil
	}
	skills, problems := Skills(ws)
	b.Problems = append(b.Problems, problems...)
	if cfg.Skill != "" {
		skill, err := FindSkill(ws, skills, cfg.Skill)
		b.SkillDirs = []string{filepath.Dir(skill.Path)}
		return skill.Text(ws), err
	}
	for _, skill := range skills {
		b.SkillDirs = append(b.SkillDirs, filepath.Dir(skill.Path))
	}
	index, omitted := SkillIndex(ws, skills, budget)
	if omitted > 0 {
		b.Problems = append(b.Problems, fmt.Sprintf("%d skills are not listed, for lack of room: load one with --skill NAME", omitted))
	}
	return index, nil
}

package locate

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/pipit/pipit/internal/guide/failure"
	"github.com/pipit/pipit/internal/guide/trace"
	"github.com/pipit/pipit/workspace"
)

// mostPlaces is how many places Find returns.
const mostPlaces = 20

// Clues are what is known of the change to make.
type Clues struct {
	Task string
	// Command ran the tests, and Failure is its report; nil if they did not fail.
	Command string
	Failure *failure.Report
	// Runs are the lines that the tests ran, if those were recorded.
	Runs []trace.Run
	// Touched are files that were changed lately.
	Touched []string
	// Question is set if the task asks about the code, and changes none.
	Question bool
}

// Findings are the suspects, and the tests that accuse them.
type Findings struct {
	// Places are the likeliest first. None is part of a test.
	Places []Place
	// Test is an excerpt of the first failing test, and Tests all of their text.
	Test, Tests string
	// TestFiles hold the failing tests.
	TestFiles []string
	// Code is lines of the project in the language of the first place, those near the places first.
	Code []string
	// NamesTest is set if the only files that the task names are tests.
	NamesTest bool
}

type ranking struct {
	*project
	Clues
	inTask []string // files
	tests  []failing
	score  reach
	asked  map[*unit]bool // named by the task
	hot    map[*unit][]int
	blame  map[*file]map[int]float64 // by line
	// readers is the result of testsAndSuspects.
	readers string
}

// Find ranks the places in a workspace by the clues.
func Find(ctx context.Context, ws workspace.Workspace, c Clues) Findings {
	r := &ranking{project: list(ctx, ws), Clues: c, score: reach{}, asked: map[*unit]bool{}, hot: map[*unit][]int{}}
	r.inTask = r.filesIn(c.Task)
	r.checks = r.checksIn(c.Command)
	r.loadRelevant(ctx)
	if c.Failure != nil {
		r.tests = r.failingTests(*c.Failure, c.Command+" "+c.Task)
		r.score = r.suspicion(r.tests)
		r.byFrames(c.Failure.Traces, true)
		r.byTestNames()
		r.byWords(r.failureWords(), 0.4)
		r.byPriors()
		r.byRuns()
	}
	r.byFrames(failure.Parse(c.Task).Traces, false)
	r.byWords(c.Task, 0.5)
	r.byTask()
	if c.Question { // the answer is often in what the likely code uses
		r.spread(r.score)
	}

	found := Findings{Places: r.places(), NamesTest: len(r.inTask) > 0 && !slices.ContainsFunc(r.inTask, func(name string) bool { return !r.isTest(name) })}
	for i, p := range found.Places[:min(len(found.Places), 3)] {
		found.Places[i].Background = r.background(p)
	}
	found.Code = r.codeNear(found.Places)
	for _, t := range r.tests {
		if found.Test == "" && !t.inert() {
			found.Test = t.withData()
		}
		if !slices.Contains(found.TestFiles, t.file.path) {
			found.TestFiles = append(found.TestFiles, t.file.path)
			found.Tests += t.file.text(1, len(t.file.lines)) + "\n"
		}
	}
	if found.Test == "" && len(r.tests) > 0 { // it failed at an import
		units := r.tests[0].file.units
		if i := slices.IndexFunc(units, func(u *unit) bool { return !u.inert() }); i >= 0 {
			found.Test = failing{unit: units[i]}.withData()
		}
	}
	return found
}

// loadRelevant loads the files that the clues name, and then those that they lead to.
func (r *ranking) loadRelevant(ctx context.Context) {
	anchors := slices.Concat(r.inTask, r.filesIn(r.Command), r.Touched)
	text := r.Task
	if r.Failure != nil {
		for _, frame := range slices.Concat(r.Failure.Traces...) {
			if f := r.fileOf(frame); f != nil && !slices.Contains(anchors, f.path) {
				if anchors = append(anchors, f.path); f.at(frame.Line) != nil {
					text += "\n" + f.at(frame.Line).code()
				}
			}
		}
		for _, t := range r.Failure.Tests[:min(len(r.Failure.Tests), 3)] {
			anchors, text = append(anchors, r.resolve(t.File)...), text+" "+t.Name
		}
	}
	const mostAnchors = 20
	anchors = anchors[:min(len(anchors), mostAnchors)]
	for _, name := range anchors {
		r.load(name)
	}
	var names []string
	for _, name := range identifiers(text) {
		if len(name) > 2 && !filler(strings.ToLower(name)) {
			names = append(names, name)
		}
	}
	r.gather(ctx, anchors, names)
}

// byFrames credits the units that a stack or a compiler points at.
func (r *ranking) byFrames(traces [][]failure.Frame, ran bool) {
	best := reach{}
	for _, trace := range traces {
		weight := 1.0
		for _, frame := range trace {
			f := r.fileOf(frame)
			if f == nil || f.at(frame.Line) == nil || f.at(frame.Line).test {
				continue
			}
			u := f.at(frame.Line)
			best[u], r.asked[u] = max(best[u], weight), r.asked[u] || !ran
			if !slices.Contains(r.hot[u], frame.Line) {
				r.hot[u] = append(r.hot[u], frame.Line)
			}
			for used, sure := range r.uses(u) { // what returned a bad value is off the stack
				best[used] = max(best[used], weight*sure*0.25)
			}
			weight *= 0.5
		}
	}
	for u, weight := range best {
		r.score[u] += 0.8 * weight
	}
}

// byTestNames credits the units that the failing tests are named after.
func (r *ranking) byTestNames() {
	share := 1 / float64(max(len(r.tests), 1))
	for _, t := range r.tests {
		title := terms(t.name + " " + t.parent)
		for _, u := range r.units {
			if u.test || !u.function {
				continue
			}
			own := u.nameTerms()
			if len(own) > 0 && !slices.ContainsFunc(own, func(term string) bool { return !slices.Contains(title, term) }) {
				r.score[u] += share * (0.05 + 0.5*min(r.score[u], 0.6)) * math.Sqrt(float64(len(own))/float64(len(title)))
			}
			if bare(u.file.path) == bare(t.file.path) {
				r.score[u] += share * (0.02 + 0.2*min(r.score[u], 0.6))
			}
		}
	}
}

// failureWords returns the names of the failing tests, and what the first of them says and does.
func (r *ranking) failureWords() string {
	var words []string
	for i, t := range r.tests[:min(len(r.tests), 5)] {
		if words = append(words, t.name, t.parent); i == 0 && t.line > 0 {
			words = append(words, t.file.text(t.line, t.line))
		}
	}
	return strings.Join(append(words, r.Failure.Values...), " ")
}

var sideline = pattern(`(^|/)(examples?|docs?|bench\w*|scripts|setup)[/.]`)

// byPriors weighs units by how often their like holds a fault.
func (r *ranking) byPriors() {
	for u := range r.score {
		switch lines := float64(u.last - u.body() + 1); {
		case len(r.hot[u]) > 0:
		case sideline().MatchString(u.file.path):
			r.score[u] *= 0.3
		case !u.function:
			r.score[u] *= 0.5
		default:
			r.score[u] *= 0.7 + 0.3*min(lines/15, 1)
		}
	}
}

func (u *unit) nameTerms() []string {
	if u.terms == nil {
		u.terms = append([]string{}, terms(strings.Join(u.defines, " "))...)
	}
	return u.terms
}

// byWords adds up to weight for sharing rare words with text, most of all in a name.
func (r *ranking) byWords(text string, weight float64) {
	query := slices.Compact(slices.Sorted(slices.Values(terms(text))))
	const mostTerms = 40
	query = query[:min(len(query), mostTerms)]
	hits, holders := map[*unit][]float64{}, make([]int, len(query))
	for _, u := range r.units {
		if u.test || len(query) == 0 {
			continue
		}
		lower := strings.ToLower(u.file.text(u.doc, u.last))
		if isSettings(u.file.path) { // as in config/production.json
			lower += " " + u.file.path
		}
		hits[u] = make([]float64, len(query))
		for i, term := range query {
			if slices.Contains(u.nameTerms(), term) {
				hits[u][i] = 2
			}
			if n := float64(strings.Count(lower, term)); n > 0 && len(term) > 2 || hits[u][i] > 0 {
				hits[u][i] += n / (n + 0.5 + float64(len(lower))/1000)
				holders[i]++
			}
		}
	}
	for u, hit := range hits {
		sum := 0.0
		for i, h := range hit {
			sum += h * math.Log(1+float64(len(hits))/float64(1+holders[i]))
		}
		r.score[u] += weight * sum / (sum + 8)
	}
}

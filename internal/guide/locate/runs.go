package locate

import (
	"math"
	"slices"
	"strings"

	"github.com/pipit/pipit/internal/guide/trace"
)

const (
	// benefit is the score of a unit that the failing tests ran, however little the text points at it.
	benefit = 0.3
	// More blamed lines than usualLines are more room for the fault, which counts to the power of sizeWeight.
	usualLines, sizeWeight = 6, 0.3
)

// A run is a trace.Run, in the project's files.
type run struct {
	lines map[*file][]int
	// failed is the recorder's word. It ran code under test, some test, or a test that is known to fail.
	failed, inCode, inTest, inFailing bool
}

// byRuns weighs units by their most telling line.
func (r *ranking) byRuns() {
	if r.blame = blame(r.verdicts()); len(r.blame) == 0 {
		return
	}
	needed := reach{}
	for _, u := range r.units {
		if most := r.blamed(u.file, u.body(), u.last); most > 0 {
			for other, sure := range r.uses(u) {
				needed[other] = max(needed[other], most*sure)
			}
		}
	}
	for _, u := range r.units {
		switch most := r.blamed(u.file, u.body(), u.last); {
		case most > 0:
			r.score[u] = (benefit + r.score[u]) * most * most * math.Pow(r.mass(u)/usualLines, sizeWeight)
		case len(r.hot[u]) > 0:
		case u.function:
			r.score[u] *= 0.1
		default: // a table or a constant is made before any test runs
			r.score[u] = (benefit + r.score[u]) * (0.1 + 0.3*needed[u])
		}
	}
}

// blame scores each line that the failed runs ran much as the Ochiai coefficient
// does: it is 1 where most of them ran, and the fewest of the others.
func blame(failed, passed []run) map[*file]map[int]float64 {
	scores, inPassed, best := tally(failed), tally(passed), 0.0
	for f, lines := range scores {
		for n, count := range lines {
			if u := f.at(n); u == nil || u.test {
				delete(lines, n)
				continue
			}
			lines[n] = count * math.Sqrt(count/(count+inPassed[f][n]))
			best = max(best, lines[n])
		}
	}
	for _, lines := range scores {
		for n := range lines {
			lines[n] /= best
		}
	}
	return scores
}

// blamed returns the highest blame among some lines of a file.
func (r *ranking) blamed(f *file, first, last int) (most float64) {
	for n := first; n <= last && r.blame[f] != nil; n++ {
		most = max(most, r.blame[f][n])
	}
	return most
}

// mass is about how many of a unit's lines are as much to blame as its worst.
func (r *ranking) mass(u *unit) (lines float64) {
	most := r.blamed(u.file, u.body(), u.last)
	for n := u.body(); n <= u.last; n++ {
		if line := u.file.lines[n-1]; len(strings.TrimSpace(line)) > 2 && !IsComment(line) {
			share := r.blame[u.file][n] / most
			lines += share * share
		}
	}
	return lines
}

func tally(runs []run) map[*file]map[int]float64 {
	counts := map[*file]map[int]float64{}
	for _, run := range runs {
		for f, lines := range run.lines {
			if counts[f] == nil {
				counts[f] = map[int]float64{}
			}
			for _, n := range lines {
				counts[f][n]++
			}
		}
	}
	return counts
}

// verdicts sorts the runs that reached code under test.
func (r *ranking) verdicts() (failed, passed []run) {
	var runs []run
	files := map[string]*file{}
	for _, recorded := range r.Runs {
		next := r.runOf(recorded, files)
		if last := len(runs) - 1; next.inCode {
			runs = append(runs, next)
		} else if last >= 0 && next.failed && !next.inTest { // an assertion on what was computed before it
			runs[last].failed = true
		}
	}
	// A test that is skipped, or expected to fail, also ends with an exception.
	fails := func(x run) bool { return x.failed && (x.inFailing || !x.inTest) }
	if !slices.ContainsFunc(runs, fails) {
		fails = func(x run) bool { return x.inFailing }
	}
	for _, x := range runs {
		if fails(x) {
			failed = append(failed, x)
		} else if !x.failed {
			passed = append(passed, x)
		}
	}
	return failed, passed
}

func (r *ranking) runOf(recorded trace.Run, files map[string]*file) run {
	x := run{lines: map[*file][]int{}, failed: recorded.Failed}
	for name, lines := range recorded.Lines {
		f, known := files[name]
		if !known {
			f = r.recordedFile(name)
			files[name] = f
		}
		if f == nil {
			continue
		}
		x.lines[f] = slices.Compact(slices.Sorted(slices.Values(lines)))
		for _, n := range x.lines[f] {
			if u := f.at(n); u != nil {
				x.inCode = x.inCode || !u.test
				x.inTest = x.inTest || u.test && u.function && strings.HasPrefix(u.name, "test")
				x.inFailing = x.inFailing || u.test && slices.ContainsFunc(r.tests, func(t failing) bool { return t.unit == u })
			}
		}
	}
	return x
}

// recordedFile returns the project's file whose path is the longest ending of name.
func (p *project) recordedFile(name string) *file {
	for ok := true; ok; _, name, ok = strings.Cut(name, "/") {
		if slices.Contains(p.byBase[name[strings.LastIndexByte(name, '/')+1:]], name) {
			return p.load(name)
		}
	}
	return nil
}

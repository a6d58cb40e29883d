package locate

import (
	"cmp"
	"slices"
	"strings"
)

// places turns the best units into places, among those for what is missing.
func (r *ranking) places() []Place {
	var units []*unit
	for _, u := range r.units {
		if !u.test && r.score[u] > 0 && (len(r.hot[u]) > 0 || !u.inert()) {
			if u.function && isStub(u.code()) {
				r.score[u] *= 1.5
			}
			units = append(units, u)
		}
	}
	slices.SortStableFunc(units, func(a, b *unit) int { return cmp.Compare(r.score[b], r.score[a]) })
	places, whole := r.additions(), map[*file]bool{}
	for _, u := range units[:min(len(units), mostPlaces)] {
		section := isSettings(u.file.path) && strings.HasPrefix(u.code(), "[") && len(u.file.units) > 1
		if f := u.file; !whole[f] && f.small() {
			whole[f] = true
			places = append(places, Place{Kind: File, Path: f.path, Doc: 1, First: 1, Last: len(f.lines), Named: r.asked[u], Hot: r.hot[u], Score: r.score[u] * 0.6})
			if !u.function && !section {
				places[len(places)-1].Score = r.score[u]
			} else if u.function && !slices.ContainsFunc(f.units, func(other *unit) bool { return other != u && !other.inert() }) && r.Failure != nil && !r.Failure.Broken {
				places = places[:len(places)-1] // the function is all of it
			}
		}
		if u.function || section || !whole[u.file] {
			places = append(places, r.parts(u)...)
		}
	}
	slices.SortStableFunc(places, func(a, b Place) int { return cmp.Compare(b.Score, a.Score) })
	return places[:min(len(places), mostPlaces)]
}

// parts scores the places of one unit. Of several, the one that the clues point at goes first.
func (r *ranking) parts(u *unit) []Place {
	parts := u.places()
	query, weights := terms(r.Task), make([]float64, len(parts))
	if r.Failure != nil {
		query = append(query, terms(r.failureWords())...)
	}
	for i := range parts {
		p := &parts[i]
		p.Hot = slices.DeleteFunc(slices.Clone(r.hot[u]), func(n int) bool { return n < p.First || n > p.Last })
		lower := strings.ToLower(u.file.text(p.First, p.Last))
		weights[i] = 1 + 3*float64(len(p.Hot))
		if most := r.blamed(u.file, p.First, p.Last); most > 0 {
			p.Blame, weights[i] = r.blame[u.file], weights[i]+20*most
		}
		for _, term := range query {
			if strings.Contains(lower, term) {
				weights[i]++
			}
		}
	}
	for score := r.score[u]; len(parts) > 0 && slices.Max(weights) > 0; score *= 0.7 {
		i := slices.Index(weights, slices.Max(weights))
		parts[i].Named, parts[i].Score, weights[i] = r.asked[u], score, 0
	}
	return parts
}

var stub = pattern(`(?im)^\s*(pass|\.\.\.)\s*$|not ?implemented|unimplemented|\btodo\b|\{\s*\}\s*;?\z`)

// isStub reports whether code stands in for a function that is yet to be written.
func isStub(code string) bool { return strings.Count(code, "\n") < 4 && stub().MatchString(code) }

// IsStub reports whether the lines of a function hold no work yet.
func IsStub(lines []string) bool {
	if start, end := Docstring(lines); end > start {
		lines = slices.Concat(lines[:start], lines[end:])
		if len(lines) == start {
			return true
		}
	}
	return isStub(strings.Join(lines, "\n"))
}

// codeNear returns Findings.Code.
func (r *ranking) codeNear(places []Place) (lines []string) {
	const mostLines = 8000
	var units []*unit
	for _, p := range places {
		if f := r.files[p.Path]; f != nil {
			units = append(units, f.units...)
		}
	}
	taken := map[*unit]bool{}
	for _, u := range append(units, r.units...) {
		if len(places) > 0 && len(lines) < mostLines && !u.test && !taken[u] && Language(u.file.path) == Language(places[0].Path) {
			taken[u], lines = true, append(lines, u.file.lines[u.body()-1:u.last]...)
		}
	}
	return lines[:min(len(lines), mostLines)]
}

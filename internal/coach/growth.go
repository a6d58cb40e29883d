package coach

import "bytes"

const (
	// mostStairs is how often a line may come again at once, each time further in.
	mostStairs = 10
	// allStutters has a bit for each length, 2 to 6, of a run of one part within a name.
	allStutters = 0b1111100
	// longestLine is how much of a line is read.
	longestLine = 1 << 10
)

// A growth finds the loops in code that never repeat exactly, because each
// round is longer: a line nested in itself, or x_max, x_max_max, x_max_max_max.
type growth struct {
	line, last []byte
	stairs     int

	part     []byte
	stutters uint
}

// add takes one byte, and reports whether the stream now loops. In a call's
// arguments, which are escaped, lines end with the two bytes \n.
func (g *growth) add(b byte, escaped bool) bool {
	if b != '\n' && (!escaped || b != 'n' || !bytes.HasSuffix(g.line, []byte(`\`))) && len(g.line) < longestLine {
		g.line = append(g.line, b)
		return false
	}
	loops := g.descends() || g.stammers()
	g.last, g.line = g.line, g.last[:0]
	return loops
}

func (g *growth) descends() bool {
	const shortest = 16 // brackets and tags nest for good reasons
	now, before := unindented(g.line), unindented(g.last)
	if g.stairs++; len(now) < shortest || len(g.line) <= len(g.last) || !bytes.Equal(now, before) {
		g.stairs = 0
	}
	return g.stairs == mostStairs
}

func unindented(line []byte) []byte {
	for line = bytes.TrimSpace(line); bytes.HasPrefix(line, []byte(`\t`)); {
		line = line[2:]
	}
	return line
}

func (g *growth) stammers() bool {
	for name := range bytes.FieldsFuncSeq(g.line, func(r rune) bool { return r != '_' && (r|0x20 < 'a' || r|0x20 > 'z') }) {
		parts := bytes.Split(name, []byte("_"))
		part, run := parts[len(parts)-1], 1
		for run < len(parts) && bytes.Equal(parts[len(parts)-1-run], part) {
			run++
		}
		if run < 2 || len(part) < 2 {
			continue
		}
		if !bytes.Equal(part, g.part) {
			g.part, g.stutters = bytes.Clone(part), 0
		}
		g.stutters |= 1 << run
	}
	return g.stutters&allStutters == allStutters
}

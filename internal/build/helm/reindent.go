package helm

import (
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// maxLinesBack is how far above the parser's complaint a misplaced line is looked for.
const maxLinesBack = 3

// misplacedLine returns the line of template text that is indented wrongly. The
// parser often trips only below it, so each suspect is moved in line with its
// neighbours, and the move that leaves the soundest object decides.
func (m *manifest) misplacedLine(broken int) (line int, found bool) {
	fewest := math.MaxInt
	for _, suspect := range m.suspects(broken) {
		for _, indent := range m.likelyIndents(suspect) {
			// Of two moves that are as good, the one to an odd column is the less likely.
			if faults, parses := m.faultsWithIndent(suspect, indent); parses && 2*faults+indent%2 < fewest {
				line, fewest = suspect, 2*faults+indent%2
			}
		}
	}
	leader, isTraced := m.leader(line)
	return line, isTraced && leader.Action == nil && line != broken
}

// suspects lists a line, the few above it, and the last one that is less deep: a
// key that is too shallow takes in what follows, until its own next sibling.
func (p part) suspects(broken int) []int {
	var lines []int
	// Indenting the first line would only make the parser drop the rest.
	for line := broken; p.lineBefore(line) > 0; line = p.lineBefore(line) {
		isShallower := indentOf(p.File.Line(line)) < indentOf(p.File.Line(broken))
		if isShallower || len(lines) <= maxLinesBack {
			lines = append(lines, line)
		}
		if isShallower && len(lines) > maxLinesBack {
			break
		}
	}
	return lines
}

func (p part) likelyIndents(line int) []int {
	own, above, below := indentOf(p.File.Line(line)), 0, 0
	if before := p.lineBefore(line); before > 0 {
		above = indentOf(p.File.Line(before))
	}
	if line < p.File.LineCount() {
		below = indentOf(p.File.Line(line + 1))
	}
	indents := []int{above, above + 2, below, below - 2, own - 2, own - 1, own + 1, own + 2}
	slices.Sort(indents)
	return slices.DeleteFunc(slices.Compact(indents), func(indent int) bool { return indent < 0 || indent == own })
}

// faultsWithIndent counts the repeated, unknown and mistyped fields that the
// document would have with one line moved.
func (m *manifest) faultsWithIndent(line, indent int) (faults int, parses bool) {
	start := m.File.LineStart(line)
	text := m.File.Text[:start] + strings.Repeat(" ", indent) + strings.TrimLeft(m.File.Text[start:], " ")
	if yaml.Unmarshal([]byte(text), new(any)) != nil {
		return 0, false // this spares the search for the place of the error
	}
	documents := source.ParseYAML(source.NewFile("", []byte(text)))
	if len(documents) != 1 || documents[0].Fields() == nil {
		return 0, false
	}
	moved := &manifest{part: part{Document: documents[0]}, render: m.render}
	source.Walk(moved.Data, nil, func(path source.Path, value any) {
		if moved.isUnknownField(path) || value != nil && !moved.fits(path, value) {
			faults++
		}
	})
	return faults + len(moved.RepeatedKeys()), true
}

// swallowedKey finds a field that is indented too far, and so has become the
// content of the empty field above it.
func (m *manifest) swallowedKey(path source.Path, value any) (source.Path, bool) {
	fields, _ := value.(map[string]any)
	for key := range fields {
		if len(fields) == 1 && !m.fits(path, value) && m.isKnownField(path.Parent().Child(key)) {
			return path.Child(key), true
		}
	}
	return nil, false
}

package helm

import (
	"cmp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// An indented block is the lines that one indent or nindent action wrote.
type indented struct {
	action *templates.Action
	// first is its first line in the document, and indent that line's indentation.
	first, indent int
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// keyDepth is a line's indentation with the dashes of the items that it starts.
func keyDepth(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }

func (p part) isItem(line int) bool {
	return strings.HasPrefix(strings.TrimSpace(p.File.Line(line)), "- ")
}

// lineBefore returns the nearest line above that holds YAML, or 0.
func (p part) lineBefore(line int) int {
	for line--; line > 0; line-- {
		if text := strings.TrimSpace(p.File.Line(line)); text != "" && text[0] != '#' {
			break
		}
	}
	return line
}

// noDeeperAbove returns the nearest line above that is indented by at most indent, or 0.
func (p part) noDeeperAbove(line, indent int) int {
	above := p.lineBefore(line)
	for above > 0 && indentOf(p.File.Line(above)) > indent {
		above = p.lineBefore(above)
	}
	return above
}

// leader returns the writer of a line's first character.
func (m *manifest) leader(line int) (templates.Segment, bool) {
	start := m.File.LineSpan(line).Start
	writers := visible(m.writers(m.File.Span(start, start+1)))
	if line == 0 || len(writers) == 0 {
		return templates.Segment{}, false
	}
	return writers[0], true
}

// maxBlockLines bounds the search for a block's first line, which is slow.
const maxBlockLines = 300

// blocksAround lists the indented blocks that hold a line, innermost first.
func (m *manifest) blocksAround(writer templates.Segment, line int) []indented {
	var blocks []indented
	action := cmp.Or(writer.Action, writer.Guard)
	for first := line; action != nil; action = action.Guard {
		if !action.Site.Calls("indent", "nindent") || !action.Site.InFile() {
			continue
		}
		for {
			above, found := m.leader(m.lineBefore(first))
			if !found || !isWithin(above, action) {
				break
			}
			if first = m.lineBefore(first); line-first > maxBlockLines {
				return blocks
			}
		}
		blocks = append(blocks, indented{action: action, first: first, indent: indentOf(m.File.Line(first))})
	}
	return blocks
}

// drift compares where a block's lines start with where its action stands in the
// template, which is nearly always where its author means them to start.
func (m *manifest) drift(block indented) int {
	span := block.action.Site.Span
	line := span.File.Line(span.From().Line)
	if indentOf(line) != span.From().Column-1 || indentOf(line) == 0 || !isInTemplate(block.action) {
		return 0
	}
	return block.indent - indentOf(line)
}

// isInTemplate reports whether no enclosing call can have indented an action's text.
func isInTemplate(action *templates.Action) bool {
	for guard := action.Guard; guard != nil; guard = guard.Guard {
		if !asWriter(guard).IsBlock() {
			return false
		}
	}
	return true
}

// misindenter returns the action that put a key at the wrong depth, or nil. The
// key is then at the top of a block that is not below the key before it.
func (m *manifest) misindenter(writer templates.Segment, path source.Path, key source.Span) *templates.Action {
	line := key.From().Line
	for _, block := range m.blocksAround(writer, line) {
		if indentOf(m.File.Line(line)) != block.indent || m.lineBefore(block.first) == 0 {
			continue
		}
		above := strings.TrimRight(m.File.Line(m.lineBefore(block.first)), " ")
		depth := keyDepth(above)
		if m.isItem(block.first) {
			depth-- // a list may be as deep as its key
		}
		opens := strings.HasSuffix(above, ":")
		// A list's items are right at the depth of their key, so a map there is the value's fault.
		kind := m.typeAt(path.Parent().Child(strings.Trim(above, " -:")))
		if opens && depth == block.indent && m.drift(block) <= 0 && kind != nil && kind.Shape == api.List {
			return nil
		}
		if opens && depth >= block.indent || !opens && m.drift(block) != 0 {
			return block.action
		}
	}
	return unindented(writer, indentOf(m.File.Line(line)))
}

// unindented returns the action that lacks an nindent: it stands deeper in its
// template than a key that it wrote, so only its first line is in place.
func unindented(writer templates.Segment, indent int) *templates.Action {
	for action := cmp.Or(writer.Action, writer.Guard); action != nil; action = action.Guard {
		span := action.Site.Span
		if asWriter(action).IsBlock() || !isInTemplate(action) {
			continue
		}
		depth := indentOf(span.File.Line(span.From().Line))
		if depth == span.From().Column-1 && indent < depth && !strings.HasPrefix(span.Text(), "{{-") && !action.Site.Calls("indent", "nindent") {
			return action
		}
	}
	return nil
}

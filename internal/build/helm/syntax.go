package helm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// syntaxError reports a document that is not YAML, or not a map.
func (m *manifest) syntaxError() []model.Finding {
	r := m.render
	if slices.ContainsFunc(r.result.Failures, func(f templates.Failure) bool { return f.Template == m.name }) {
		return nil // it went on without a value that it needs
	}
	finding := model.Finding{Rule: model.RuleSyntax, Message: "the template writes text that is not a Kubernetes object"}
	line := m.Document.Locate(nil, source.Value).Span.From().Line
	if m.Err != nil {
		finding = model.SyntaxFinding(m.Err)
		finding.Message, line = "the template renders "+finding.Message, m.Err.Span.From().Line
	}
	if above := m.lineBefore(line); m.Err != nil && m.lacksColon(above, line) {
		finding.Message, line = `the template renders invalid YAML: a key needs ":" and a space after it`, above
	}
	b := m.blameLine(line)
	location := m.place(b, nil)
	finding = model.At(location, finding.Rule, finding.Message)
	if trim, found := m.joiningTrim(line); found {
		finding = model.Finding{Rule: finding.Rule, Span: trim, Message: `the template renders invalid YAML: "-}}" joins the next line to the one before`}
		finding.Help = `write "}}" here, which keeps the line break`
	}
	if r.isShowable(m, line) {
		finding.Notes = append(finding.Notes, source.Related{Message: "the rendered line is: " + strings.TrimSpace(m.File.Line(line))})
	}
	return []model.Finding{finding}
}

// joiningTrim finds a "-}}" that has pulled a key up to the end of a rendered line.
func (m *manifest) joiningTrim(line int) (source.Span, bool) {
	for i, writer := range visible(m.writers(m.File.LineSpan(line))) {
		if i == 0 || writer.Action != nil || !writer.Site.InFile() || !strings.Contains(writer.Text, ":") {
			continue
		}
		text := writer.Span()
		before := strings.TrimRight(text.File.Text[:text.Start], " \t\n")
		trim := text.File.Span(max(len(before)-len("-}}"), 0), len(before))
		// A helper's first line is meant to go wherever its caller puts it.
		if trim.Text() == "-}}" && trim.From().Line < text.From().Line && !text.File.External && !strings.Contains(text.File.Line(trim.From().Line), "define") {
			return trim, true
		}
	}
	return source.Span{}, false
}

// lacksColon reports whether a line is the first key of a map but for its colon.
// The parser takes it for text, and trips on the key below.
func (p part) lacksColon(line, next int) bool {
	if line == 0 {
		return false
	}
	text := p.File.Line(line)
	depth := keyDepth(text)
	isFirst := p.lineBefore(line) == 0 || strings.HasSuffix(p.File.Line(p.lineBefore(line)), ":") || depth > indentOf(text)
	return isFirst && !strings.Contains(text[depth:]+" ", ": ") && depth <= indentOf(p.File.Line(next)) &&
		strings.Contains(p.Err.Message, `unexpected ":"`)
}

// maxShownLine is the longest rendered line that a note repeats.
const maxShownLine = 120

func (r *Render) isShowable(m *manifest, line int) bool {
	text, writers := m.File.Line(line), m.writers(m.File.LineSpan(line))
	isSensitive := func(read templates.Read) bool {
		return r.IsSensitive(read.Path) || source.IsCollection(r.value(read.Path))
	}
	return slices.ContainsFunc(visible(writers), isAction) && len(text) <= maxShownLine && !secret.InLine(m.File, line) &&
		!slices.ContainsFunc(readsOf(writers), isSensitive)
}

// blameLine finds what broke a line. The parser often trips only on the next
// one, so the line above is a suspect too.
func (m *manifest) blameLine(line int) blame {
	otherKind, isOtherKind := m.blameOtherKindAbove(line)
	for _, suspect := range []int{line, m.lineBefore(line)} {
		leader, found := m.leader(suspect)
		if !found {
			continue
		}
		if b, isValues := m.blameLineOnValue(suspect, suspect == line); isValues {
			return b
		}
		if suspect != line && isOtherKind {
			break // which explains the line above better than its indentation does
		}
		for _, block := range m.blocksAround(leader, suspect) {
			if m.drift(block) != 0 && (suspect != line || indentOf(m.File.Line(line)) <= block.indent) {
				return blame{writer: asWriter(block.action)}
			}
		}
	}
	if isOtherKind {
		return otherKind
	}
	if m.Err != nil && !m.Err.OverLimit {
		if misplaced, found := m.misplacedLine(line); found {
			return blame{writer: visible(m.writers(m.File.LineSpan(misplaced)))[0], trust: source.Derived}
		}
	}
	writers := visible(m.writers(m.File.LineSpan(line)))
	if len(writers) == 0 {
		return blame{}
	}
	b := blame{writer: writers[0], trust: source.Derived}
	if copied, isCopied := m.blameCopiedText(b.writer); isCopied {
		return copied
	}
	if at := slices.IndexFunc(writers, isAction); at >= 0 {
		b.writer = asWriter(writers[at].Inline)
		if reads := readsOf(writers); len(reads) > 0 {
			b.value = reads[0].Path
		}
	}
	return b
}

// blameLineOnValue finds a value on a line that is unknown, or of another kind
// than the template expects.
func (m *manifest) blameLineOnValue(line int, isBroken bool) (blame, bool) {
	r := m.render
	for _, writer := range m.writers(m.File.LineSpan(line)) {
		for _, read := range ownReads(writer) {
			b, value := blame{writer: writer, value: read.Path, onValue: true, trust: source.Derived}, r.value(read.Path)
			original, _ := r.overridden(read.Path)
			standsAlone := strings.TrimSpace(writer.Printed) == strings.TrimSpace(m.File.Line(line))
			leavesHole := writer.Printed == "" && len(ownReads(writer)) == 1 || isBroken && strings.HasSuffix(writer.Printed, ":")
			switch {
			case writer.IsBlock():
			case r.isUnknown(read.Path), leavesHole && r.mayBeSupplied(read.Path):
				b.trust = source.Unknown
				return b, true
			case source.IsEmpty(value):
			case original != nil && kindOf(original) != kindOf(value) && (source.IsCollection(original) || source.IsCollection(value)),
				writer.Site.Calls(serialisers...) && !source.IsCollection(value) && standsAlone,
				isBroken && strings.Contains(writer.Printed, fmt.Sprintf("%%!s(%T=%[1]v)", value)), // printf was given no string
				isBroken && source.IsCollection(value) && m.startsOtherKind(writer, line):
				return b, true
			}
		}
	}
	return blame{}, false
}

// startsOtherKind reports whether toYaml starts a list among the keys of a map,
// or a map among the items of a list, at the depth that its author meant.
func (m *manifest) startsOtherKind(writer templates.Segment, line int) bool {
	_, clashes := m.clashAbove(line)
	return clashes && m.serialisesInPlace(writer, line) && strings.TrimSpace(writer.Printed[:writer.Offset()]) == ""
}

// blameOtherKindAbove finds the same fault where the template's own lines come second.
func (m *manifest) blameOtherKindAbove(line int) (blame, bool) {
	above, clashes := m.clashAbove(line)
	writer, found := m.leader(above)
	if !clashes || !found || !m.serialisesInPlace(writer, above) && !m.opensValue(writer, above) || len(ownReads(writer)) != 1 {
		return blame{}, false
	}
	return blame{writer: writer, value: ownReads(writer)[0].Path, onValue: true, trust: source.Derived}, true
}

// opensValue reports whether toYaml writes a map first below a key that is no
// deeper. No other indentation would let a list's items follow it.
func (m *manifest) opensValue(writer templates.Segment, line int) bool {
	blocks := m.blocksAround(writer, line)
	if !writer.Site.Calls(serialisers...) || len(blocks) == 0 {
		return false
	}
	key := m.File.Line(m.lineBefore(blocks[0].first))
	return strings.HasSuffix(key, ":") && keyDepth(key) <= blocks[0].indent && !m.isItem(line)
}

func (m *manifest) serialisesInPlace(writer templates.Segment, line int) bool {
	return writer.Site.Calls(serialisers...) &&
		(indentOf(m.File.Line(line)) == writer.Site.Span.From().Column-1 || !isInTemplate(writer.Action) || m.followsScalarField(line))
}

// followsScalarField reports whether a line is an item right below a finished field
// of a plain map, at that field's depth. No other indentation would make it valid.
func (p part) followsScalarField(line int) bool {
	indent, above := indentOf(p.File.Line(line)), p.lineBefore(line)
	if above == 0 || !p.isItem(line) || p.isItem(above) || indentOf(p.File.Line(above)) != indent || !strings.Contains(strings.TrimSpace(p.File.Line(above)), ": ") {
		return false
	}
	parent := p.noDeeperAbove(line, indent-1)
	return parent > 0 && !p.isItem(parent)
}

// clashAbove returns the last line above that is no deeper, and whether the two
// are a list item and a key at one depth.
func (p part) clashAbove(line int) (above int, clashes bool) {
	indent := indentOf(p.File.Line(line))
	above = p.noDeeperAbove(line, indent)
	return above, above > 0 && indentOf(p.File.Line(above)) == indent && p.isItem(above) != p.isItem(line)
}

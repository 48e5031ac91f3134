package helm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A blame says which template text wrote a field, which value went into it, and
// which of the two is to be edited.
type blame struct {
	// writer has no Site if the field could not be traced.
	writer templates.Segment
	// value and part are in the render's values. value is nil if none took part.
	value   source.Path
	part    source.Part
	onValue bool
	// line, if set, is in a string value or a file that the action copied out.
	line  source.Span
	trust source.Trust
}

// explained is the place of a field whose fault has a finding elsewhere.
func (m *manifest) explained() source.Location {
	return source.Location{Span: m.template.File.Span(0, 0), Trust: source.Enclosing, Explained: true}
}

// Locate implements source.Origin for the manifest's data.
func (m *manifest) Locate(path source.Path, part source.Part) source.Location {
	if existing := path.Existing(m.Data); len(existing) < len(path) {
		return m.Locate(existing, source.Key).AtMost(source.Enclosing)
	}
	if part == source.Value && strings.Contains(source.Get[string](m.Data, path...), templates.Awaited) {
		return m.explained() // the value that is not set has a finding of its own
	}
	var location source.Location
	if span, isLiteral := m.literalType(path, part); isLiteral {
		location.Span = span
	} else {
		location = m.place(m.blame(path, part), path)
	}
	if m.isOtherUnderHelm3(path, part) {
		location.Trust = source.Unknown
		location.Via = append(slices.Clip(location.Via), source.Related{Message: "Helm 3 renders this otherwise, and the repository does not show which Helm installs it"})
	}
	return location
}

// literalType finds a kind or apiVersion whose line is in the template just once.
// Many clean charts have a note there, which should not cost a traced render.
func (m *manifest) literalType(path source.Path, part source.Part) (source.Span, bool) {
	if len(path) != 1 || path[0] != "kind" && path[0] != "apiVersion" || m.template.File.External {
		return source.Span{}, false
	}
	token := m.Document.Locate(path, part).Span
	at, found := templates.SameLine(m.File.Text, token.Start, m.template.File.Text)
	span := m.template.File.Span(at, at+token.End-token.Start)
	return span, found && span.From().Column == token.From().Column
}

// place turns a blame into the line to edit, with the other party as a note.
func (m *manifest) place(b blame, path source.Path) source.Location {
	r := m.render
	if b.writer.Site == nil {
		return source.Location{Span: m.template.File.LineSpan(1), Trust: source.Enclosing}
	}
	written := source.Location{Span: spanOf(b.writer), Trust: b.trust}
	if b.writer.Action != nil {
		written = written.AtMost(source.Derived)
	}
	if r.isProbe {
		return written
	}
	if b.value != nil && r.isRefusedBySchema(b.value) {
		return m.explained()
	}

	location := written
	writes := source.Related{Span: written.Span, Message: "writes it"}
	if len(path) > 0 {
		writes.Message += " to " + path.String()
	}
	_, isSet := r.writer(b.value)
	switch isSet = isSet && b.value != nil; {
	case isSet && (b.onValue || written.Span.File.External):
		location = r.Locate(b.value, b.part).AtMost(b.trust)
		if !b.onValue {
			location = location.AtMost(source.Derived)
		}
		if !b.line.IsZero() {
			location.Span = b.line
		}
		location.Via = append(slices.Clip(location.Via), writes)
	case !b.line.IsZero():
		location = source.Location{Span: b.line, Trust: max(b.trust, source.Derived), Via: []source.Related{writes}}
	case isSet:
		location.Via = []source.Related{{Span: r.Locate(b.value, b.part).Span, Message: "sets the value that is written there"}}
	case b.value != nil:
		location.Via = []source.Related{{Message: fmt.Sprintf("the template reads %s, which is not set", r.spell(b.value))}}
		if slip, found := r.misspelt(b.value); found {
			location.Via[0].Span, location.Via[0].Message = written.Span, fmt.Sprintf("reads %q, of which this looks like a misspelling", slip.meant)
			location.Span = r.Locate(slip.written, source.Key).Span
		} else if item, found := r.lackingItem(b.value); found {
			location.Span, location.Via = r.Locate(item, source.Key).Span, append(location.Via, writes)
		}
	}
	location.Secret = location.Secret || isSet && r.IsSensitive(b.value)
	if location.Span.File.External {
		return m.broughtAbout(b, path, location, writes)
	}
	return location
}

// spell writes a path as the templates of its chart do.
func (r *Render) spell(path source.Path) string {
	own := path[len(r.Chart.owner(path).Path):]
	return strings.Replace(".Values."+own.String(), ".[", "[", 1)
}

// spanOf returns a segment's place in a template file.
func spanOf(writer templates.Segment) source.Span {
	if writer.Site.InFile() {
		return writer.Span()
	}
	return callerInFile(writer.Guard).Site.Span
}

// callerInFile climbs out of the strings that were given to tpl.
func callerInFile(action *templates.Action) *templates.Action {
	for !action.Site.InFile() {
		action = action.Guard
	}
	return action
}

// isWithin reports whether an action wrote a segment, itself or by a call.
func isWithin(writer templates.Segment, action *templates.Action) bool {
	for guard := writer.Guard; guard != nil && writer.Action != action; guard = guard.Guard {
		if guard == action {
			return true
		}
	}
	return writer.Action == action
}

// asWriter returns an action as the writer of what it printed or called.
func asWriter(action *templates.Action) templates.Segment {
	return templates.Segment{Site: action.Site, Action: action, Inline: action, Guard: action.Guard}
}

// repeatedKeys reports the keys that a template writes twice.
func (m *manifest) repeatedKeys() []model.Finding {
	findings := model.RepeatedKeys(m.Document)
	repeats := m.RepeatedKeys()
	for i := range findings {
		finding := &findings[i]
		path := repeats[slices.IndexFunc(repeats, func(r source.Repeat) bool { return r.Last == finding.Span })].Path
		lastBlame, firstBlame := m.blameKey(path, finding.Span), m.blameKey(path, finding.Notes[0].Span)
		last, first := m.place(lastBlame, path), m.place(firstBlame, path)
		// A helper's line is fine. The fault is to include it twice.
		if a, b := partingCalls(firstBlame.writer.Guard, lastBlame.writer.Guard); last.Span == first.Span && len(last.Via) == 0 && a != nil {
			last, first = m.place(blame{writer: asWriter(b)}, path), m.place(blame{writer: asWriter(a)}, path)
		}
		// A value that overrules one of the chart's own lines does what its author means.
		finding.Explained = last.Explained || len(last.Via) > 0 && last.Span != first.Span
		finding.Span, finding.Notes[0].Span = last.Span, first.Span
	}
	return findings
}

// partingCalls returns the outermost actions at which two ways to one line differ, or nils.
func partingCalls(one, other *templates.Action) (first, second *templates.Action) {
	ways := [2][]*templates.Action{}
	for i, action := range []*templates.Action{one, other} {
		for ; action != nil; action = action.Guard {
			if !asWriter(action).IsBlock() {
				ways[i] = slices.Insert(ways[i], 0, action)
			}
		}
	}
	for i := range min(len(ways[0]), len(ways[1])) {
		if ways[0][i].Site != ways[1][i].Site {
			return ways[0][i], ways[1][i]
		}
	}
	return nil, nil
}

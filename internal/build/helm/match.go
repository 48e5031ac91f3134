package helm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/layering"
	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// maxTrials bounds the renders that one finding may take to rule values out.
const maxTrials = 8

// A candidate is a value, in or below what an action read, that looks like a field.
type candidate struct {
	path  source.Path
	score int
	// sure is set when the action printed just this value, or a copy of what holds it.
	sure bool
}

// candidates lists the values that pass a test, the likeliest first.
func (m *manifest) candidates(reads []templates.Read, field source.Path, accept func(path source.Path, value any) bool) []candidate {
	var found []candidate
	seen := map[string]bool{}
	for _, read := range reads {
		whole, exists := read.Path.Lookup(m.render.Values)
		if !exists || seen[read.Path.String()] {
			continue
		}
		seen[read.Path.String()] = true
		source.Walk(whole, read.Path, func(path source.Path, value any) {
			if accept(path, value) {
				score, isCopy := m.likeness(path, field, len(read.Path))
				found = append(found, candidate{path: path, score: score, sure: isCopy || !read.Indirect && len(path) == len(read.Path)})
			}
		})
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return found
}

// likeness climbs from a value and from a field, as far as the first steps of the
// value's path, and counts what they have in common. Indexes count for little,
// because a template may put items of its own first.
func (m *manifest) likeness(path, field source.Path, steps int) (score int, isCopy bool) {
	if len(path) == steps {
		score++
	}
	for level := 0; len(path) >= max(steps, 1) && len(field) > 0; level++ {
		rendered, _ := field.Lookup(m.Data)
		if sameData(m.render.value(path), rendered) {
			score, isCopy = score+8, isCopy || level > 0
		}
		last, other := path[len(path)-1], field[len(field)-1]
		switch {
		case last == other && isIndex(last):
			score++
		case last == other:
			score += 4
		case !isIndex(last) || !isIndex(other):
			return score, isCopy
		}
		path, field = path.Parent(), field.Parent()
	}
	return score, isCopy
}

// sameData compares a value with output. A string that tpl may have filled in
// equals any scalar.
func sameData(value, rendered any) bool {
	switch value := value.(type) {
	case map[string]any:
		fields, isMap := rendered.(map[string]any)
		return isMap && maps.EqualFunc(value, fields, sameData)
	case []any:
		items, isList := rendered.([]any)
		return isList && slices.EqualFunc(value, items, sameData)
	case string:
		return value == rendered || strings.Contains(value, "{{") && !source.IsCollection(rendered)
	}
	return !source.IsCollection(rendered) && layering.WithFloats(value) == layering.WithFloats(rendered)
}

func (m *manifest) findKey(reads []templates.Read, field source.Path) (source.Path, bool) {
	rendered, _ := field.Lookup(m.Data)
	found := m.candidates(reads, field, func(path source.Path, value any) bool {
		if field.Key() == "" {
			return sameData(value, rendered)
		}
		// The name under which a value is read is not written out.
		return path.Key() == field.Key() && slices.ContainsFunc(reads, func(read templates.Read) bool {
			return len(path) > len(read.Path) && path.HasPrefix(read.Path)
		})
	})
	return firstPath(found)
}

// findPrintedKey finds the key that an action printed as a range went over its map.
func (m *manifest) findPrintedKey(writer templates.Segment) (source.Path, bool) {
	key := strings.Trim(strings.TrimSpace(writer.Printed), `"'`)
	for _, read := range ownReads(writer) {
		if _, isKey := source.Get[map[string]any](m.render.Values, read.Path...)[key]; isKey && read.Indirect {
			return read.Path.Child(key), true
		}
	}
	return nil, false
}

func (m *manifest) findCollection(reads []templates.Read, field source.Path, rendered any) (source.Path, bool) {
	return firstPath(m.candidates(reads, field, func(_ source.Path, value any) bool { return sameData(value, rendered) }))
}

func firstPath(found []candidate) (source.Path, bool) {
	if len(found) == 0 {
		return nil, false
	}
	return found[0].path, true
}

// findScalar finds the value that equals a field, or is spelled like its text.
// One that may be equal by chance must change the field when it is changed.
func (m *manifest) findScalar(reads []templates.Read, field source.Path, rendered any, text string) (source.Path, bool) {
	found := m.candidates(reads, field, func(path source.Path, value any) bool {
		if template, _ := value.(string); strings.Contains(template, "{{") && path.Key() != field.Key() {
			return template == rendered
		}
		return sameData(value, rendered) || value != nil && (!source.IsCollection(value) || text[0:min(len(text), 4)] == "map[") && fmt.Sprint(value) == text
	})
	for _, c := range found[:min(len(found), maxTrials)] {
		if c.sure || field == nil || source.IsCollection(rendered) || m.hangsOn(field, c.path) {
			return c.path, true
		}
	}
	return nil, false
}

// contributors lists the scalar values that went into an action's part of a field.
func (m *manifest) contributors(writer templates.Segment, field source.Path, text string) []source.Path {
	var paths []source.Path
	trials := 0
	for _, c := range m.candidates(readsOf([]templates.Segment{writer}), field, func(path source.Path, value any) bool {
		part := fmt.Sprint(value)
		isRead := slices.ContainsFunc(writer.Action.Reads(), func(read templates.Read) bool { return slices.Equal(read.Path, path) })
		return !source.IsCollection(value) && !source.IsEmpty(value) && (isRead || strings.Contains(text, part[:min(len(part), 30)]) || m.render.isUnknown(path))
	}) {
		if trials++; c.sure && len(writer.Action.Reads()) == 1 || trials <= maxTrials && m.hangsOn(field, c.path) {
			paths = append(paths, c.path)
		}
	}
	return paths
}

// blameCopiedText follows YAML that an action copied out of a string value or
// one of the chart's files to its line there.
func (m *manifest) blameCopiedText(writer templates.Segment) (blame, bool) {
	if writer.Action == nil || !strings.Contains(writer.Printed, ": ") && !strings.Contains(writer.Printed, ":\n") {
		return blame{}, false
	}
	given, offset := writer.Given()
	find := func(text string) (int, bool) {
		if given != "" && text == given {
			return offset, true
		}
		if at, found := templates.SamePlace(writer.Printed, writer.Offset(), text); found && strings.Contains(text, ":") {
			return at, true
		}
		return templates.SameLine(writer.Printed, writer.Offset(), text)
	}
	spanAt := func(file *source.File, at int) source.Span {
		line, _, _ := strings.Cut(file.Text[at:], "\n")
		return file.Span(at, at+min(len(line), len(writer.Text)))
	}
	for _, c := range m.candidates(writer.Action.AllReads(), nil, func(_ source.Path, value any) bool { return kindOf(value) == aString }) {
		text := m.render.value(c.path).(string)
		if at, found := find(text); found {
			b := blame{writer: writer, value: c.path, onValue: true, trust: source.Derived}
			if file := source.Embed(text, m.render.Locate(c.path, source.Value).Span); file.Text == text {
				b.line = spanAt(file, at)
			}
			return b, true
		}
	}
	if writer.Action.Files {
		if file, at := m.copiedFile(writer, find); file != nil {
			return blame{writer: writer, line: spanAt(file, at), trust: source.Derived}, true
		}
	}
	return blame{}, false
}

// copiedFile returns the chart's file that has a line, and has the most lines in
// common with what was printed.
func (m *manifest) copiedFile(writer templates.Segment, find func(string) (int, bool)) (best *source.File, offset int) {
	printed := map[string]bool{}
	for line := range strings.Lines(writer.Printed) {
		printed[strings.TrimSpace(line)] = true
	}
	most := 0
	for _, f := range m.chart.content.Base.Files {
		file := m.chart.content.File(f.Name)
		at, found := find(file.Text)
		if !found {
			continue
		}
		shared := 0
		for line := range strings.Lines(file.Text) {
			if printed[strings.TrimSpace(line)] {
				shared++
			} else {
				shared--
			}
		}
		if best == nil || shared > most {
			best, offset, most = file, at, shared
		}
	}
	return best, offset
}

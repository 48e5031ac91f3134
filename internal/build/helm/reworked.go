package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/layering"
	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A template that copies, merges or reads back its values leaves no record of
// where a field came from. The user's values are then searched for what looks like
// the field, and a match counts only if changing it changes that field.

// blameReworked looks for the user's value behind a field that an action wrote,
// unless the recorded reads have already led to one.
func (m *manifest) blameReworked(b blame, field source.Path, part source.Part) blame {
	r := m.render
	if r.isProbe || b.writer.Action == nil || !b.line.IsZero() || b.trust == source.Unknown || r.isEditable(b.value) {
		return b
	}
	rendered, _ := field.Lookup(m.Data)
	found := blame{writer: b.writer, onValue: true, trust: source.Derived}
	var isFound bool
	switch {
	case part == source.Key && field.Key() != "":
		found.value, isFound = m.findReworkedKey(field, spanOf(b.writer).File.External)
		found.part = source.Key
	case source.IsCollection(rendered):
		found.value, found.part, isFound = m.findReworkedCollection(field, rendered)
	case rendered != nil:
		found.value, found.part, isFound = m.findReworkedScalar(field, rendered)
		if value := r.value(found.value); isFound && found.part == source.Value && fmt.Sprint(value) == fmt.Sprint(rendered) {
			found.onValue = !m.isMangled(field, value, rendered, b.writer)
		}
	}
	if !isFound {
		return b
	}
	return found
}

// isEditable reports whether the user's own text sets a value.
func (r *Render) isEditable(path source.Path) bool {
	w, isSet := r.writer(path)
	return len(path) > 0 && isSet && (w.chart == nil || !w.chart.External)
}

// search returns the likeliest of the user's values that looks right and is proven.
func (m *manifest) search(field source.Path, looksRight func(source.Path, any) bool, isProven func(source.Path) bool) (source.Path, bool) {
	found := m.candidates([]templates.Read{{Path: m.chart.Path, Indirect: true}}, field, func(path source.Path, value any) bool {
		return looksRight(path, value) && m.render.isEditable(path)
	})
	for _, c := range found[:min(len(found), maxTrials)] {
		if isProven(c.path) {
			return c.path, true
		}
	}
	return nil, false
}

// findReworkedKey finds the key that is written out as a field's. In a chart that
// cannot be edited, it is enough that the field goes when the key does.
func (m *manifest) findReworkedKey(field source.Path, isForeign bool) (source.Path, bool) {
	return m.search(field, func(path source.Path, _ any) bool { return path.Key() == field.Key() }, func(path source.Path) bool {
		return m.keeps(m.withKeyRenamed(path), field.Parent(), func(parent any) bool {
			fields, _ := parent.(map[string]any)
			_, stays := fields[field.Key()]
			_, follows := fields[field.Key()+mark]
			return !stays && (follows || isForeign)
		})
	})
}

// findReworkedCollection finds a map or list by its content, or else by its name:
// charts make a list's named items from the entries of a map.
func (m *manifest) findReworkedCollection(field source.Path, rendered any) (source.Path, source.Part, bool) {
	isSame := func(_ source.Path, value any) bool { return !source.IsEmpty(value) && sameData(value, rendered) }
	if path, found := m.search(field, isSame, func(path source.Path) bool { return m.changes(m.withValueChanged(path), field) }); found {
		return path, source.Value, true
	}
	name := source.Get[string](rendered, "name")
	if name == "" || field.Key() != "" {
		return nil, source.Key, false
	}
	path, part, found := m.findReworkedScalar(field.Child("name"), name)
	if part == source.Value {
		path = path.Parent()
	}
	return path, source.Key, found && m.render.isEditable(path)
}

// findReworkedScalar finds the value or key that is a field's text, or else a part of it.
func (m *manifest) findReworkedScalar(field source.Path, rendered any) (source.Path, source.Part, bool) {
	text := fmt.Sprint(layering.WithFloats(rendered))
	isWhole := func(piece string) bool { return piece == text }
	isOddPart := func(piece string) bool {
		return piece != text && unusual.MatchString(piece) && strings.Contains(text, piece)
	}
	isLongPart := func(piece string) bool {
		return piece != text && len(piece) > len(text)/2 && strings.Contains(text, piece)
	}
	for _, matches := range []func(string) bool{isWhole, isOddPart, isLongPart} {
		asValue := func(_ source.Path, value any) bool {
			return value != nil && !source.IsCollection(value) && matches(fmt.Sprint(layering.WithFloats(value)))
		}
		if path, found := m.search(field, asValue, func(path source.Path) bool { return m.changes(m.withValueChanged(path), field) }); found {
			return path, source.Value, true
		}
		asKey := func(path source.Path, _ any) bool { return path.Key() != "" && matches(path.Key()) }
		if path, found := m.search(field, asKey, func(path source.Path) bool {
			return m.keeps(m.withKeyRenamed(path), field, func(value any) bool { return strings.Contains(fmt.Sprint(value), path.Key()+mark) })
		}); found {
			return path, source.Key, true
		}
	}
	return nil, source.Value, false
}

// mark is what a trial adds to a text. At the end, it keeps sorted keys in order.
const mark = "0"

// changes reports whether another run still writes the object, with another value
// for a field or with none.
func (m *manifest) changes(result *templates.Result, field source.Path) bool {
	rendered, _ := field.Lookup(m.Data)
	return m.keeps(result, nil, func(object any) bool {
		value, _ := field.Lookup(object)
		return !sameData(value, rendered)
	})
}

func (m *manifest) withValueChanged(path source.Path) *templates.Result {
	return m.render.rerun(m.name, path, changed(m.render.value(path)))
}

func (m *manifest) withKeyRenamed(path source.Path) *templates.Result {
	fields := maps.Clone(source.Get[map[string]any](m.render.Values, path.Parent()...))
	fields[path.Key()+mark] = fields[path.Key()]
	delete(fields, path.Key())
	return m.render.rerun(m.name, path.Parent(), fields)
}

// changed returns a value of the same kind that differs a little.
func changed(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case float64:
		return value + 1
	case int64:
		return value + 1
	case []any:
		return slices.Concat(value, value)
	case map[string]any:
		fields := maps.Clone(value)
		fields[mark] = mark
		return fields
	}
	return fmt.Sprint(value) + mark
}

// quotedValue finds the user's value that a chart repeats as it refuses it.
func (r *Render) quotedValue(s stop) (found source.Path, isFound bool) {
	words := strings.FieldsFunc(s.Message, func(c rune) bool { return strings.ContainsRune(" \t\n'\"`(),", c) })
	trials := 0
	source.Walk(r.Values, nil, func(path source.Path, value any) {
		text, isText := value.(string)
		if isFound || !isText || trials == maxTrials || !slices.Contains(words, text) || !r.isEditable(path) {
			return
		}
		trials++
		found, isFound = path, slices.ContainsFunc(r.rerun(s.Template, path, text+mark).Failures, func(other templates.Failure) bool {
			return other.Site == s.Site && strings.Contains(other.Message, text+mark)
		})
	})
	return found, isFound
}

// failsWithoutUnknowns reports whether an action also fails once every value that
// is not known offline is taken out, so that none of them is why.
func (r *Render) failsWithoutUnknowns(s stop) bool {
	values, holdsUnknown := templates.Copy(r.Values), false
	source.Walk(r.Values, nil, func(path source.Path, value any) {
		if text, _ := value.(string); model.Placeholder(text) != "" && r.isUnknown(path) {
			original, _ := r.overridden(path)
			layering.SetPath(values, path, original)
			holdsUnknown = true
		}
	})
	return !holdsUnknown || slices.ContainsFunc(r.result.Vary(s.Template, values).Failures, func(other templates.Failure) bool {
		return other.Site == s.Site && other.Kind == s.Kind
	})
}

package helm

import (
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/helm/layering"
	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// rerun runs a template again with one value changed.
func (r *Render) rerun(template string, path source.Path, value any) *templates.Result {
	return r.reruns.Get(fmt.Sprintf("%s %s=%#v", template, path, value), func() *templates.Result {
		values := templates.Copy(r.Values)
		if layering.SetPath(values, path, value); len(path) == 0 {
			values = value.(map[string]any)
		}
		return r.result.Vary(template, values)
	})
}

// keeps reports whether the manifest's template, in another run, still writes
// its object with a field that passes a test.
func (m *manifest) keeps(result *templates.Result, field source.Path, test func(value any) bool) bool {
	return slices.ContainsFunc(m.counterparts(result), func(other part) bool {
		value, exists := field.Lookup(other.Data)
		return exists && test(value)
	})
}

// counterparts returns the manifest's object as another run writes it. If its name
// has changed, that may be any of its kind that this run does not have.
func (m *manifest) counterparts(result *templates.Result) []part {
	object := &model.Object{Data: m.Fields()}
	var renamed []part
	for _, other := range m.render.parsed.parse(result.Output[m.name]) {
		theirs := &model.Object{Data: other.Fields()}
		isSame := func(own *manifest) bool { return (&model.Object{Data: own.Fields()}).String() == theirs.String() }
		switch {
		case theirs.Kind() != object.Kind():
		case theirs.Name() == object.Name() && theirs.Namespace() == object.Namespace():
			return []part{other}
		case theirs.Name() == object.Name() || !slices.ContainsFunc(m.render.manifests, isSame):
			renamed = append(renamed, other)
		}
	}
	return renamed
}

// hangsOn reports whether changing a value changes a field.
func (m *manifest) hangsOn(field, path source.Path) bool {
	var other any = "7"
	if value := m.render.value(path); kindOf(value) == aBoolean || kindOf(value) == aNumber {
		other = changed(value)
	}
	rendered, _ := field.Lookup(m.Data)
	return !m.keeps(m.render.rerun(m.name, path, other), field, func(value any) bool { return !source.IsCollection(value) && value == rendered })
}

// broughtAbout moves a fault in text that the user cannot edit to the user's
// value that switches it on. If there is none, the engine puts the finding on
// the line that asks for the release.
func (m *manifest) broughtAbout(b blame, field source.Path, location source.Location, writes source.Related) source.Location {
	r := m.render
	rendered, _ := field.Lookup(m.Data)
	suspects := conditions(b.writer.Guard)
	if m.Err == nil && (rendered == nil || source.IsCollection(rendered)) {
		// What a map lacks may have been switched off.
		for _, writer := range m.writers(m.content(field)) {
			if writer.IsBlock() {
				suspects = append(suspects, pathsOf(ownReads(writer))...)
			}
		}
	}
	cause, found := r.firstCause(m.name, suspects, func(result *templates.Result) bool {
		if m.Fields() == nil {
			return slices.ContainsFunc(r.parsed.parse(result.Output[m.name]), func(other part) bool { return other.Fields() == nil })
		}
		return m.keeps(result, field, func(value any) bool { return addsNothing(value, rendered) })
	})
	if !found {
		cause, found = r.enablingValue(m.chart)
	}
	switch {
	case !found && b.value != nil && !b.onValue && r.Release.own == (authored{}) && source.IsEmpty(r.value(b.value)):
		// The chart needs a value that the release leaves out.
		return source.Location{Span: r.Release.Place().Span, Trust: max(b.trust, source.Derived), Via: append(location.Via, writes)}
	case !found && r.Incomplete:
		return location.AtMost(source.Unknown) // the values that are not at hand may mend it
	case !found:
		return location
	}
	if r.isRefusedBySchema(cause) {
		return m.explained()
	}
	writes.Message += " because of this value"
	location = r.Locate(cause, source.Value).AtMost(max(b.trust, source.Derived))
	location.Via = append(slices.Clip(location.Via), writes)
	return location
}

// addsNothing reports whether a field would surely be as wrong with another
// value: the same scalar, or a map with none of the keys that it may lack.
func addsNothing(other, rendered any) bool {
	fields, isMap := rendered.(map[string]any)
	for key := range source.Get[map[string]any](other) {
		if _, has := fields[key]; isMap && !has {
			return false
		}
	}
	return kindOf(other) == kindOf(rendered) && (source.IsCollection(rendered) || other == rendered)
}

// firstCause returns the first suspect that is the user's, and with whose default
// a fault no longer persists.
func (r *Render) firstCause(template string, suspects []source.Path, persists func(*templates.Result) bool) (source.Path, bool) {
	trials := 0
	for _, path := range suspects {
		// A read that goes through a scalar or a null is stopped there.
		if _, isSet := r.writer(path); !isSet || len(r.firstMissing(path)) < len(path) {
			path = r.firstMissing(path)
			if _, isNull := r.writer(path); !isNull && !source.IsCollection(r.value(path.Parent())) {
				path = path.Parent()
			}
		}
		// An item of a list cannot be taken out of it.
		list := path
		if at := slices.IndexFunc(path, isIndex); at >= 0 {
			list = path[:at]
		}
		original, isOverride := r.overridden(list)
		if !isOverride || sameData(original, r.value(list)) || r.Locate(path, source.Value).Span.File.External {
			continue
		}
		if trials++; trials <= maxTrials && !persists(r.rerun(template, list, original)) {
			return path, true
		}
	}
	return nil, false
}

// enablingValue returns the user's value that switches on a subchart which its
// parent ships switched off.
func (r *Render) enablingValue(chart *Chart) (source.Path, bool) {
	for ; chart.Parent != nil; chart = chart.Parent {
		for _, condition := range chart.Conditions {
			path := chart.Parent.Path.Child(condition...)
			shipped, isShipped := r.firstWriter(path, func(w writer) bool { return w.chart != nil && w.chart.External })
			if isShipped && r.value(path) == true {
				if original, _ := shipped.value(); original == false {
					return path, true
				}
			}
		}
	}
	return nil, false
}

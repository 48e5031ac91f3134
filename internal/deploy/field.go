package deploy

import (
	"maps"
	"slices"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Field is a piece of a tool's configuration together with who wrote it.
// Reading a field that is absent, or has another type, gives a zero value.
type Field struct {
	Value  any
	Origin source.Origin
}

// FieldOf returns all of an object as a field.
func FieldOf(object *model.Object) Field { return Field{Value: object.Data, Origin: object.Origin} }

// Get returns the field at a path below f.
func (f Field) Get(steps ...any) Field {
	value, _ := source.Path(steps).Lookup(f.Value)
	return Field{Value: value, Origin: source.Below(f.Origin, steps...)}
}

// IsSet reports whether the field is there and not null.
func (f Field) IsSet() bool { return f.Value != nil }

// Or returns f if it is set, else other.
func (f Field) Or(other Field) Field {
	if f.IsSet() {
		return f
	}
	return other
}

// Text returns a string field as it is, placeholders included.
func (f Field) Text() string { return source.Get[string](f.Value) }

// Known returns a string field, and whether that is its final value. An absent
// field is known to be empty.
func (f Field) Known() (text string, known bool) {
	text, isString := f.Value.(string)
	return text, (isString || !f.IsSet()) && model.Placeholder(text) == ""
}

// MayBeTrue reports whether a switch is on, or is set to something not known yet.
func (f Field) MayBeTrue() bool { return f.IsSet() && f.Value != false }

// Map returns a map field's data.
func (f Field) Map() map[string]any { return source.Get[map[string]any](f.Value) }

// Keys returns a map field's keys, sorted.
func (f Field) Keys() []string { return slices.Sorted(maps.Keys(f.Map())) }

// Items returns a list field's items.
func (f Field) Items() []Field {
	items := make([]Field, len(source.Get[[]any](f.Value)))
	for i := range items {
		items[i] = f.Get(i)
	}
	return items
}

// Each returns a list of a list field's items, converted. An item that is
// converted to nothing is left out.
func (f Field) Each(convert func(Field) Field) Field {
	var items []Field
	for _, item := range f.Items() {
		if converted := convert(item); converted.IsSet() {
			items = append(items, converted)
		}
	}
	return f.ListOf(items...)
}

// Texts returns a list field's strings.
func (f Field) Texts() []string {
	var texts []string
	for _, item := range f.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// At locates the field's value. Like any Locate, it may be slow.
func (f Field) At() source.Location { return f.Origin.Locate(nil, source.Value) }

// Place returns an origin that always leads to the field's value. It puts off
// locating it, which for an object out of a chart takes a further render.
func (f Field) Place() source.Origin {
	at := sync.OnceValue(f.At)
	return source.OriginFunc(func(source.Path, source.Part) source.Location { return at() })
}

// KeyAt locates the field's name.
func (f Field) KeyAt() source.Location { return f.Origin.Locate(nil, source.Key) }

// Finding returns a finding on the field's value.
func (f Field) Finding(rule *model.Rule, message string) model.Finding {
	return model.At(f.At(), rule, message)
}

// Derive returns a value that was computed from f, all of which leads to f.
func (f Field) Derive(value any) Field {
	return Field{Value: value, Origin: source.OriginFunc(func(source.Path, source.Part) source.Location {
		return f.At().AtMost(source.Derived)
	})}
}

// MapOf returns a map of those entries that are set. The map itself leads to f.
func (f Field) MapOf(entries map[string]Field) Field {
	data, parts := map[string]any{}, map[any]Field{}
	for key, entry := range entries {
		if entry.IsSet() {
			data[key], parts[key] = entry.Value, entry
		}
	}
	return f.compose(data, parts)
}

// ListOf returns a list of items, which is not set if there are none. The list
// itself leads to f.
func (f Field) ListOf(items ...Field) Field {
	if len(items) == 0 {
		return f.Derive(nil)
	}
	data, parts := make([]any, len(items)), map[any]Field{}
	for i, item := range items {
		data[i], parts[i] = item.Value, item
	}
	return f.compose(data, parts)
}

// Patched applies a JSON merge patch, and remembers who wrote each field.
func (f Field) Patched(patch Field) Field {
	if f.Map() == nil || patch.Map() == nil {
		return patch
	}
	entries := map[string]Field{}
	for key := range f.Map() {
		entries[key] = f.Get(key)
	}
	for key := range patch.Map() {
		entries[key] = f.Get(key).Patched(patch.Get(key))
	}
	return f.MapOf(entries)
}

func (f Field) compose(data any, parts map[any]Field) Field {
	return Field{Value: data, Origin: source.OriginFunc(func(path source.Path, part source.Part) source.Location {
		if len(path) > 0 {
			if inner, found := parts[path[0]]; found {
				return inner.Origin.Locate(path[1:], part)
			}
		}
		return f.At().AtMost(source.Derived)
	})}
}

package kustomize

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// ruleBuild is for whatever makes "kustomize build" fail.
var ruleBuild = model.Documented("kustomize-build")

// An entry is a piece of decoded data and the place where it was written.
type entry struct {
	// field is the kustomization field that the piece belongs to, or acts like.
	field  string
	value  any
	origin source.Origin
	// requested is set for what a deployment tool adds to the kustomization.
	requested bool
}

func (e entry) child(path ...any) entry {
	value, _ := source.Path(path).Lookup(e.value)
	return entry{field: e.field, value: value, origin: source.Below(e.origin, path...), requested: e.requested}
}

// as returns the entry as part of another field.
func (e entry) as(field string) entry {
	e.field = field
	return e
}

// items returns a list's items, or else the entry itself. Nulls are left out.
func (e entry) items() []entry {
	list, isList := e.value.([]any)
	if !isList && e.value != nil {
		return []entry{e}
	}
	var items []entry
	for i, item := range list {
		if item != nil {
			items = append(items, e.child(i))
		}
	}
	return items
}

// text returns the scalar at a path as kustomize reads it, or "".
func (e entry) text(path ...any) string { return textAt(e.value, path...) }

// fields returns a shallow copy of a map.
func (e entry) fields() map[string]any {
	fields := map[string]any{}
	maps.Copy(fields, source.Get[map[string]any](e.value))
	return fields
}

func (e entry) at(path ...any) source.Location { return e.origin.Locate(path, source.Value) }

// finding reports a fault at the entry.
func (e entry) finding(rule *model.Rule, format string, args ...any) model.Finding {
	return model.At(e.at(), rule, fmt.Sprintf(format, args...))
}

// decode converts checked data to one of kustomize's own types.
func decode[T any](value any) T {
	var typed T
	_ = json.Unmarshal([]byte(encode(value)), &typed) // checkFields has dropped what does not fit
	return typed
}

func encode(value any) string {
	text, _ := json.Marshal(value) // decoded data always has a JSON form
	return string(text)
}

func textAt(data any, path ...any) string {
	value, _ := source.Path(path).Lookup(data)
	if value == nil || source.IsCollection(value) {
		return ""
	}
	return fmt.Sprint(value)
}

// shape names a value's type for a message.
func shape(value any) string {
	switch value.(type) {
	case map[string]any:
		return "a map"
	case []any:
		return "a list"
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case nil:
		return "null"
	}
	return "a number"
}

func sortedKeys[V any](fields map[string]V) []string { return slices.Sorted(maps.Keys(fields)) }

// lastKey returns the last map key on a path: the name of a field or of its list.
func lastKey(path source.Path) string {
	for len(path) > 0 && path.Key() == "" {
		path = path.Parent()
	}
	return path.Key()
}

package deploy

import (
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// A Shape gives the types of the fields that are read from a tool's object. It
// is no schema: it says nothing of other fields.
type Shape interface {
	mismatches(value any, path source.Path) []Mismatch
}

// A Mismatch is a field whose type the tool's CRD refuses.
type Mismatch struct {
	Path source.Path
	Want api.Shape
}

// Mismatches lists the fields of data that do not fit a shape, in a stable order.
func Mismatches(shape Shape, data any) []Mismatch { return check(shape, data, nil) }

func check(shape Shape, value any, path source.Path) []Mismatch {
	if text, _ := value.(string); value == nil || model.Placeholder(text) != "" {
		return nil
	}
	return shape.mismatches(value, path)
}

// The shapes of scalars.
var (
	String Shape = scalar[string](api.String)
	Bool   Shape = scalar[bool](api.Bool)
)

type scalar[T any] api.Shape

func (s scalar[T]) mismatches(value any, path source.Path) []Mismatch {
	if _, fits := value.(T); fits {
		return nil
	}
	return []Mismatch{{Path: path, Want: api.Shape(s)}}
}

// Object is the shape of a map, by key. The key AnyKey stands for all others. A
// key with a nil shape is not read, and is listed so as not to pass for a misspelling.
type Object map[string]Shape

// AnyKey is the key of an Object's entry for the keys that it does not name.
const AnyKey = "*"

func (o Object) mismatches(value any, path source.Path) []Mismatch {
	fields, isMap := value.(map[string]any)
	if !isMap {
		return []Mismatch{{Path: path, Want: api.Map}}
	}
	var found []Mismatch
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		shape, named := o[key]
		if !named {
			shape = o[AnyKey]
		}
		if shape != nil {
			found = append(found, check(shape, fields[key], path.Child(key))...)
		}
	}
	return found
}

// List returns the shape of a list.
func List(item Shape) Shape { return list{item} }

type list struct{ item Shape }

func (l list) mismatches(value any, path source.Path) []Mismatch {
	items, isList := value.([]any)
	if !isList {
		return []Mismatch{{Path: path, Want: api.List}}
	}
	var found []Mismatch
	for i, item := range items {
		found = append(found, check(l.item, item, path.Child(i))...)
	}
	return found
}

// Patches is the shape of a list of inline kustomize patches.
var Patches = List(Object{"patch": String, "path": nil, "target": Object{
	"group": String, "version": String, "kind": String, "name": String, "namespace": String,
	"labelSelector": String, "annotationSelector": String,
}})

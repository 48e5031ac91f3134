package api

import (
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Shape is the sort of value that a field takes.
type Shape int

// The shapes. Those after Any are read by decoders of their own.
const (
	Object Shape = iota // named fields
	List
	Map // any keys
	String
	Bool
	Int32
	Int64
	Number
	Any
	Bytes
	IntOrString
	Quantity
	Time
	MicroTime
	SchemaOrList    // a CRD's items
	SchemaOrBool    // a CRD's additionalProperties
	SchemaOrStrings // a CRD's dependencies
)

// A Type is the type of a field, over all supported releases.
type Type struct {
	Shape Shape
	// Name is set for an Object, as in "core.v1.PodSpec".
	Name string
	// Custom is set for an Object in a CRD. Its Name is that of the field that holds it.
	Custom bool
	// Elem is the type inside a List or Map, or the schema in a SchemaOr shape.
	Elem *Type

	fields map[string][]Field // more than one where the type changed
}

// A Field is one field of an Object type.
type Field struct {
	Type    *Type
	Present Minors
}

// NamedType returns an Object type such as "core.v1.PodSpec", or nil.
func NamedType(name string) *Type { return load().types[name] }

// CustomObject returns an Object type that has the same fields in every release.
func CustomObject(name string, fields map[string]*Type) *Type {
	object := &Type{Shape: Object, Name: name, Custom: true, fields: make(map[string][]Field, len(fields))}
	for key, kind := range fields {
		object.fields[key] = []Field{{kind, Minors{OldestMinor, NewestMinor}}}
	}
	return object
}

// History returns a field as each range of releases has it, oldest first.
func (t *Type) History(name string) []Field { return t.fields[name] }

// Field returns the type of an Object's field in this release, or nil.
func (r *Release) Field(parent *Type, name string) *Type {
	for _, field := range parent.fields[name] {
		if field.Present.Has(r.Minor) {
			return field.Type
		}
	}
	return nil
}

// FieldNames lists the fields that an Object has in this release, sorted.
func (r *Release) FieldNames(parent *Type) []string {
	names := slices.Sorted(maps.Keys(parent.fields))
	return slices.DeleteFunc(names, func(name string) bool { return r.Field(parent, name) == nil })
}

// TypeAt returns the type at a path below root in this release, or nil.
func (r *Release) TypeAt(root *Type, path source.Path) *Type {
	for _, step := range path {
		key, isKey := step.(string)
		switch {
		case root == nil:
			return nil
		case root.Shape == Object && isKey:
			root = r.Field(root, key)
		case root.Shape >= SchemaOrList && isKey:
			root = r.Field(root.Elem, key)
		case root.Shape == Map && isKey, root.Shape == List && !isKey:
			root = root.Elem
		default:
			return nil
		}
	}
	return root
}

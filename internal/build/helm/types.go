package helm

import (
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// typeAt returns the type that Kubernetes gives a field, or nil. Of a custom
// resource only the metadata is known.
func (m *manifest) typeAt(path source.Path) *api.Type {
	kind := api.AnyKind(source.Get[string](m.Data, "apiVersion"), source.Get[string](m.Data, "kind"))
	if kind == nil && path.HasPrefix(source.Path{"metadata"}) {
		kind = api.AnyKind("v1", "ConfigMap")
	}
	if kind == nil {
		return nil
	}
	return m.render.env.API.TypeAt(kind.Type, path)
}

func (m *manifest) isKnownField(path source.Path) bool {
	parent := m.typeAt(path.Parent())
	return parent != nil && parent.Shape == api.Object && m.typeAt(path) != nil
}

func (m *manifest) isUnknownField(path source.Path) bool {
	parent := m.typeAt(path.Parent())
	return parent != nil && parent.Shape == api.Object && m.typeAt(path) == nil
}

// isQuantity reports whether a field reads an exponent as the number that it is.
func (m *manifest) isQuantity(path source.Path) bool {
	wanted := m.typeAt(path)
	return wanted != nil && wanted.Shape == api.Quantity
}

// fits reports whether a value is of a kind that a field could take.
func (m *manifest) fits(path source.Path, value any) bool {
	wanted := m.typeAt(path)
	if wanted == nil {
		return true
	}
	switch kind := kindOf(value); wanted.Shape {
	case api.Object, api.Map:
		return kind == aMap
	case api.List:
		return kind == aList
	case api.String, api.Bytes, api.Time, api.MicroTime:
		return kind == aString
	case api.Bool:
		return kind == aBoolean
	case api.Int32, api.Int64, api.Number:
		return kind == aNumber
	case api.IntOrString, api.Quantity:
		return kind == aNumber || kind == aString
	default:
		return true
	}
}

type valueKind int

const (
	aNull valueKind = iota
	aBoolean
	aNumber
	aString
	aList
	aMap
)

func kindOf(value any) valueKind {
	switch value.(type) {
	case bool:
		return aBoolean
	case int64, float64:
		return aNumber
	case string:
		return aString
	case []any:
		return aList
	case map[string]any:
		return aMap
	}
	return aNull
}

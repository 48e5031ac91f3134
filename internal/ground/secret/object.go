package secret

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// IsField reports whether any of the value at a path of one of the unit's objects is
// secret, by its place, by its text or by where it came from. It may trace the field.
func (g *Gate) IsField(object Object, path source.Path) bool {
	value, _ := path.Lookup(object.Data)
	if source.IsCollection(value) || source.IsEmpty(value) {
		return IsField(object.Data, path)
	}
	return g.maskScalar(object, path, value) != value
}

// Mask is like the function Mask for one of the unit's objects, and also masks what
// reaches it from a secret. It traces every field.
func (g *Gate) Mask(object Object) map[string]any {
	fields, _ := mask(object.Data, object.Data, nil, func(path source.Path, value any) any { return g.maskScalar(object, path, value) }).(map[string]any)
	return fields
}

func (g *Gate) maskScalar(object Object, path source.Path, value any) any {
	if IsField(object.Data, path) {
		return Stars
	}
	if isIdentity(path) {
		return value
	}
	text, isText := value.(string)
	if !g.isOpen(text) && isFromSecret(source.Below(object.Origin, path...)) {
		return Stars
	}
	if isText {
		return masked(text, slices.Concat(inString(text), g.spelt(&g.values, text, source.Span{}), g.encoded(text)))
	}
	return value
}

// isIdentity reports whether a field says which object this is, which a cluster
// shows to anyone.
func isIdentity(path source.Path) bool {
	if len(path) == 1 {
		return path[0] == "kind" || path[0] == "apiVersion"
	}
	return len(path) == 2 && path[0] == "metadata" && (path[1] == "name" || path[1] == "namespace")
}

package jsonschema

import (
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// isOutdented reports whether an entry of a map with free keys is rather a field of
// the entry above it: it has a field's name, fits that field, and has keys that no entry may.
func (s *Schema) isOutdented(entry visit) bool {
	node := entry.node
	if node.Properties == nil && node.ResolvedRef != nil {
		node = node.ResolvedRef
	}
	if node.Properties == nil {
		return false
	}
	field := (*node.Properties)[entry.path.Key()]
	return field != nil && field.Validate(entry.value).Valid && slices.ContainsFunc(s.explain(entry), func(v Violation) bool {
		return v.Kind == UnknownKey && len(v.Path) == len(entry.path)+1
	})
}

func (s *Schema) outdented(entry visit) Violation {
	message := fmt.Sprintf("%q is taken for the name of an entry, but it is a field of one; indent it under its entry", entry.path.Key())
	return Violation{Path: entry.path, Part: source.Key, Keyword: s.places[entry.node].own(), Message: message, Discreet: message}
}

package catalog

import (
	"maps"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// withDefaults returns a copy of a value with the schema's defaults filled in. The
// server does that first, and a CRD's oneOf may count on it.
func withDefaults(value, schema any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withDefaults(item, source.Get[any](schema, "items"))
		}
		return items
	case map[string]any:
		properties := source.Get[map[string]any](schema, "properties")
		fields := maps.Clone(value)
		for name, property := range properties {
			if byDefault := source.Get[any](property, "default"); fields[name] == nil && byDefault != nil {
				fields[name] = byDefault
			}
		}
		for name, field := range fields {
			inner, declared := properties[name]
			if !declared {
				inner = source.Get[any](schema, "additionalProperties")
			}
			if inner != nil {
				fields[name] = withDefaults(field, inner)
			}
		}
		return fields
	}
	return value
}

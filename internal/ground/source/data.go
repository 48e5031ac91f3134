package source

import (
	"maps"
	"slices"
)

// IsCollection reports whether a decoded value is a map or a list.
func IsCollection(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}

// IsEmpty reports whether a value is null, or a string, list or map with nothing in it.
func IsEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

// Walk visits the data that lies at a path and every value in it, parents first
// and keys in order.
func Walk(data any, path Path, visit func(Path, any)) {
	visit(path, data)
	switch data := data.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			Walk(data[key], path.Child(key), visit)
		}
	case []any:
		for i, item := range data {
			Walk(item, path.Child(i), visit)
		}
	}
}

package chartvalues

import (
	"maps"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Put returns data with a value at a path, and leaves the data itself as it
// was. A step that is not a key makes a list of one item.
func Put(data any, path source.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	key, isKey := path[0].(string)
	if !isKey {
		return []any{Put(nil, path[1:], value)}
	}
	fields := map[string]any{}
	maps.Copy(fields, source.Get[map[string]any](data))
	fields[key] = Put(fields[key], path[1:], value)
	return fields
}

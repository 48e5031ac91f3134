package templates

import (
	"maps"
	"reflect"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
)

// Copy returns a deep copy of decoded data.
func Copy[T any](data T) T {
	switch original := any(data).(type) {
	case map[string]any:
		copied := make(map[string]any, len(original))
		for key, value := range original {
			copied[key] = Copy(value)
		}
		return any(copied).(T)
	case []any:
		copied := make([]any, len(original))
		for i, item := range original {
			copied[i] = Copy(item)
		}
		return any(copied).(T)
	}
	return data
}

// deepCopy stands in for Sprig's, which copies .Files by reflection, a byte at a
// time: seconds for "deepCopy ." in a chart with dashboards.
func (b *budget) deepCopy(value any) (any, error) {
	if value == nil {
		return sprigCopy(nil) // which fails, as it must
	}
	return b.copyAt(value, 0)
}

func sprigCopy(value any) (any, error) {
	return library()["mustDeepCopy"].(func(any) (any, error))(value)
}

func (b *budget) copyAt(value any, depth int) (_ any, err error) {
	if depth > limits.Nesting {
		b.stop(overNesting)
	}
	b.spend(2 * itemBytes)
	switch value := value.(type) {
	case nil, bool, float64, int, int64, string:
		return value, nil
	case common.Values:
		fields, err := b.copyFields(value, depth)
		return common.Values(fields), err
	case map[string]any:
		return b.copyFields(value, depth)
	case []any:
		items := slices.Clone(value)
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = b.copyAt(items[i], depth+1)
		}
		return items, err
	}
	if reflect.TypeOf(value).ConvertibleTo(reflect.TypeFor[map[string][]byte]()) {
		return value, nil // .Files, whose content no function changes
	}
	b.spend(itemBytes * b.measure(value))
	return sprigCopy(value)
}

func (b *budget) copyFields(original map[string]any, depth int) (_ map[string]any, err error) {
	fields := maps.Clone(original)
	for key, field := range original {
		if fields[key], err = b.copyAt(field, depth+1); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

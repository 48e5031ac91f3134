package deploy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// valueSettings pass values to a chart. No tool uses their names for anything
// else, so one that stands anywhere but in its place is lost.
var valueSettings = []string{"fileParameters", "parameters", "valueFiles", "values", "valuesFiles", "valuesFrom", "valuesObject"}

// A Stray is a key that was plainly meant to be one of a shape's.
type Stray struct {
	Path source.Path
	// Hint says what was meant.
	Hint string
}

// Strays lists the keys of data that misspell a key of a shape, or that pass
// values from the wrong level. Any other key may be one that the shape leaves out.
func Strays(shape Shape, data any) []Stray { return straysIn(shape, shape, data, nil) }

func straysIn(root, shape Shape, value any, path source.Path) (strays []Stray) {
	switch shape := shape.(type) {
	case list:
		for i, item := range source.Get[[]any](value) {
			strays = append(strays, straysIn(root, shape.item, item, path.Child(i))...)
		}
	case Object:
		if len(shape) == 0 || shape[AnyKey] != nil {
			return nil // the user chooses the keys
		}
		fields := source.Get[map[string]any](value)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if inner, named := shape[key]; named {
				strays = append(strays, straysIn(root, inner, fields[key], path.Child(key))...)
			} else if hint := shape.hint(root, key); hint != "" {
				strays = append(strays, Stray{Path: path.Child(key), Hint: hint})
			}
		}
	}
	return strays
}

func (o Object) hint(root Shape, key string) string {
	if home := homeOf(root, key); home != "" && slices.Contains(valueSettings, key) {
		return "it belongs under " + home
	}
	if match, _ := suggest.Nearest(key, slices.Collect(maps.Keys(o))); match.Clear {
		return fmt.Sprintf("did you mean %q?", match.Name)
	}
	return ""
}

// homeOf returns the name of the map in a shape that has a key, or "".
func homeOf(shape Shape, key string) string {
	object, _ := shape.(Object)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if inner, _ := object[name].(Object); inner[key] != nil {
			return name
		}
		if home := homeOf(object[name], key); home != "" {
			return home
		}
	}
	return ""
}

package change

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Difference is one field that is added, removed or altered. A null counts as absent.
type Difference struct {
	// OldPath and NewPath differ where a list's items have shifted. On the side that
	// lacks the field, the path is where it would be.
	OldPath, NewPath source.Path
	Old, New         any
	// Label spells the path with the names of list items, as in containers[web].image.
	Label string
}

// Differences lists the fields in which a pair's objects differ.
func (p *Pair) Differences() []Difference {
	return Difference{Old: p.Old.Data, New: p.New.Data}.split(nil)
}

// split appends the smallest differences that d consists of.
func (d Difference) split(found []Difference) []Difference {
	if reflect.DeepEqual(d.Old, d.New) {
		return found
	}
	oldFields, wasMap := d.Old.(map[string]any)
	newFields, isMap := d.New.(map[string]any)
	oldItems, wasList := d.Old.([]any)
	newItems, isList := d.New.([]any)
	switch {
	case wasMap && isMap:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(oldFields)), maps.Keys(newFields))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			step := source.Path{key}.String()
			if d.Label != "" && !strings.HasPrefix(step, "[") {
				step = "." + step
			}
			found = Difference{d.OldPath.Child(key), d.NewPath.Child(key), oldFields[key], newFields[key], d.Label + step}.split(found)
		}
		return found
	case wasList && isList:
		return d.splitItems(oldItems, newItems, found)
	}
	return append(found, d)
}

// splitItems aligns two lists, so that an item put in front does not alter all the rest.
func (d Difference) splitItems(olds, news []any, found []Difference) []Difference {
	for _, run := range difflib.NewMatcher(itemKeys(olds), itemKeys(news)).GetOpCodes() {
		for n := range max(run.I2-run.I1, run.J2-run.J1) {
			i, j := min(run.I1+n, run.I2), min(run.J1+n, run.J2)
			item, step := Difference{OldPath: d.OldPath.Child(i), NewPath: d.NewPath.Child(j)}, ""
			if i < run.I2 {
				item.Old, step = olds[i], itemStep(olds[i], i)
			}
			if j < run.J2 {
				item.New, step = news[j], itemStep(news[j], j)
			}
			item.Label = d.Label + step
			found = item.split(found)
		}
	}
	return found
}

func itemKeys(items []any) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		if keys[i] = source.Get[string](item, "name"); keys[i] == "" {
			keys[i] = Spell(item)
		}
	}
	return keys
}

func itemStep(item any, index int) string {
	if name := source.Get[string](item, "name"); name != "" {
		return "[" + name + "]"
	}
	return fmt.Sprintf("[%d]", index)
}

// Spell writes a value on one line, as JSON.
func Spell(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// Alone returns the old data with this difference made, and no other.
func (d Difference) Alone(old map[string]any) map[string]any {
	made, _ := d.madeIn(old, d.OldPath).(map[string]any)
	return made
}

func (d Difference) madeIn(data any, path source.Path) any {
	if len(path) == 0 {
		return d.New
	}
	if key, isKey := path[0].(string); isKey {
		fields := maps.Clone(source.Get[map[string]any](data))
		if fields[key] = d.madeIn(fields[key], path[1:]); fields[key] == nil {
			delete(fields, key)
		}
		return fields
	}
	items, index := slices.Clone(source.Get[[]any](data)), source.Get[int](path[0])
	switch {
	case len(path) == 1 && d.Old == nil:
		return slices.Insert(items, index, d.New)
	case len(path) == 1 && d.New == nil:
		return slices.Delete(items, index, index+1)
	}
	items[index] = d.madeIn(items[index], path[1:])
	return items
}

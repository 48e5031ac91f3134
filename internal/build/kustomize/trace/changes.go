package trace

import (
	"maps"
	"reflect"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// These bound the work on one faulty object. Past them, a fault stays on the
// line that wrote its field.
const (
	// maxChanges is how many changes are judged.
	maxChanges = 200
	// maxCompared is the longest list that is compared: pairing all its items takes cubic time.
	maxCompared = 64
)

// Step implements source.History.
func (t *tracer) Step(path source.Path, part source.Part) int { return t.locate(path, part).order }

// Changes implements source.History, by comparing the built object with its resource.
func (t *tracer) Changes() []source.Change {
	// A generator's values are not known, and a CRD is too costly to judge again.
	if _, isGenerated := t.Source().Origin.(*steps.Generated); isGenerated || t.Built.Kind() == model.CRDKind {
		return nil
	}
	c := comparison{tracer: t}
	c.compare(nil, t.Built.Data, t.Source().Data)
	slices.SortStableFunc(c.changes, func(a, b source.Change) int { return b.Step - a.Step })
	return c.changes
}

// A comparison gathers the ways in which a built object differs from its resource.
type comparison struct {
	*tracer
	changes []source.Change
}

// compare records the changes at and below a path. first is nil for an added field.
func (c *comparison) compare(path source.Path, built, first any) {
	if len(c.changes) >= maxChanges || len(path) > 0 && isAddress(path) || reflect.DeepEqual(built, first) {
		return
	}
	switch built := built.(type) {
	case map[string]any:
		c.compareMaps(path, built, source.Get[map[string]any](first))
	case []any:
		c.compareLists(path, built, source.Get[[]any](first))
	}
	if first == nil || !source.IsCollection(built) {
		c.record(c.blame(path, source.Value), path, first)
	}
}

func (c *comparison) compareMaps(path source.Path, built, first map[string]any) {
	for _, key := range steps.SortedKeys(built) {
		c.compare(path.Child(key), built[key], first[key])
	}
	for _, key := range steps.SortedKeys(first) {
		if _, kept := built[key]; !kept && first[key] != nil {
			remover, found := c.removal(path, 0)
			c.recordRemoval(remover, found, path, path.Child(key), first[key])
		}
	}
}

func (c *comparison) compareLists(path source.Path, built, first []any) {
	if max(len(built), len(first)) > maxCompared {
		return
	}
	kept := map[int]bool{}
	for i, item := range built {
		var was any
		if j, paired := Pair(built, i, first, true); paired {
			was, kept[j] = first[j], true
		}
		c.compare(path.Child(i), item, was)
	}
	for j, item := range first {
		if !kept[j] {
			remover, found := c.itemRemoval(path, item)
			c.recordRemoval(remover, found, path, path, append(slices.Clip(built), item))
		}
	}
}

// recordRemoval blames the step that took something out of parent, or else the
// one that replaced all of parent.
func (c *comparison) recordRemoval(remover claim, found bool, parent, path source.Path, restored any) {
	if found {
		c.record(c.at(remover, source.Value), path, restored)
	} else {
		c.record(c.blame(parent, source.Key), path, restored)
	}
}

func (c *comparison) record(by blame, path source.Path, first any) {
	if by.order > 0 && by.Trust <= source.Derived && len(c.changes) < maxChanges {
		undone := source.Get[map[string]any](with(c.Built.Data, path, first))
		c.changes = append(c.changes, source.Change{Location: by.AtMost(source.Derived), Step: by.order, Undone: undone})
	}
}

// with returns data with a value at a path, or without that field if the value
// is nil. Only the maps and lists on the path are copied.
func with(data any, path source.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if index, isItem := path[0].(int); isItem {
		items := slices.Clone(source.Get[[]any](data))
		if items[index] = with(items[index], path[1:], value); items[index] == nil {
			return slices.Delete(items, index, index+1)
		}
		return items
	}
	fields, key := maps.Clone(source.Get[map[string]any](data)), path[:1].Key()
	if fields[key] = with(fields[key], path[1:], value); fields[key] == nil {
		delete(fields, key)
	}
	return fields
}

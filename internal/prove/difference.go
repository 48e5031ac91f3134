package prove

import (
	"maps"
	"reflect"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A pair is one object before and after. Either may be nil.
type pair struct{ before, after *model.Object }

// likenesses match objects, the surest first. A repair may change an object's kind
// or name, and with them the order that a builder sorts objects in.
var likenesses = []func(a, b *model.Object) bool{
	func(a, b *model.Object) bool { return a.Name() == b.Name() && reflect.DeepEqual(a.Data, b.Data) },
	func(a, b *model.Object) bool {
		return a.Name() == b.Name() && a.Kind() == b.Kind() && a.Namespace() == b.Namespace()
	},
	func(a, b *model.Object) bool { return a.Name() == b.Name() },
	func(_, _ *model.Object) bool { return true },
}

func paired(before, after []*model.Object) (pairs []pair) {
	after = slices.Clone(after)
	for _, alike := range likenesses {
		var left []*model.Object
		for _, object := range before {
			if i := slices.IndexFunc(after, func(other *model.Object) bool { return alike(object, other) }); i >= 0 {
				pairs = append(pairs, pair{object, after[i]})
				after = slices.Delete(after, i, i+1)
			} else {
				left = append(left, object)
			}
		}
		before = left
	}
	for _, object := range before {
		pairs = append(pairs, pair{before: object})
	}
	for _, object := range after {
		pairs = append(pairs, pair{after: object})
	}
	return pairs
}

// A difference is a field, an item or a whole object that is not as it was.
type difference struct {
	pair
	path source.Path
	// was and is are absent for what came or went.
	was, is any
}

// absent stands for a field that is not there, as opposed to one that is null.
type absent struct{}

func differences(p pair) []difference {
	switch {
	case p.before == nil:
		return []difference{{p, nil, absent{}, p.after.Data}}
	case p.after == nil:
		return []difference{{p, nil, p.before.Data, absent{}}}
	}
	return difference{p, nil, p.before.Data, p.after.Data}.parts()
}

// parts breaks a difference down into the smallest that it is made of.
func (d difference) parts() (parts []difference) {
	if reflect.DeepEqual(d.was, d.is) {
		return nil
	}
	add := func(step, was, is any) {
		parts = append(parts, difference{d.pair, d.path.Child(step), was, is}.parts()...)
	}
	switch was := d.was.(type) {
	case map[string]any:
		if is, isMap := d.is.(map[string]any); isMap {
			keys := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
			slices.Sort(keys)
			for _, key := range slices.Compact(keys) {
				add(key, field(was, key), field(is, key))
			}
			return parts
		}
	case []any:
		if is, isList := d.is.([]any); isList {
			// An item that came or went must not make those after it differ.
			for len(was) > 0 && len(is) > 0 && reflect.DeepEqual(was[len(was)-1], is[len(is)-1]) {
				was, is = was[:len(was)-1], is[:len(is)-1]
			}
			for i := range max(len(was), len(is)) {
				add(i, item(was, i), item(is, i))
			}
			return parts
		}
	}
	return []difference{d}
}

// embedded returns the differences between two strings that both hold YAML or JSON.
func embedded(was, is string) []difference {
	object := func(text string) *model.Object {
		data := map[string]any{}
		if documents := source.ParseYAML(source.NewFile("", []byte(text))); len(documents) == 1 && source.IsCollection(documents[0].Data) {
			data[""] = documents[0].Data
		}
		return &model.Object{Data: data, Origin: source.Location{Trust: source.Derived}}
	}
	if p := (pair{object(was), object(is)}); len(p.before.Data) > 0 && len(p.after.Data) > 0 {
		return differences(p)
	}
	return nil
}

func field(fields map[string]any, key string) any {
	if value, has := fields[key]; has {
		return value
	}
	return absent{}
}

func item(items []any, i int) any {
	if i < len(items) {
		return items[i]
	}
	return absent{}
}

func (d difference) came() bool { return d.was == absent{} }
func (d difference) went() bool { return d.is == absent{} }

// renamesKey reports whether the difference is either half of a key's renaming. The
// value may differ too, since patches and transformers now find it.
func (d difference) renamesKey(from, to string) bool {
	has := func(data map[string]any, key string) bool {
		_, found := d.path.Parent().Child(key).Lookup(data)
		return found
	}
	if key := d.path.Key(); key == "" || key != from && key != to {
		return false
	}
	return has(d.before.Data, from) && !has(d.before.Data, to) && !has(d.after.Data, from) && has(d.after.Data, to)
}

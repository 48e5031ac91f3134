package admit

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A view shows an object to CEL with some lists cut down, and records what is read.
type view struct {
	data, root map[string]any
	// only gives, by a list's path, the one item that is shown, or noItem.
	only   map[string]int
	reads  []source.Path
	result plugincel.EvaluationResult
}

const noItem = -1

func newView(data map[string]any, only map[string]int) *view {
	v := &view{data: data, only: only, root: make(map[string]any, len(data))}
	for key, value := range data {
		v.root[key] = v.wrap(source.Path{key}, value)
	}
	return v
}

func (v *view) wrap(path source.Path, value any) ref.Val {
	switch value := value.(type) {
	case map[string]any:
		return &viewedMap{Mapper: types.NewStringInterfaceMap(types.DefaultTypeAdapter, value), view: v, path: path, data: value, below: map[string]ref.Val{}}
	case []any:
		var items []ref.Val
		for _, i := range v.shown(path, len(value)) {
			items = append(items, v.wrap(path.Child(i), value[i]))
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

func (v *view) shown(list source.Path, length int) (indexes []int) {
	only, isCut := v.only[list.String()]
	for i := range length {
		if !isCut || i == only {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

type viewedMap struct {
	traits.Mapper
	view  *view
	path  source.Path
	data  map[string]any
	below map[string]ref.Val
}

// Find implements traits.Mapper.
func (m *viewedMap) Find(key ref.Val) (ref.Val, bool) {
	name, isText := key.(types.String)
	if !isText {
		return m.Mapper.Find(key)
	}
	field, path := string(name), m.path.Child(string(name))
	m.view.reads = append(m.view.reads, path)
	value, has := m.data[field]
	if has && m.below[field] == nil {
		m.below[field] = m.view.wrap(path, value)
	}
	return m.below[field], has
}

// Get implements traits.Mapper.
func (m *viewedMap) Get(key ref.Val) ref.Val {
	if value, found := m.Find(key); found {
		return value
	}
	return m.Mapper.Get(key)
}

// Contains implements traits.Mapper.
func (m *viewedMap) Contains(key ref.Val) ref.Val {
	_, found := m.Find(key)
	return types.Bool(found)
}

// last returns the field within a path that was read last, or else that path.
func (v *view) last(within source.Path) source.Path {
	for _, path := range slices.Backward(v.reads) {
		if path.HasPrefix(within) {
			return path
		}
	}
	return within
}

func (v *view) readPlaceholder() bool {
	return slices.ContainsFunc(v.reads, func(path source.Path) bool {
		value, _ := path.Lookup(v.data)
		if items, isList := value.([]any); isList {
			return slices.ContainsFunc(v.shown(path, len(items)), func(i int) bool { return !source.IsCollection(items[i]) && HasPlaceholder(items[i]) })
		}
		return !source.IsCollection(value) && HasPlaceholder(value)
	})
}

// lists returns the outermost lists within a path that were read.
func (v *view) lists(within source.Path) (lists []source.Path) {
	met := map[string]bool{}
	for _, path := range v.reads {
		for end := len(within) + 1; path.HasPrefix(within) && end <= len(path); end++ {
			if list := path[:end:end]; source.Get[[]any](v.data, list...) != nil {
				if !met[list.String()] {
					met[list.String()], lists = true, append(lists, list)
				}
				break
			}
		}
	}
	return lists
}

// A culprit is a field at fault, with the view in which it is the only one.
type culprit struct {
	field source.Path
	view  *view
}

// culprits finds the fields for which an expression refuses an object. Where it passes
// with its lists empty, those are in the items that it refuses on their own.
func culprits(data map[string]any, refuses func(*view) bool, budget *Budget) []culprit {
	trials := 0
	var search func(refused *view, within source.Path) []culprit
	search = func(refused *view, within source.Path) (found []culprit) {
		whole := []culprit{{refused.last(within), refused}}
		lists, emptied := refused.lists(within), map[string]int{}
		maps.Copy(emptied, refused.only)
		// An expression stops at its first objection, so emptying one list may lead it to another.
		for fresh := lists; ; lists = append(lists, fresh...) {
			if len(fresh) == 0 {
				return whole
			}
			for _, list := range fresh {
				emptied[list.String()] = noItem
			}
			bare := newView(data, emptied)
			stillRefused := refuses(bare)
			fresh = slices.DeleteFunc(bare.lists(within), func(list source.Path) bool { return emptied[list.String()] == noItem })
			if !stillRefused && len(fresh) == 0 {
				break
			}
		}
		for _, list := range lists {
			for i := range source.Get[[]any](data, list...) {
				if trials++; trials > limits.PolicyTrials || budget.isSpent() {
					break
				}
				only := maps.Clone(emptied)
				only[list.String()] = i
				if alone := newView(data, only); refuses(alone) {
					found = append(found, search(alone, list.Child(i))...)
				}
			}
		}
		if len(found) == 0 {
			return whole
		}
		return found
	}
	first := newView(data, nil)
	refuses(first)
	return search(first, nil)
}

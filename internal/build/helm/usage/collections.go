package usage

import (
	"strconv"
	"strings"
)

// construct covers the functions that make a map or a list from their arguments.
// It returns nil for any other.
func (w *walker) construct(name string, values []value) value {
	switch count := len(values); {
	case name == "dict":
		b := w.newBox("")
		for i := 0; i < count; i += 2 {
			w.use(values[i], Consumed)
			content := nothing
			if i+1 < count {
				content = values[i+1]
			}
			for _, key := range values[i].strings() {
				w.put(b, key, content)
			}
		}
		return value{b}
	case name == "list" || name == "tuple":
		return value{w.listOf("", values)}
	case name == "concat" || name == "deepCopy":
		return w.copyOf(union(values...), nil)
	case count == 2 && (name == "append" || name == "push" || name == "prepend"):
		return w.copyOf(values[0], values[1])
	case count == 2 && (name == "splitList" || name == "split"):
		return w.split(values[0], values[1])
	}
	return nil
}

func (w *walker) listOf(variant string, items []value) *box {
	b := w.newBox(variant)
	if b.items == nil {
		b.items = make([]cell, len(items))
	}
	for i, item := range items {
		w.grow(&b.items[i], item)
	}
	return b
}

// copyOf returns a map or list with the contents of others, and further items.
func (w *walker) copyOf(originals, items value) value {
	b := w.newBox("")
	w.grow(&b.merged, originals)
	if len(items) > 0 {
		w.put(b, gap, items)
	}
	return value{b}
}

// split follows a path that is written as one text, such as "auth.password". The
// result serves as a list, and as the map with keys "_0" to "_9" that "split" makes.
func (w *walker) split(separators, texts value) value {
	separator, isFixed := term{value: separators}.constant()
	lists := value{}
	if w.consume([]term{{value: separators}, {value: texts}}); !isFixed || separator == "" {
		return nil
	}
	for _, text := range texts.strings() {
		if hasGap(text) || strings.Count(text, separator) >= 10 {
			return nil
		}
		var parts []value
		for part := range strings.SplitSeq(text, separator) {
			parts = append(parts, value{part})
		}
		list := w.listOf(separator+gap+text, parts)
		for i, part := range parts {
			w.put(list, "_"+strconv.Itoa(i), part)
		}
		lists = append(lists, list)
	}
	return lists
}

// access covers the functions that reach into maps and lists, or change them.
// It knows no other, nor a call that Helm would refuse.
func (w *walker) access(name string, values []value) (result value, known bool) {
	first, last, count := values[0], values[len(values)-1], len(values)
	switch {
	case name == "index" || name == "get":
		return w.index(first, values[1:]...), true
	case name == "dig" && count >= 3:
		return union(w.index(last, values[:count-2]...), values[count-2]), true
	case name == "hasKey":
		w.index(first, values[1:]...)
		return opaque, true
	case name == "pluck":
		return w.copyOf(nil, w.index(union(values[1:]...), first)), true
	case name == "first":
		return w.item(first, 0), true
	case name == "last":
		return w.item(first, -1), true
	case name == "len":
		w.use(first, Ranged)
		return opaque, true
	case name == "keys":
		w.use(union(values...), Ranged)
		return w.copyOf(nil, w.keys(union(values...))), true
	case name == "values" || name == "compact":
		items := w.lookup(first, gap)
		w.use(items, Tested)
		return w.copyOf(nil, items), true
	case name == "sortAlpha" || name == "uniq" || name == "without":
		w.use(union(values...), Consumed)
		return w.copyOf(first, nil), true
	case name == "pick":
		picked := w.newBox("")
		for _, key := range union(values[1:]...).strings() {
			w.put(picked, key, w.lookup(first, key))
		}
		w.use(union(values[1:]...), Consumed)
		return value{picked}, true
	case name == "omit" || name == "rest" || name == "initial" || name == "reverse":
		w.use(union(values[1:]...), Consumed)
		return w.copyOf(first, nil), true
	case name == "unset":
		w.use(union(values[1:]...), Consumed)
		return first, true
	case name == "set" && count == 3:
		w.set(first, values[1], last)
		return first, true
	case name == "merge" || name == "mergeOverwrite":
		return w.merge(first, union(values[1:]...)), true
	}
	return nil, false
}

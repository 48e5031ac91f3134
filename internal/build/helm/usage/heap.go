package usage

import (
	"maps"
	"slices"
	"text/template/parse"
)

// A cell is a place that holds a value. It only grows, so that it is right for
// every branch and every order of the templates. A call that has read it is
// walked again when it does.
type cell struct {
	value
	readers []*call
}

// An origin is an expression in one call. All that it makes, however often it
// runs, is one box. That keeps the boxes few, so the walk comes to rest.
type origin struct {
	call *call
	node parse.Node
	// variant tells apart the lists that one "splitList" makes.
	variant string
}

// A box is a map or list that a template makes, or the "." that Helm starts it with.
type box struct {
	fields map[string]*cell
	// names wakes those who have read every field when there is a new one.
	names cell
	// rest is what lies under the keys or indexes that are not known.
	rest cell
	// merged are the maps or lists whose contents it also has.
	merged cell
	// items are set for a list whose length is known.
	items []cell
	// builtIn is set for the boxes that Helm makes, and open for those of them
	// that have more fields than are listed.
	builtIn, open bool
	// sealed is set once its walk is over. Other walks may then read it at once.
	sealed bool
}

// newBox returns the box of the expression that is being evaluated.
func (w *walker) newBox(variant string) *box {
	at := origin{w.running, w.node, variant}
	if w.boxes[at] == nil {
		w.boxes[at] = &box{}
	}
	return w.boxes[at]
}

// builtIn makes a map that Helm gives to templates.
func (w *walker) builtIn(name string, open bool, fields map[string]value) value {
	b := w.newBox(name)
	b.builtIn, b.open = true, open
	for key, content := range fields {
		w.put(b, key, content)
	}
	return value{b}
}

// seal ends the changes to the walk's boxes, and lets go of its calls.
func (w *walker) seal() {
	for _, b := range w.boxes {
		b.sealed, b.names.readers, b.rest.readers, b.merged.readers = true, nil, nil, nil
		for _, field := range b.fields {
			field.readers = nil
		}
		for i := range b.items {
			b.items[i].readers = nil
		}
	}
}

// watch returns what a cell holds, and has the running call walked again if it grows.
func (w *walker) watch(c *cell) value {
	if count := len(c.readers); w.running != nil && (count == 0 || c.readers[count-1] != w.running) {
		c.readers = append(c.readers, w.running)
	}
	w.spend(1 + len(c.value))
	return c.value
}

// read is watch for a cell of a box.
func (w *walker) read(b *box, c *cell) value {
	if b.sealed {
		w.spend(1 + len(c.value))
		return c.value
	}
	return w.watch(c)
}

func (w *walker) wake(c *cell) {
	for _, reader := range c.readers {
		if !reader.stale {
			reader.stale = true
			w.queue = append(w.queue, reader)
		}
	}
	c.readers = nil
}

func (w *walker) grow(c *cell, more value) {
	if grown := w.widen(c.value, more); len(grown) > len(c.value) {
		c.value = grown
		w.wake(c)
	}
}

// widen joins two values. A path that is followed step by step, as in
// "$v = $v.next", would grow without end: its third step counts as read in full.
func (w *walker) widen(held, more value) value {
	w.spend(len(held) + len(more))
	var all memberSet
	all.add(held...)
	var added value
	for _, member := range more {
		if r, isRef := member.(*ref); isRef && !all.has(r) && ancestorsIn(&all, r) >= 2 {
			w.record(r, Consumed, false)
			member = gap
		}
		added = append(added, member)
	}
	all.add(added...)
	return all.value
}

func ancestorsIn(set *memberSet, r *ref) (count int) {
	for above := r.parent; above != nil; above = above.parent {
		if set.has(above) {
			count++
		}
	}
	return count
}

// put adds to what a box may hold under a key.
func (w *walker) put(b *box, key string, content value) {
	if hasGap(key) {
		w.grow(&b.names, opaque)
		w.grow(&b.rest, content)
		return
	}
	if b.fields[key] == nil {
		if b.fields == nil {
			b.fields = map[string]*cell{}
		}
		b.fields[key] = &cell{}
		w.wake(&b.names)
	}
	w.grow(b.fields[key], content)
}

// field returns what a box itself holds under a known key.
func (w *walker) field(b *box, key string) value {
	if held := b.fields[key]; held != nil {
		return union(w.read(b, held), w.read(b, &b.rest))
	}
	if w.read(b, &b.names); b.open {
		return opaque
	}
	return w.read(b, &b.rest)
}

// names lists, sorted, the keys that a box is known to have.
func (w *walker) names(b *box) []string {
	w.read(b, &b.names)
	return slices.Sorted(maps.Keys(b.fields))
}

// contents returns all that a box itself holds, in a stable order.
func (w *walker) contents(b *box) value {
	parts := []value{w.read(b, &b.rest)}
	for _, key := range w.names(b) {
		parts = append(parts, w.read(b, b.fields[key]))
	}
	for i := range b.items {
		parts = append(parts, w.read(b, &b.items[i]))
	}
	if b.open {
		parts = append(parts, opaque)
	}
	return union(parts...)
}

// flat returns the members of a value and of all that is merged into them.
func (w *walker) flat(v value) value {
	w.spend(len(v))
	if !slices.ContainsFunc(v, isBox) {
		return v
	}
	var all memberSet
	all.add(v...)
	for i := 0; i < len(all.value); i++ {
		if b, isBox := all.value[i].(*box); isBox {
			all.add(w.read(b, &b.merged)...)
		}
	}
	return all.value
}

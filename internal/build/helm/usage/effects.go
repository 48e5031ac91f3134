package usage

import (
	"strings"
)

// A useKey tells the uses apart that are worth keeping.
type useKey struct {
	ref     *ref
	form    Form
	at      site
	certain bool
}

func (w *walker) record(r *ref, form Form, certain bool) {
	key := useKey{r, form, w.at, certain && !w.guessing}
	if w.recorded[key] {
		return
	}
	w.recorded[key] = true
	w.uses = append(w.uses, Use{
		Path: r.path, Form: form, At: w.at.span(), Guards: w.guards,
		Certain: key.certain, Refusing: w.refusing,
	})
}

// use records what is done with a value. The forms that read it in full also
// read all that its boxes hold.
func (w *walker) use(v value, form Form) {
	all := v.flat()
	direct := len(all)
	for i := 0; i < len(all); i++ {
		switch member := all[i].(type) {
		case *ref:
			if i >= direct {
				form = Consumed
			}
			w.record(member, form, len(v) == 1 && i == 0)
		case *box:
			if form >= Printed {
				all = union(all, member.contents().flat())
			}
		}
	}
}

// lookup returns what a value holds under a key. A key with a gap may be any.
func (w *walker) lookup(v value, key string) value {
	var found []value
	known := !strings.Contains(key, gap)
	for _, member := range v.flat() {
		switch member := member.(type) {
		case *ref:
			var step any = Any
			if known {
				step = key
			}
			found = append(found, value{w.own(member).at(step)})
		case *box:
			if known {
				found = append(found, member.fields[key], member.rest)
			} else {
				found = append(found, member.contents())
			}
		default:
			found = append(found, opaque)
		}
	}
	result := union(found...)
	w.use(result, Named)
	if len(result) == 0 {
		return opaque
	}
	return result
}

// own returns this walker's ref for the same path. The refs in a "tpl" context
// come from the walk of the chart, and are shared between goroutines.
func (w *walker) own(r *ref) *ref {
	if w.frozen {
		return w.top.at(r.path...)
	}
	return r
}

// index looks up each key in turn, as the function of that name does.
func (w *walker) index(v value, keys ...value) value {
	for _, key := range keys {
		w.use(key, Consumed)
		texts, wasGuessing := key.strings(), w.guessing
		w.guessing = w.guessing || len(texts) > 1
		var found []value
		for _, text := range texts {
			found = append(found, w.lookup(v, text))
		}
		v, w.guessing = union(found...), wasGuessing
	}
	return v
}

func (w *walker) newBox() *box {
	w.clock++
	return &box{fields: map[string]value{}, born: w.clock}
}

// grow adds to what a variable or a box may hold. Nothing is ever taken away,
// so the result holds for every branch.
func (w *walker) grow(held, more value, born int) value {
	grown := union(held, more)
	if len(grown) > len(held) {
		w.oldestChange = min(w.oldestChange, born)
		if born < w.settleBefore {
			w.use(more, Consumed)
		}
	}
	return grown
}

// mayChange reports whether the walk can follow a change to a value. Other
// templates see a change to the chart's values or to a shared box, in an order
// that is not followed.
func (w *walker) mayChange(member any) (*box, bool) {
	b, isBox := member.(*box)
	return b, isBox && b.born > 0 && !w.frozen
}

// set puts a value into a map under a key.
func (w *walker) set(target, key, content value) {
	w.use(key, Consumed)
	for _, member := range target {
		b, followed := w.mayChange(member)
		for _, name := range key.strings() {
			switch {
			case !followed:
				w.use(content, Consumed)
				w.use(w.lookup(value{member}, name), Written)
			case strings.Contains(name, gap):
				b.rest = w.grow(b.rest, content, b.born)
			default:
				b.fields[name] = w.grow(b.fields[name], content, b.born)
			}
		}
	}
}

// merge merges maps into the first, and returns it.
func (w *walker) merge(target, sources value) value {
	for _, member := range target {
		if b, followed := w.mayChange(member); followed {
			b.merged = w.grow(b.merged, sources, b.born)
			continue
		}
		w.use(sources, Consumed)
		w.use(value{member}, Written)
	}
	return target
}

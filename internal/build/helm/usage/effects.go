package usage

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A useKey tells the uses apart that are worth keeping.
type useKey struct {
	ref     *ref
	form    Form
	at      site
	certain bool
}

// A move says that a template puts one value in the place of another, so that
// whatever reads the second reads the first.
type move struct{ from, to *ref }

// record returns the use, or nil if it is known already.
func (w *walker) record(r *ref, form Form, certain bool) *Use {
	w.spend(1)
	key := useKey{r, form, w.at, certain && !w.guessing}
	if w.recorded[key] {
		return nil
	}
	w.spend(len(r.path) + stepsPerUse)
	w.recorded[key] = true
	w.uses = append(w.uses, Use{
		Path: r.path, Form: form, At: w.at.span(), Guards: w.guards,
		Certain: key.certain, Refusing: w.refusing,
	})
	return &w.uses[len(w.uses)-1]
}

// use records what is done with a value. The forms that read it in full also
// read all that its boxes hold.
func (w *walker) use(v value, form Form) {
	if r := v.only(); r != nil {
		w.record(r, form, true)
		return
	}
	var all memberSet
	all.add(w.flat(v)...)
	direct := len(all.value)
	for i := 0; i < len(all.value); i++ {
		if i >= direct {
			form = Consumed
		}
		switch member := all.value[i].(type) {
		case *ref:
			w.record(member, form, len(v) == 1 && i == 0)
		case *box:
			if form >= Printed {
				all.add(w.flat(w.contents(member))...)
			}
		case *encoding:
			w.useEncoded(member, form)
		}
	}
}

// lookup returns what a value holds under a key. A key with a gap may be any.
func (w *walker) lookup(v value, key string) value {
	var found memberSet
	for _, member := range w.flat(v) {
		switch member := member.(type) {
		case *ref:
			found.add(w.own(member).at(step(key)))
		case *box:
			if hasGap(key) {
				found.add(w.contents(member)...)
			} else {
				found.add(w.field(member, key)...)
			}
		case string:
			if hasGap(member) {
				found.add(gap)
			}
		default:
			found.add(gap)
		}
	}
	w.use(found.value, Named)
	return found.value
}

// step returns the step of a path that a key stands for.
func step(key string) any {
	if hasGap(key) {
		return Any
	}
	return key
}

// item returns what a list holds at a position, counted from the end if it is negative.
func (w *walker) item(v value, at position) value {
	var found []value
	for _, member := range v {
		list, isBox := member.(*box)
		if !isBox || list.items == nil {
			found = append(found, w.lookup(value{member}, gap))
		} else if count := position(len(list.items)); -count <= at && at < count {
			found = append(found, w.read(list, &list.items[(at+count)%count]))
		}
	}
	return union(found...)
}

// own returns this walker's ref for the same path. The refs in a "tpl" context
// come from the walk of the chart, and are shared between goroutines.
func (w *walker) own(r *ref) *ref {
	if w.isText {
		return w.top.at(r.path...)
	}
	return r
}

// index looks up each key in turn, as the function of that name does.
func (w *walker) index(v value, keys ...value) value {
	for _, key := range keys {
		w.use(key, Consumed)
		wasGuessing := w.guessing
		w.guessing = w.guessing || len(key) > 1 || len(v) > 1
		var found []value
		var names value
		for _, member := range key {
			if at, isPosition := member.(position); isPosition {
				found = append(found, w.item(v, at))
			} else {
				names = append(names, member)
			}
		}
		// Paths multiply with each key that is one of several, so past a number they take any.
		precise, texts := v, names.strings()
		if refs := v.refs(); len(texts) > 1 && len(refs)*len(texts) > maxStrings {
			precise = slices.DeleteFunc(slices.Clone(v), isRef)
			found = append(found, w.lookup(refs, gap))
		}
		for _, name := range texts {
			found = append(found, w.lookup(precise, name))
		}
		v, w.guessing = union(found...), wasGuessing
	}
	return v
}

// keys returns the keys or indexes that a value may have.
func (w *walker) keys(v value) value {
	var keys memberSet
	for _, member := range w.flat(v) {
		b, isBox := member.(*box)
		if !isBox || b.open || b.items != nil || len(w.read(b, &b.names)) > 0 {
			keys.add(gap)
		}
		if isBox {
			for _, name := range w.names(b) {
				keys.add(name)
			}
		}
	}
	return keys.value
}

// set puts a value into a map under a key.
func (w *walker) set(target, key, content value) {
	w.use(key, Consumed)
	for _, member := range target {
		b, isBox := member.(*box)
		for _, name := range key.strings() {
			switch {
			case isBox && b.builtIn && name == "Values":
				w.merge(w.field(b, name), content)
			case isBox && !b.sealed:
				w.put(b, name, content)
			default:
				w.overlay(member, source.Path{step(name)}, content)
			}
		}
	}
}

// merge merges maps into the first, and returns it.
func (w *walker) merge(target, sources value) value {
	for _, member := range target {
		if b, isBox := member.(*box); isBox && !b.sealed {
			w.grow(&b.merged, sources)
		} else {
			w.overlay(member, nil, sources)
		}
	}
	return target
}

// overlay writes at a path inside something that is no box of this walk.
func (w *walker) overlay(target any, path source.Path, content value) {
	r, isRef := target.(*ref)
	if !isRef {
		w.use(content, Consumed)
		return
	}
	r = w.own(r).at(path...)
	w.record(r, Written, true)
	w.move(content, r, nil)
}

// move notes where in the values each part of some content ends up.
func (w *walker) move(content value, to *ref, within []*box) {
	for _, member := range w.flat(content) {
		b, isBox := member.(*box)
		switch r, isRef := member.(*ref); {
		case isRef:
			if next := (move{w.own(r), to}); next.from != to && !w.moved[next] {
				w.spend(stepsPerUse)
				w.moved[next], w.moves = true, append(w.moves, next)
			}
		case !isBox || slices.Contains(within, b) || len(within) >= maxMovedDepth:
			w.use(value{member}, Consumed)
		default:
			inner := append(slices.Clip(within), b)
			for _, key := range w.names(b) {
				w.move(w.read(b, b.fields[key]), to.at(key), inner)
			}
			for i := range b.items {
				w.move(w.read(b, &b.items[i]), to.at(Any), inner)
			}
			w.move(w.read(b, &b.rest), to.at(Any), inner)
		}
	}
}

// maxMovedDepth bounds the maps within maps that a move follows.
const maxMovedDepth = 4

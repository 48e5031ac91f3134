// Package trace finds the step that wrote a field of a built object, and the one
// that is to blame for a fault in it.
package trace

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A tracer is the origin of a built object. It compares the object with what each
// step that touched it wrote, so it needs no further build and keeps no state.
type tracer struct {
	*ledger.Item
	record *ledger.Record
	// hops counts the replacements that led here from another object.
	hops int
}

// Origin returns the origin of the object that kustomize built of an item.
func Origin(it *ledger.Item, in *ledger.Record) source.Origin { return &tracer{Item: it, record: in} }

// A blame is a place, and the position of its step among the item's touches.
type blame struct {
	source.Location
	order int
}

func (b blame) atMost(trust source.Trust) blame {
	b.Location = b.AtMost(trust)
	return b
}

// Locate implements source.Origin.
func (t *tracer) Locate(path source.Path, part source.Part) source.Location {
	location := t.locate(path, part).Location
	location.Cause = t.addedContainer(path)
	return location
}

func (t *tracer) locate(path source.Path, part source.Part) blame {
	if existing := path.Existing(t.Built.Data); len(existing) < len(path) {
		return t.locate(existing, source.Key).atMost(source.Enclosing)
	}
	if lost, caused := t.lostWith(path); caused {
		return t.at(lost, source.Key).atMost(source.Derived)
	}
	found := t.blame(path, part)
	// When two fields conflict, the one that was written last broke the object.
	own := found
	for _, other := range conflicts(t.Built.Data, path) {
		if rival := t.blame(other, source.Value); rival.order > found.order {
			found = rival.atMost(source.Derived)
			found.Via = append(slices.Clip(found.Via), source.Related{Span: own.Span, Message: "sets " + steps.LastKey(path)})
		}
	}
	if t.awaitsDropped(path, found.order) {
		return found.atMost(source.Unknown)
	}
	return found
}

func (t *tracer) blame(path source.Path, part source.Part) blame {
	value, _ := path.Lookup(t.Built.Data)
	claims := t.claims(path)
	if len(claims) == 0 {
		return t.unclaimed(path, part, value)
	}
	first, last := claims[len(claims)-1], claims[0]
	switch {
	case source.IsCollection(value):
		return t.blameCollection(path, part, first)
	case part == source.Key || len(claims) > 1 && t.isMergeKey(path):
		// Every writer spells it, and a repair of one alone would part them.
		found := t.at(first, part)
		for _, later := range claims[:len(claims)-1] {
			found.Via = append(found.Via, source.Related{Span: later.Origin.Locate(nil, part).Span, Message: "has it too"})
			found.Location = found.AtMost(source.Derived)
		}
		return found
	case last.Value == value:
		return t.at(last, part)
	}
	if found, derived := t.derived(path, part, value, &last); derived {
		return found
	}
	if last.Value == (steps.AsBuilt{}) {
		return t.at(last, part)
	}
	// References, vars and hashes rewrite a value in place.
	return t.at(last, part).atMost(source.Derived)
}

// blameCollection blames whoever made a map or list, unless a later step took a
// field out of it or changed one.
func (t *tracer) blameCollection(path source.Path, part source.Part, maker claim) blame {
	if len(path) == 0 {
		return t.at(maker, part)
	}
	latest, _ := t.removal(path, maker.order)
	if part == source.Value {
		fields := source.Get[map[string]any](t.Built.Data, path...)
		for _, key := range steps.SortedKeys(fields) {
			if source.IsCollection(fields[key]) {
				continue
			}
			if claims := t.claims(path.Child(key)); len(claims) > 1 && claims[0].order > latest.order && claims[0].Value == fields[key] && claims[1].Value != fields[key] {
				latest = claims[0]
			}
		}
	}
	if latest.order <= maker.order {
		return t.at(maker, part)
	}
	return t.at(latest, source.Value).atMost(source.Derived)
}

func (t *tracer) at(c claim, part source.Part) blame {
	location := c.Origin.Locate(nil, part)
	if c.order > 0 {
		location.Via = append(slices.Clip(location.Via), steps.Related(t.Source(), "is the object that this changes"))
	}
	return blame{Location: location, order: c.order}
}

// unclaimed places a field that no document spells.
func (t *tracer) unclaimed(path source.Path, part source.Part, value any) blame {
	if found, derived := t.derived(path, part, value, nil); derived {
		return found
	}
	// A transformer makes the maps on the way to the field that it sets.
	if fields, _ := value.(map[string]any); len(fields) > 0 {
		if found := t.blame(path.Child(steps.SortedKeys(fields)[0]), source.Key); found.Trust < source.Enclosing {
			return found.atMost(source.Derived)
		}
	}
	for len(path) > 0 {
		path = path.Parent()
		if claims := t.claims(path); len(claims) > 0 {
			return t.at(claims[len(claims)-1], source.Key).atMost(source.Enclosing)
		}
	}
	return blame{Location: t.Source().Origin.Locate(nil, source.Key).AtMost(source.Enclosing)}
}

func (t *tracer) isMergeKey(path source.Path) bool {
	if len(path) < 3 || path.Parent().Key() != "" {
		return false
	}
	keys, _ := runner.MergeKeys(t.Built.Data, path[:len(path)-2])
	return slices.Contains(keys, path.Key())
}

// awaitsDropped reports a field that a dropped step would have changed, so that
// a fault in it may only follow from the step's own.
func (t *tracer) awaitsDropped(path source.Path, writer int) bool {
	// A scalar is settled by its last writer, but any step may add to a map or list.
	if value, _ := path.Lookup(t.Built.Data); source.IsCollection(value) {
		writer = 0
	}
	related := append(conflicts(t.Built.Data, path), path)
	return t.awaitsVolume(path) || slices.ContainsFunc(t.Touches[writer+1:], func(touch ledger.Touch) bool {
		return touch.Dropped && slices.ContainsFunc(related, func(path source.Path) bool { return t.wouldChange(touch, path) })
	})
}

// awaitsVolume reports the name of a mount whose volume a dropped step may have added.
func (t *tracer) awaitsVolume(path source.Path) bool {
	mounts := path.Parent().Parent()
	if path.Key() != "name" || mounts.Key() != "volumeMounts" {
		return false
	}
	volumes := mounts.Parent().Parent().Parent().Child("volumes")
	return slices.ContainsFunc(t.Touches, func(touch ledger.Touch) bool {
		editsOne := touch.Operation != nil && len(steps.Pointer(touch.Operation.Text("path"))) > len(volumes)+1
		return touch.Dropped && !editsOne && t.wouldChange(touch, volumes)
	})
}

func (t *tracer) wouldChange(touch ledger.Touch, path source.Path) (changes bool) {
	switch {
	case touch.Field == "replacements":
		_, _, changes = t.replacedBy(touch.Outcome, path)
	case touch.Operation != nil:
		parts := steps.Pointer(touch.Operation.Text("path"))
		shared := min(len(parts), len(path))
		changes = slices.EqualFunc(parts[:shared], path[:shared], func(part string, step any) bool { return part == steps.TextAt(step) || part == "-" })
	case touch.Object != nil:
		// Where the patch could not be merged, either side may be the wrong one.
		_, changes = t.objectClaim(touch, false, path)
		changes = changes && (touch.Reported == nil || steps.LastKey(touch.Reported) != steps.LastKey(path))
	}
	return changes
}

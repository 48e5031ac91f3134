package trace

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// A LostItem is a list item that was written, and is not in the output.
type LostItem struct {
	// At is the item, or its misspelt key.
	At steps.Entry
	// InPatch is set when a later step wrote it, and not the resource itself.
	InPatch bool
	order   int
	// Key is the merge key that it lacks.
	Key string
	// First is the list's first merge key. Further keys only tell apart the items
	// that share it.
	First string
	// Twin is another item of the same patch that shares it, if there is one.
	Twin source.Origin
}

// LostItems returns the items that were written for a list of an item's built
// object, and that a merge lost for want of a key.
func LostItems(it *ledger.Item, list source.Path) []LostItem {
	return (&tracer{Item: it}).unkeyed(list)
}

func (t *tracer) unkeyed(list source.Path) []LostItem {
	keys, merges := runner.MergeKeys(t.Built.Data, list)
	if !merges || len(keys) == 0 {
		return nil
	}
	built := source.Get[[]any](t.Built.Data, list...)
	claims := t.claims(list)
	var lost []LostItem
	for _, c := range claims {
		for _, written := range c.Items() {
			fields, _ := written.Value.(map[string]any)
			missing := slices.IndexFunc(keys, func(key string) bool { return fields[key] == nil })
			if missing < 0 || len(fields) == 0 || fields["$patch"] != nil || slices.ContainsFunc(built, func(item any) bool { return hasScalars(item, fields, keys[0]) }) {
				continue
			}
			if missing > 0 && (c.order < claims[0].order || c.replaces || !slices.ContainsFunc(built, func(item any) bool {
				return steps.TextAt(item, keys[0]) == written.Text(keys[0]) && steps.TextAt(item, keys[missing]) != ""
			})) {
				continue
			}
			item := LostItem{Key: keys[missing], First: keys[0]}
			for _, other := range c.Items() {
				if missing > 0 && other.Text(keys[0]) == written.Text(keys[0]) && other.Text(item.Key) != "" {
					item.Twin = other.Origin
				}
			}
			if typo := suggest.Misspelling(fields, keys[missing]); typo != "" {
				written = written.Child(typo)
			}
			item.At, item.InPatch, item.order = written, c.order > 0, c.order
			lost = append(lost, item)
		}
	}
	return lost
}

// lostWith returns the item without a merge key that took away what a field
// needs: the list's items, the rest of an item that a later patch wrote again, or
// the volume that a mount names.
func (t *tracer) lostWith(path source.Path) (claim, bool) {
	value, _ := path.Lookup(t.Built.Data)
	list := path
	switch items, isList := value.([]any); {
	case isList && len(items) == 0:
	case len(path) > 1 && path.Key() == "" && source.IsCollection(value) && len(t.claims(path)) > 1:
		list = path.Parent()
	case len(path) > 5 && path.Key() == "name" && steps.LastKey(path.Parent()) == "volumeMounts":
		list = path[:len(path)-5].Child("volumes")
	default:
		return claim{}, false
	}
	if _, exists := list.Lookup(t.Built.Data); exists {
		for _, lost := range t.unkeyed(list) {
			if lost.Key == lost.First {
				return claim{Entry: lost.At, order: lost.order}, true
			}
		}
	}
	return claim{}, false
}

// hasScalars reports whether a built item has a written one's merge key, or
// lack of it, and its other scalars.
func hasScalars(built any, written map[string]any, mergeKey string) bool {
	if steps.TextAt(built, mergeKey) != steps.TextAt(written, mergeKey) {
		return false
	}
	for key := range written {
		// An item that kept its place without a key may have been changed since.
		if written[mergeKey] != nil && steps.TextAt(built, key) != steps.TextAt(written, key) {
			return false
		}
	}
	return true
}

package kustomize

import (
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// Unkeyed reports the list items that a merge loses because they lack the key
// by which kustomize pairs them.
func (b *Build) Unkeyed() []model.Finding {
	var findings []model.Finding
	for _, it := range b.items {
		if it.built == nil || !slices.ContainsFunc(it.touches, func(t touch) bool { return t.patch != nil && t.object != nil }) {
			continue
		}
		if !runner.HasSchema(it.built.Data) {
			continue
		}
		t := &tracer{item: it, build: b}
		source.Walk(it.built.Data, nil, func(path source.Path, value any) {
			if _, isList := value.([]any); !isList {
				return
			}
			for _, lost := range t.unkeyed(path) {
				finding := model.At(lost.origin.Locate(nil, source.Key), RuleMergeKey, lost.message(lastKey(path)))
				if lost.order > 0 {
					finding.Notes = append(finding.Notes, related(it.source(), "is the object that this changes"))
				}
				findings = append(findings, finding)
			}
		})
	}
	return findings
}

// An unkeyedItem is a list item that is not in the output. Its claim is at the
// misspelt key, if it has one.
type unkeyedItem struct {
	claim
	key string
	// primary is false for a key that only tells apart items which share the first.
	primary bool
}

func (u unkeyedItem) message(list string) string {
	if u.primary {
		return fmt.Sprintf("this item of %s has no %q, by which kustomize merges the list, so the item is dropped, and others may go with it", list, u.key)
	}
	return fmt.Sprintf("this item of %s has no %q, but the one that it is meant to change has, so kustomize ignores it", list, u.key)
}

// unkeyed returns the items that were written for a built list and got lost.
func (t *tracer) unkeyed(list source.Path) []unkeyedItem {
	keys, merges := runner.MergeKeys(t.built.Data, list)
	if !merges || len(keys) == 0 {
		return nil
	}
	built := source.Get[[]any](t.built.Data, list...)
	claims := t.claims(list)
	var lost []unkeyedItem
	for _, c := range claims {
		for _, written := range c.items() {
			fields, _ := written.value.(map[string]any)
			missing := slices.IndexFunc(keys, func(key string) bool { return fields[key] == nil })
			if missing < 0 || len(fields) == 0 || fields["$patch"] != nil || slices.ContainsFunc(built, func(item any) bool { return hasScalars(item, fields, keys[0]) }) {
				continue
			}
			if missing > 0 && (c.order < claims[0].order || c.replaces || !slices.ContainsFunc(built, func(item any) bool {
				return textAt(item, keys[0]) == written.text(keys[0]) && textAt(item, keys[missing]) != ""
			})) {
				continue
			}
			if typo := suggest.Misspelling(fields, keys[missing]); typo != "" {
				written = written.child(typo)
			}
			lost = append(lost, unkeyedItem{claim: claim{entry: written, order: c.order}, key: keys[missing], primary: missing == 0})
		}
	}
	return lost
}

// lostWith returns the item without a merge key that took away what a field
// needs: the list's items, the rest of an item that a later patch wrote again, or
// the volume that a mount names.
func (t *tracer) lostWith(path source.Path) (claim, bool) {
	value, _ := path.Lookup(t.built.Data)
	list := path
	switch items, isList := value.([]any); {
	case isList && len(items) == 0:
	case len(path) > 1 && path.Key() == "" && source.IsCollection(value) && len(t.claims(path)) > 1:
		list = path.Parent()
	case len(path) > 5 && path.Key() == "name" && lastKey(path.Parent()) == "volumeMounts":
		list = path[:len(path)-5].Child("volumes")
	default:
		return claim{}, false
	}
	if _, exists := list.Lookup(t.built.Data); exists {
		for _, lost := range t.unkeyed(list) {
			if lost.primary {
				return lost.claim, true
			}
		}
	}
	return claim{}, false
}

// hasScalars reports whether a built item has a written one's merge key, or
// lack of it, and its other scalars.
func hasScalars(built any, written map[string]any, mergeKey string) bool {
	if textAt(built, mergeKey) != textAt(written, mergeKey) {
		return false
	}
	for key := range written {
		// An item that kept its place without a key may have been changed since.
		if written[mergeKey] != nil && textAt(built, key) != textAt(written, key) {
			return false
		}
	}
	return true
}

// RuleMergeKey is for a list item that a merge loses.
var RuleMergeKey = model.ForAuthors("missing-merge-key")

package kustomize

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A claim is one step's writing of a built field.
type claim struct {
	// entry is the field as the step has it.
	entry
	// order is the position of the step among the item's touches.
	order int
	// replaces is set when the step discarded what was there before.
	replaces bool
}

// claims returns the writers of a field since it was last replaced, latest first.
func (t *tracer) claims(path source.Path) []claim {
	var claims []claim
	for order, touch := range slices.Backward(t.touches) {
		if touch.object == nil && touch.operation == nil || !touch.applied(t.built.Data) {
			continue
		}
		var c claim
		var writes bool
		if touch.operation != nil {
			c, writes = t.operationClaim(*touch.operation, path)
		} else {
			c, writes = t.objectClaim(touch, order == 0, path)
		}
		if !writes {
			continue
		}
		c.order = order
		if claims = append(claims, c); c.replaces {
			break
		}
	}
	return claims
}

func (t *tracer) objectClaim(touch touch, isMaker bool, path source.Path) (claim, bool) {
	if !isMaker && isAddress(path) && (touch.patch == nil || !touch.patch.renames || len(path) == 0) {
		return claim{}, false
	}
	replacesList := func(list source.Path) bool {
		_, merges := runner.MergeKeys(t.built.Data, list)
		return !merges
	}
	written, found := correspond(t.built.Data, touch.object.Data, path, func(list source.Path) bool { return isMaker || replacesList(list) })
	if !found {
		return claim{}, false
	}
	c := claim{entry: entry{value: touch.object.Data, origin: touch.object.Origin}.child(written...), replaces: isMaker}
	for depth := 1; depth <= len(written) && !c.replaces; depth++ {
		switch value, _ := written[:depth].Lookup(touch.object.Data); value := value.(type) {
		case map[string]any:
			c.replaces = value["$patch"] == "replace"
		case []any:
			c.replaces = replacesList(path[:depth]) || slices.ContainsFunc(value, func(item any) bool {
				return reflect.DeepEqual(item, map[string]any{"$patch": "replace"})
			})
		}
	}
	return c, true
}

// isAddress reports the fields by which a merge patch only names its object.
func isAddress(path source.Path) bool {
	return slices.Contains([]string{"", "apiVersion", "kind", "metadata.name", "metadata.namespace"}, path.String())
}

func (t *tracer) operationClaim(operation entry, path source.Path) (claim, bool) {
	op, parts := operation.text("op"), pointer(operation.text("path"))
	if op == "remove" || op == "test" || len(parts) > len(path) || !t.leadsTo(operation, parts, path[:len(parts)]) {
		return claim{}, false
	}
	built, _ := path[:len(parts)].Lookup(t.built.Data)
	value, rest := operation.child("value"), path[len(parts):]
	if op == "move" || op == "copy" {
		return claim{entry: entry{value: asBuilt{}, origin: operation.at("path").AtMost(source.Derived)}, replaces: true}, true
	}
	written, found := correspond(built, value.value, rest, func(source.Path) bool { return true })
	c := claim{entry: value.child(written...), replaces: true}
	if found && len(rest) == 0 {
		// The field's name is written in the pointer, and an item's start in the value.
		c.origin = source.OriginFunc(func(_ source.Path, part source.Part) source.Location {
			if part == source.Key && path.Key() != "" {
				return operation.at("path").AtMost(source.Derived)
			}
			return wanting(operation, "value")
		})
	}
	return c, found
}

// leadsTo reports whether a pointer named the field that is now at a path. Later
// steps may have moved list items, so the operation's value has the last word.
func (t *tracer) leadsTo(operation entry, parts []string, path source.Path) bool {
	literal := slices.Clone(path)
	for i, part := range parts {
		if key, isKey := path[i].(string); isKey && key != part {
			return false
		} else if index, err := strconv.Atoi(part); !isKey && err == nil {
			literal[i] = index
		}
	}
	value := operation.child("value").value
	if len(path) > 0 && value != nil && slices.Equal(path.Parent(), literal.Parent()) {
		if index, isItem := path[len(path)-1].(int); isItem {
			_, paired := pair(source.Get[[]any](t.built.Data, path.Parent()...), index, []any{value}, false)
			return paired
		}
	}
	here, _ := path.Lookup(t.built.Data)
	there, _ := literal.Lookup(t.built.Data)
	return slices.Equal(path, literal) || reflect.DeepEqual(here, value) && !reflect.DeepEqual(there, value)
}

// removal returns the last step after the given one that took a field out of a map.
func (t *tracer) removal(path source.Path, after int) (claim, bool) {
	built, isMap := source.Get[any](t.built.Data, path...).(map[string]any)
	for order := len(t.touches) - 1; isMap && order > after; order-- {
		switch touch := t.touches[order]; {
		case !touch.applied(t.built.Data):
		case touch.operation != nil && touch.operation.text("op") == "remove":
			parts := pointer(touch.operation.text("path"))
			if len(parts) == len(path)+1 && built[parts[len(path)]] == nil && t.leadsTo(*touch.operation, parts[:len(path)], path) {
				return claim{entry: touch.operation.child("path"), order: order}, true
			}
		case touch.object != nil:
			c, _ := t.objectClaim(touch, false, path)
			for _, key := range sortedKeys(c.fields()) {
				if field := c.child(key); built[key] == nil && (field.value == nil || field.text("$patch") == "delete") && t.hadBefore(path, key, order) {
					return claim{entry: field, order: order}, true
				}
			}
		}
	}
	return claim{}, false
}

// itemRemoval returns the last step that may have taken an item out of a list.
func (t *tracer) itemRemoval(list source.Path, item any) (claim, bool) {
	for order, touch := range slices.Backward(t.touches) {
		switch {
		case order == 0 || !touch.applied(t.built.Data):
		case touch.operation != nil && touch.operation.text("op") == "remove":
			if parts := pointer(touch.operation.text("path")); len(parts) == len(list)+1 && t.leadsTo(*touch.operation, parts[:len(list)], list) {
				return claim{entry: touch.operation.child("path"), order: order}, true
			}
		case touch.object != nil:
			c, _ := t.objectClaim(touch, false, list)
			for _, written := range c.items() {
				if written.text("$patch") == "delete" && likeness(item, written.value) > 0 {
					return claim{entry: written.child("$patch"), order: order}, true
				}
			}
		}
	}
	return claim{}, false
}

// hadBefore reports whether a step before the given one wrote a key of a map.
func (t *tracer) hadBefore(path source.Path, key string, order int) bool {
	return slices.ContainsFunc(t.claims(path), func(c claim) bool { return c.order < order && c.child(key).value != nil })
}

package trace

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A claim is one step's writing of a built field.
type claim struct {
	// entry is the field as the step has it.
	steps.Entry
	// order is the position of the step among the item's touches.
	order int
	// replaces is set when the step discarded what was there before.
	replaces bool
}

// claims returns the writers of a field since it was last replaced, latest first.
func (t *tracer) claims(path source.Path) []claim {
	var claims []claim
	for order, touch := range slices.Backward(t.Touches) {
		if touch.Object == nil && touch.Operation == nil || !touch.Applied(t.Built.Data) {
			continue
		}
		var c claim
		var writes bool
		if touch.Operation != nil {
			c, writes = t.operationClaim(*touch.Operation, path)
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

func (t *tracer) objectClaim(touch ledger.Touch, isMaker bool, path source.Path) (claim, bool) {
	if !isMaker && isAddress(path) && (touch.Patch == nil || !touch.Patch.Renames || len(path) == 0) {
		return claim{}, false
	}
	replacesList := func(list source.Path) bool {
		_, merges := runner.MergeKeys(t.Built.Data, list)
		return !merges
	}
	written, found := correspond(t.Built.Data, touch.Object.Data, path, func(list source.Path) bool { return isMaker || replacesList(list) })
	if !found {
		return claim{}, false
	}
	c := claim{Entry: steps.Entry{Value: touch.Object.Data, Origin: touch.Object.Origin}.Child(written...), replaces: isMaker}
	for depth := 1; depth <= len(written) && !c.replaces; depth++ {
		switch value, _ := written[:depth].Lookup(touch.Object.Data); value := value.(type) {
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

func (t *tracer) operationClaim(operation steps.Entry, path source.Path) (claim, bool) {
	op, parts := operation.Text("op"), steps.Pointer(operation.Text("path"))
	if op == "remove" || op == "test" || len(parts) > len(path) || !t.leadsTo(operation, parts, path[:len(parts)]) {
		return claim{}, false
	}
	built, _ := path[:len(parts)].Lookup(t.Built.Data)
	value, rest := operation.Child("value"), path[len(parts):]
	if op == "move" || op == "copy" {
		return claim{Entry: steps.Entry{Value: steps.AsBuilt{}, Origin: operation.At("path").AtMost(source.Derived)}, replaces: true}, true
	}
	written, found := correspond(built, value.Value, rest, func(source.Path) bool { return true })
	c := claim{Entry: value.Child(written...), replaces: true}
	if found && len(rest) == 0 {
		// The field's name is written in the pointer, and an item's start in the value.
		c.Origin = source.OriginFunc(func(_ source.Path, part source.Part) source.Location {
			if part == source.Key && path.Key() != "" {
				return operation.At("path").AtMost(source.Derived)
			}
			return steps.Wanting(operation, "value")
		})
	}
	return c, found
}

// leadsTo reports whether a pointer named the field that is now at a path. Later
// steps may have moved list items, so the operation's value has the last word.
func (t *tracer) leadsTo(operation steps.Entry, parts []string, path source.Path) bool {
	literal := slices.Clone(path)
	for i, part := range parts {
		if key, isKey := path[i].(string); isKey && key != part {
			return false
		} else if index, err := strconv.Atoi(part); !isKey && err == nil {
			literal[i] = index
		}
	}
	value := operation.Child("value").Value
	if len(path) > 0 && value != nil && slices.Equal(path.Parent(), literal.Parent()) {
		if index, isItem := path[len(path)-1].(int); isItem {
			_, paired := Pair(source.Get[[]any](t.Built.Data, path.Parent()...), index, []any{value}, false)
			return paired
		}
	}
	here, _ := path.Lookup(t.Built.Data)
	there, _ := literal.Lookup(t.Built.Data)
	return slices.Equal(path, literal) || reflect.DeepEqual(here, value) && !reflect.DeepEqual(there, value)
}

// removal returns the last step after the given one that took a field out of a map.
func (t *tracer) removal(path source.Path, after int) (claim, bool) {
	built, isMap := source.Get[any](t.Built.Data, path...).(map[string]any)
	for order := len(t.Touches) - 1; isMap && order > after; order-- {
		switch touch := t.Touches[order]; {
		case !touch.Applied(t.Built.Data):
		case touch.Operation != nil && touch.Operation.Text("op") == "remove":
			parts := steps.Pointer(touch.Operation.Text("path"))
			if len(parts) == len(path)+1 && built[parts[len(path)]] == nil && t.leadsTo(*touch.Operation, parts[:len(path)], path) {
				return claim{Entry: touch.Operation.Child("path"), order: order}, true
			}
		case touch.Object != nil:
			c, _ := t.objectClaim(touch, false, path)
			for _, key := range steps.SortedKeys(c.Fields()) {
				if field := c.Child(key); built[key] == nil && (field.Value == nil || field.Text("$patch") == "delete") && t.hadBefore(path, key, order) {
					return claim{Entry: field, order: order}, true
				}
			}
		}
	}
	return claim{}, false
}

// itemRemoval returns the last step that may have taken an item out of a list.
func (t *tracer) itemRemoval(list source.Path, item any) (claim, bool) {
	for order, touch := range slices.Backward(t.Touches) {
		switch {
		case order == 0 || !touch.Applied(t.Built.Data):
		case touch.Operation != nil && touch.Operation.Text("op") == "remove":
			if parts := steps.Pointer(touch.Operation.Text("path")); len(parts) == len(list)+1 && t.leadsTo(*touch.Operation, parts[:len(list)], list) {
				return claim{Entry: touch.Operation.Child("path"), order: order}, true
			}
		case touch.Object != nil:
			c, _ := t.objectClaim(touch, false, list)
			for _, written := range c.Items() {
				if written.Text("$patch") == "delete" && likeness(item, written.Value) > 0 {
					return claim{Entry: written.Child("$patch"), order: order}, true
				}
			}
		}
	}
	return claim{}, false
}

// hadBefore reports whether a step before the given one wrote a key of a map.
func (t *tracer) hadBefore(path source.Path, key string, order int) bool {
	return slices.ContainsFunc(t.claims(path), func(c claim) bool { return c.order < order && c.Child(key).Value != nil })
}

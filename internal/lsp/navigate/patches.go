package navigate

import (
	"slices"
	"strconv"

	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// patched returns what the patch under the cursor changes, as it was first written.
func (c cursor) patched(unit *model.Unit) (found []source.Span) {
	for _, build := range model.StagesOf[*kustomize.Build](unit) {
		if build.Record == nil {
			continue
		}
		for _, step := range build.Outcomes {
			if len(step.Targets) == 0 {
				continue
			}
			if locate := c.inStep(step); locate != nil {
				for _, item := range step.Targets {
					if target := item.Source(); target != nil {
						found = append(found, locate(target))
					}
				}
			}
		}
	}
	return found
}

// inStep returns how to find the cursor's counterpart in a target, or nil if the
// cursor is not in the step.
func (c cursor) inStep(step *ledger.Outcome) func(target *model.Object) source.Span {
	field := func(data any, origin source.Origin) source.Path {
		if origin == nil || !c.isInFileOf(origin.Locate(nil, source.Value).Span) {
			return nil
		}
		return c.field(data, origin)
	}
	for _, patch := range step.Objects {
		if at := field(patch.Data, patch.Origin); at != nil {
			return func(target *model.Object) source.Span { return keyOf(target, counterpart(at, patch.Data, target.Data)) }
		}
	}
	if operation := step.Operation; operation != nil && field(operation.Value, operation.Origin) != nil {
		return func(target *model.Object) source.Span {
			return keyOf(target, pointed(operation.Text("path"), target.Data))
		}
	}
	if field(step.Value, step.Origin) != nil {
		return nameOf
	}
	return nil
}

// keyOf locates a field, or the nearest above it that the object has.
func keyOf(object *model.Object, field source.Path) source.Span {
	if field = field.Existing(object.Data); len(field) == 0 {
		return nameOf(object)
	}
	return object.Origin.Locate(field, source.Key).Span
}

// counterpart converts a path in a merge patch to one in its target, where the
// items of a list are told by their names.
func counterpart(field source.Path, patch, target any) (converted source.Path) {
	for i, step := range field {
		name := source.Get[string](patch, field[:i+1].Child("name")...)
		if _, isIndex := step.(int); isIndex && name != "" {
			step = slices.IndexFunc(source.Get[[]any](target, converted...), func(item any) bool { return source.Get[string](item, "name") == name })
		}
		converted = converted.Child(step)
	}
	return converted
}

// pointed converts a JSON pointer to a path in some data.
func pointed(pointer string, data any) (field source.Path) {
	for _, part := range steps.Pointer(pointer) {
		if index, err := strconv.Atoi(part); err == nil && source.Get[[]any](data, field...) != nil {
			field = field.Child(index)
		} else {
			field = field.Child(part)
		}
	}
	return field
}

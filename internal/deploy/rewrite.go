package deploy

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Rewrite is a step that a deployer takes on each object after the build.
type Rewrite interface {
	// Apply returns data as the step leaves it, and does not change what it is given.
	Apply(data map[string]any) (map[string]any, error)
	// Locate is the origin of after, which Apply made of the object's data.
	Locate(after map[string]any, path source.Path, part source.Part) source.Location
	// Before returns the path that a field had before the step.
	Before(path source.Path) source.Path
}

// Rewritten returns an object after a step. The changes that led to it stay
// known, so a fault is still blamed on the patch that caused it.
func Rewritten(object *model.Object, step Rewrite) (*model.Object, error) {
	data, err := step.Apply(object.Data)
	if err != nil {
		return nil, err
	}
	after := *object
	after.Data = data
	after.Origin = source.OriginFunc(func(path source.Path, part source.Part) source.Location { return step.Locate(data, path, part) })
	if earlier, has := object.Origin.(source.History); has {
		after.Origin = rewrittenHistory{Origin: after.Origin, earlier: earlier, step: step}
	}
	return &after, nil
}

type rewrittenHistory struct {
	source.Origin
	earlier source.History
	step    Rewrite
}

// Step implements source.History.
func (h rewrittenHistory) Step(path source.Path, part source.Part) int {
	return h.earlier.Step(h.step.Before(path), part)
}

// Changes implements source.History.
func (h rewrittenHistory) Changes() (changes []source.Change) {
	for _, change := range h.earlier.Changes() {
		if undone, err := h.step.Apply(change.Undone); err == nil {
			change.Undone = undone
			changes = append(changes, change)
		}
	}
	return changes
}

// MarkPartial says that something which is not run here may yet change a unit's objects.
func MarkPartial(unit *model.Unit) { MarkPartialIf(unit, func(*model.Object) bool { return true }) }

// MarkPartialIf is MarkPartial for some of the objects.
func MarkPartialIf(unit *model.Unit, mayBePartial func(*model.Object) bool) {
	unit.Objects = slices.Clone(unit.Objects)
	for i, object := range unit.Objects {
		if mayBePartial(object) {
			partial := *object
			partial.Partial = true
			unit.Objects[i] = &partial
		}
	}
}

// Annotation returns one of an object's annotations, and whether it has it.
func Annotation(object *model.Object, key string) (value string, has bool) {
	value, has = source.Get[any](object.Data, "metadata", "annotations", key).(string)
	return value, has
}

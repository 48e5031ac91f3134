// Package ledger works out which steps touch which object.
package ledger

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// kustomize does not say which step changed which object, so the ledger follows
// each object's name through the steps. It never decides that a build fails: it
// only says where to look, and what a missing input may excuse.

// A Record is what each step of a tree is expected to do.
type Record struct {
	// Outcomes are in the order of the tree's steps.
	Outcomes []*Outcome
	// Items are the objects that the steps make.
	Items []*Item

	byStep map[*steps.Step]*Outcome
}

// An Item is one object on its way through a build.
type Item struct {
	// IDs are the names that it has had, the current one last.
	IDs []resid.ResId
	// renamedAt has the order of the step that gave each id but the first.
	renamedAt []int
	// Touches are the steps that may have changed it, its maker first.
	Touches []Touch
	// Renamed is set when a replacement gave it a name that IDs lacks.
	Renamed bool
	// Partial is set when a dropped step might have completed it.
	Partial bool
	// copies are the fields that steps have copied into it.
	copies []copied
	// Built is the object that kustomize made of it, if any.
	Built *model.Object
}

// A Touch is one step's bearing on one item.
type Touch struct {
	*Outcome
	// Object is what a resource, generator or merge patch writes to the item.
	Object *model.Object
	// Unsure is set when only the built object can tell whether the step applied.
	Unsure bool
}

// An Outcome is what the ledger expects of a step.
type Outcome struct {
	*steps.Step
	// order is its place among all steps, those that include others too.
	order int
	// Targets are the items that a patch, or a replacement's source, selects.
	Targets []*Item
	// Candidates are the items that were there to be selected.
	Candidates []*Item
	// Orphan is set when the step needs an object and finds none.
	Orphan bool
	// Blind is set when some objects were missing as the step ran.
	Blind bool
	// Clash is set for a resource whose name an earlier one has.
	Clash *Clash
	// Runaway is set for a step that copies more than the limit allows.
	Runaway bool
}

// A Clash is two items with one name, and the entry that brings in the second.
type Clash struct {
	First, Second *Item
	At            *Outcome
}

// IDOf returns the name by which kustomize knows an object.
func IDOf(data map[string]any) resid.ResId {
	return resid.NewResIdWithNamespace(runner.KindOf(steps.TextAt(data, "apiVersion"), steps.TextAt(data, "kind")),
		steps.TextAt(data, "metadata", "name"), steps.TextAt(data, "metadata", "namespace"))
}

// ID returns the name that the item ends with.
func (it *Item) ID() resid.ResId { return it.IDs[len(it.IDs)-1] }

// Source returns the object as it was first written.
func (it *Item) Source() *model.Object { return it.Touches[0].Object }

// TouchesBefore returns the touches that come before a step's own.
func (it *Item) TouchesBefore(s *Outcome) []Touch {
	return it.Touches[:max(slices.IndexFunc(it.Touches, func(t Touch) bool { return t.Outcome == s }), 0)]
}

// LacksSomething reports whether a dropped step might have added a field to it.
func (it *Item) LacksSomething() bool {
	return it.Partial || slices.ContainsFunc(it.Touches, func(t Touch) bool { return t.Dropped && t.Patch != nil })
}

func (it *Item) annotation(key string) string {
	return steps.TextAt(it.Source().Data, "metadata", "annotations", key)
}

// rename gives the item a further name, as the work of its latest touch.
func (it *Item) rename(change func(id *resid.ResId)) {
	id := it.ID()
	change(&id)
	it.IDs, it.renamedAt = append(it.IDs, id), append(it.renamedAt, it.Touches[len(it.Touches)-1].order)
}

// idsBefore returns the names that the item had had when a step ran.
func (it *Item) idsBefore(s *Outcome) []resid.ResId {
	renames, _ := slices.BinarySearch(it.renamedAt, s.order)
	return it.IDs[:renames+1]
}

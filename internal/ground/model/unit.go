// Package model is what builders make and analyzers read: units of objects,
// each of which can say who wrote any of its fields.
package model

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Unit is what is applied together: a plain file, one kustomize root, or one
// chart with one set of values.
type Unit struct {
	// Deployment is set by the engine; a builder leaves it nil.
	*Deployment
	// Name completes "found in ...", as in "overlays/prod" or "charts/api with
	// ci/large.yaml". It is for people, and is empty for a plain file.
	Name string
	// Dir is the folder that kustomize built, if it did.
	Dir     string
	Objects []*Object
	// Documents are checked for syntax errors and repeated keys. A builder whose
	// tool judges those differently reports them as Problems instead.
	Documents []*source.Document
	// Problems say what failed in the build, and what it could not know.
	Problems []Finding
	// Stages are the facts of the steps that made the objects, first to last.
	Stages []Stage
	// Charts are the renders that kustomize asked for. Their objects are among
	// this unit's, and they are kept for the rules on a chart's values.
	Charts []*Unit
}

// A Stage is one step in the making of a unit, such as a chart's render or a
// kustomize build. Analyzers ask it for the facts that their rules need.
type Stage interface {
	// StageName is a verb, as in "render".
	StageName() string
}

// StagesOf returns a unit's stages of one type.
func StagesOf[T Stage](unit *Unit) (stages []T) {
	for _, stage := range unit.Stages {
		if typed, is := stage.(T); is {
			stages = append(stages, typed)
		}
	}
	return stages
}

// StageOf returns the first stage of a type, if the unit has one.
func StageOf[T Stage](unit *Unit) (stage T, found bool) {
	if stages := StagesOf[T](unit); len(stages) > 0 {
		return stages[0], true
	}
	return stage, false
}

// Copy returns a unit whose lists can be changed without changing u's.
func (u *Unit) Copy() *Unit {
	copied := *u
	copied.Objects, copied.Problems, copied.Stages = slices.Clone(u.Objects), slices.Clone(u.Problems), slices.Clone(u.Stages)
	return &copied
}

// Gaps returns the notes on what the build could not know.
func (u *Unit) Gaps() []Finding {
	return slices.DeleteFunc(slices.Clone(u.Problems), func(f Finding) bool { return !f.Rule.IsGap() })
}

// IsWhole reports whether the unit surely has all of its objects: no step failed,
// and no input was left out.
func (u *Unit) IsWhole() bool {
	return !slices.ContainsFunc(u.Problems, func(f Finding) bool { return f.Rule.Level != Warning })
}

// Package steps is a kustomization taken apart: a tree with one step for each
// document, patch operation or other entry, each of which knows where it was written.
package steps

import (
	"strconv"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Patch is one entry of patches, patchesStrategicMerge or patchesJson6902.
type Patch struct {
	// File is nil when the patch cannot be read.
	File *source.File
	// Target is nil for a merge patch that names its own object.
	Target  *types.Selector
	Selects func(resid.ResId) bool
	// Renames is set when a merge patch may change its object's name or kind.
	Renames bool
}

// A Tree is a root kustomization, with all that it includes, as steps.
type Tree struct {
	Root   *Scope
	Scopes []*Scope
	// Steps are in the order that kustomize takes them.
	Steps []*Step
	// Files are what kustomize may read, under made-up names.
	Files map[string]string
}

// A Scope is one use of a kustomization. A base that is included twice has two.
type Scope struct {
	// entry holds the kustomization's fields.
	Entry
	// Dir is its folder in the repository or fetched tree.
	Dir         string
	IsComponent bool
	// Lossy is set when some of the file could not be read.
	Lossy bool
	// Name is the made-up folder in which kustomize finds it.
	Name string
	// Via is the step that includes it, and nil for the root.
	Via   *Step
	Steps []*Step
}

// A Step is the smallest part of a build that can be left out: one resource
// document, one merge patch, one JSON patch operation, or one other entry.
type Step struct {
	// entry is what the kustomization or configuration says.
	Entry
	Scope *Scope
	// Listed is the kustomization field under which kustomize is given the step.
	Listed string
	// Given is the entry as kustomize gets it, with made-up file names.
	Given any
	// Config wraps given in the builtin configuration that it came from, if any.
	Config func(given any) map[string]any

	// Included is the base or component that the step includes.
	Included *Scope
	// Manifest is a resource's document.
	Manifest *Manifest
	// Objects are what a resource, generator or merge patch writes.
	Objects []*model.Object
	// Patch is shared by the steps that come from one patch entry.
	Patch *Patch
	// Operation is set for one operation of a JSON patch.
	Operation *Entry
	// Effects are a transformer's changes, as the kustomization fields they equal.
	Effects []Entry

	// Dropped steps are not given to kustomize.
	Dropped bool
	// DuplicateIn is set for a dropped resource that the build has from elsewhere,
	// to the scope in which the two meet.
	DuplicateIn *Scope
	// Reported is a field of objects whose fault has been reported already.
	Reported source.Path
	// NeedsSchemas is set for a CRD that must not be abridged.
	NeedsSchemas bool
	// SchemaPointers lead from the top of its schemas to all that JSON patches touch there.
	SchemaPointers [][]string
}

// AddFile makes text readable to kustomize, and returns its name.
func (t *Tree) AddFile(text string) string {
	name := "f" + strconv.Itoa(len(t.Files))
	t.Files[name] = text
	return name
}

package ledger

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
)

// A Slicer finds the few steps on which the success of some patches hangs, so
// that they can be tried without the rest of the build.
type Slicer struct {
	// settings are the steps that tune all others.
	settings []*steps.Step
	// elusive holds the items that may have a name which the ledger does not know.
	elusive map[*Item]bool
}

// Slicer returns a slicer for the steps as they were recorded.
func (r *Record) Slicer() Slicer {
	c := Slicer{elusive: map[*Item]bool{}}
	for _, s := range r.Outcomes {
		switch {
		case slices.Contains([]string{"openapi", "configurations", "crds", "generatorOptions"}, s.Field):
			c.settings = append(c.settings, s.Step)
		case s.MayRename():
			for _, it := range s.Targets {
				c.elusive[it] = true
			}
		}
	}
	return c
}

// MayRename reports a patch that may delete an object, or change what it is called.
func (s *Outcome) MayRename() bool {
	switch {
	case s.Patch == nil:
		return false
	case s.Operation == nil:
		return s.Patch.Renames || len(s.Objects) > 0 && s.Objects[0].Data["$patch"] != nil
	}
	isIdentity := func(pointer string) bool {
		return slices.Contains([]string{"/apiVersion", "/kind", "/metadata", "/metadata/name", "/metadata/namespace"}, pointer)
	}
	return s.Operation.Text("path") == "" || isIdentity(s.Operation.Text("path")) || isIdentity(s.Operation.Text("from"))
}

// Slice returns some patches, given in order, with the steps that make and change
// their objects until then. It returns nil where those cannot be told from the rest.
func (c Slicer) Slice(patches []*Outcome) map[*steps.Step]bool {
	needed, seen, last := map[*steps.Step]bool{}, map[*Item]bool{}, patches[len(patches)-1]
	for _, s := range c.settings {
		needed[s] = true
	}
	var items []*Item
	for _, s := range patches {
		if len(s.Objects) > 1 {
			return nil
		}
		needed[s.Step], items = true, append(items, s.Targets...)
		if s.Orphan {
			items = append(items, c.namesakes(s)...)
		}
	}
	for ; len(items) > 0; items = items[1:] {
		it := items[0]
		if seen[it] {
			continue
		}
		seen[it] = true
		for _, t := range it.Touches {
			switch {
			case t.Dropped || t.order > last.order || needed[t.Step]:
				continue
			case len(t.Objects) > 1 || it.Renamed:
				return nil
			case t.Field == "replicas":
				items = append(items, (&pool{items: t.Candidates}).named("", t.Text("name"))...)
			case t.Field == "replacements":
				if !slices.ContainsFunc(steps.Decode[types.Replacement](t.Value).Targets, func(to *types.TargetSelector) bool { return Replaces(to)(it) }) {
					continue
				}
				items = append(items, t.Targets...)
			}
			needed[t.Step] = true
		}
	}
	return needed
}

// namesakes returns the items that kustomize might find for a merge patch, although
// the ledger finds none. Transformers only add to a name, except a Namespace's.
func (c Slicer) namesakes(s *Outcome) []*Item {
	want := IDOf(s.Objects[0].Data)
	return (&pool{items: s.Candidates}).where(func(it *Item) bool {
		first := &it.IDs[0]
		return it.Renamed || c.elusive[it] || first.Kind == want.Kind && (want.Kind == "Namespace" || strings.Contains(want.Name, first.Name))
	})
}

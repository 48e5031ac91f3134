package kustomize

import (
	"context"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

type crdsKey string

// definitions returns a root's CRDs for a kind, for the objects of other builds.
// The root may be large and not otherwise needed, so at most those CRDs are built.
func (b *Builder) definitions(ctx context.Context, root *kustomization, kind string) []*model.Object {
	outline := func(b *Builder) *Build {
		build := b.expand(ctx, Request{Dir: root.dir.path}, nil)
		build.keepLedger()
		return build
	}
	otherKind := func(it *ledger.Item) bool {
		return source.Get[string](it.Source().Data, "spec", "names", "kind") != kind
	}
	crds := slices.DeleteFunc(slices.Clone(memo(b, crdsKey(root.dir.path), func(b *Builder) []*ledger.Item { return outline(b).crds() })), otherKind)
	if !slices.ContainsFunc(crds, func(it *ledger.Item) bool { return len(editors(it)) > 0 }) {
		var objects []*model.Object
		for _, it := range crds {
			objects = append(objects, it.Source())
		}
		return objects
	}
	build := outline(b)
	build.narrowTo(slices.DeleteFunc(build.crds(), otherKind))
	return build.objects(build.settle())
}

func (b *Build) crds() []*ledger.Item {
	return slices.DeleteFunc(slices.Clone(b.Items), func(it *ledger.Item) bool { return it.ID().Kind != model.CRDKind })
}

// editors returns the steps that may change the spec of a CRD.
func editors(it *ledger.Item) []*steps.Step {
	var found []*steps.Step
	for _, t := range it.Touches {
		if !t.Dropped && (t.Patch != nil || t.Field == "replacements" && replacesSchemaOf(t.Step, it)) {
			found = append(found, t.Step)
		}
	}
	return found
}

func replacesSchemaOf(s *steps.Step, it *ledger.Item) bool {
	return slices.ContainsFunc(s.Child("targets").Items(), func(target steps.Entry) bool {
		return slices.ContainsFunc(target.Child("fieldPaths").Items(), func(field steps.Entry) bool {
			path := steps.FieldPath(field.Text())
			return len(path) > 1 && path[0] == "spec" && path[1] != "conversion"
		}) && ledger.Replaces(steps.Decode[*types.TargetSelector](target.Value))(it)
	})
}

// narrowTo drops the steps that the given items do not need.
func (b *Build) narrowTo(items []*ledger.Item) {
	needed := map[*steps.Step]bool{}
	for _, it := range items {
		for _, s := range append(editors(it), it.Touches[0].Step) {
			if s.Field == "replacements" {
				return // its source can be any object
			}
			for ; s != nil; s = s.Scope.Via {
				needed[s] = true
			}
		}
	}
	for _, scope := range b.Scopes {
		for _, s := range scope.Steps {
			// A patch may select by what a transformer has set.
			s.Dropped = s.Dropped || !needed[s] && s.Field != "openapi" && (len(s.Effects) == 0 || s.Field == "replicas")
		}
	}
}

package kustomize

import (
	"context"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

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
	otherKind := func(it *item) bool {
		return source.Get[string](it.source().Data, "spec", "names", "kind") != kind
	}
	crds := slices.DeleteFunc(slices.Clone(memo(b, crdsKey(root.dir.path), func(b *Builder) []*item { return outline(b).crds() })), otherKind)
	if !slices.ContainsFunc(crds, func(it *item) bool { return len(it.editors()) > 0 }) {
		var objects []*model.Object
		for _, it := range crds {
			objects = append(objects, it.source())
		}
		return objects
	}
	build := outline(b)
	build.narrowTo(slices.DeleteFunc(build.crds(), otherKind))
	return build.objects(build.settle())
}

func (b *Build) crds() []*item {
	return (&pool{items: b.items}).where(func(it *item) bool { return it.id().Kind == model.CRDKind })
}

// editors returns the steps that may change the spec of a CRD.
func (it *item) editors() []*step {
	var steps []*step
	for _, t := range it.touches {
		if !t.dropped && (t.patch != nil || t.field == "replacements" && t.replacesSchemaOf(it)) {
			steps = append(steps, t.step)
		}
	}
	return steps
}

func (s *step) replacesSchemaOf(it *item) bool {
	return slices.ContainsFunc(s.child("targets").items(), func(target entry) bool {
		return slices.ContainsFunc(target.child("fieldPaths").items(), func(field entry) bool {
			path := fieldPath(field.text())
			return len(path) > 1 && path[0] == "spec" && path[1] != "conversion"
		}) && replaces(decode[*types.TargetSelector](target.value))(it)
	})
}

// narrowTo drops the steps that the given items do not need.
func (b *Build) narrowTo(items []*item) {
	needed := map[*step]bool{}
	for _, it := range items {
		for _, s := range append(it.editors(), it.touches[0].step) {
			if s.field == "replacements" {
				return // its source can be any object
			}
			for ; s != nil; s = s.scope.via {
				needed[s] = true
			}
		}
	}
	for _, scope := range b.scopes {
		for _, s := range scope.steps {
			// A patch may select by what a transformer has set.
			s.dropped = s.dropped || !needed[s] && s.field != "openapi" && (len(s.effects) == 0 || s.field == "replicas")
		}
	}
}

package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
)

// batchSize is how many documents kustomize is given at once, where it can be.
const batchSize = 64

// runInBatches builds a long list of resources piece by piece, since kustomize
// compares every pair of objects. With no other step, a repeated name is all that
// ties one to another. It reports false where the whole must be run instead.
func (b *Build) runInBatches(skip func(*steps.Step) bool) (resources []*resource.Resource, built bool) {
	if len(b.Steps) <= 2*batchSize {
		return nil, false
	}
	taken := slices.DeleteFunc(slices.Clone(b.Steps), func(s *steps.Step) bool { return s.Dropped || skip(s) })
	if slices.ContainsFunc(taken, func(s *steps.Step) bool { return s.Field != "resources" }) {
		return nil, false
	}
	named := map[[3]string]bool{}
	for batch := range slices.Chunk(taken, batchSize) {
		inBatch := make(map[*steps.Step]bool, len(batch))
		for _, s := range batch {
			inBatch[s] = true
		}
		part, err := b.Layout(func(s *steps.Step) bool { return !inBatch[s] }).Run(b.ctx, &b.clock)
		if err != nil {
			return nil, false
		}
		for _, one := range part {
			id := resid.NewResIdWithNamespace(runner.KindOf(one.GetApiVersion(), one.GetKind()), one.GetName(), one.GetNamespace())
			name := [3]string{id.Gvk.String(), id.EffectiveNamespace(), id.Name}
			if named[name] {
				return nil, false
			}
			named[name] = true
		}
		resources = append(resources, part...)
	}
	return resources, true
}

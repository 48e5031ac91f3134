package kustomize

import (
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/explain"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
)

// siftPatches reports and drops the patches that fail on their own objects, and
// says whether there were any. A search of the whole build for each would take
// quadratic time. Batches grow while they pass, so that sound patches cost little.
// Whatever is in doubt is left to that search.
func (b *Build) siftPatches() (found bool) {
	slicer := b.Slicer()
	var patches []*ledger.Outcome
	for _, s := range b.Outcomes {
		if s.Patch != nil && !s.Dropped && !b.sifted[s.Step] {
			patches = append(patches, s)
		}
	}
	for size := 1; len(patches) > 0 && !b.hasSearchedEnough(); {
		batch := patches[:min(size, len(patches))]
		needed := slicer.Slice(batch)
		var failure error
		if needed != nil {
			_, failure = b.runOnly(needed)
		}
		switch {
		case isInterruption(failure):
			return found
		case needed != nil && failure == nil:
			size *= 2
		case len(batch) > 1:
			size = len(batch) / 2
			continue
		}
		for _, s := range batch {
			b.sifted[s.Step] = true
		}
		patches = patches[len(batch):]
		if failure == nil {
			continue
		}
		if batch[0].MayRename() {
			return found // without it, the ledger of the steps after it is out of date
		}
		found = b.dropIfAtFault(batch[0], needed, failure) || found
	}
	return found
}

func (b *Build) runOnly(needed map[*steps.Step]bool) ([]*resource.Resource, error) {
	return b.run(func(s *steps.Step) bool { return !needed[s] })
}

// dropIfAtFault drops a patch that fails with the steps that it needs, if those
// build without it.
func (b *Build) dropIfAtFault(s *ledger.Outcome, needed map[*steps.Step]bool, failure error) bool {
	delete(needed, s.Step)
	resources, err := b.runOnly(needed)
	if err != nil || explain.MayBeElsewhere(failure) {
		return false
	}
	var before []map[string]any
	// Further objects are there only for other steps, and cannot be told apart.
	if s.Operation != nil && len(resources) == len(s.Targets) {
		for _, built := range resources {
			if data, _ := new(converter).convert(built.YNode()).(map[string]any); ledger.HasMetadata(s.Patch.Target, data) {
				before = append(before, data)
			}
		}
	}
	b.drop(s, failure, before)
	return true
}

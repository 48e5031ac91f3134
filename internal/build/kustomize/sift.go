package kustomize

import (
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
		try := func() error {
			_, err := b.run(func(s *steps.Step) bool { return !needed[s] })
			return err
		}
		var failure error
		if needed != nil {
			failure = try()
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
		if delete(needed, batch[0].Step); !explain.MayBeElsewhere(failure) && (len(needed) == 0 || try() == nil) {
			b.drop(batch[0], failure)
			found = true
		}
	}
	return found
}

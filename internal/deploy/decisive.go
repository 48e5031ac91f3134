package deploy

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/results"
)

// A narrowing leaves out the providers that make no difference to a lookup.
type narrowing func(ctx context.Context, ref Ref, providers []*job.Job) []*job.Job

func everyProvider(_ context.Context, _ Ref, providers []*job.Job) []*job.Job { return providers }

// decisive is the narrowing for Find. Every cluster may have a copy of a source, and all
// must be built to see that they agree. The journal spares a later run that.
func (s *Site) decisive(ctx context.Context, ref Ref, providers []*job.Job) (chosen []*job.Job) {
	journal := s.graph.journal
	if journal == nil || len(providers) <= 2 {
		return providers
	}
	question := []string{ref.Kind, ref.Namespace, ref.Name}
	for _, provider := range providers {
		question = append(question, journal.StubID(provider))
	}
	key := results.Choice(results.Sum(question).String())
	for _, i := range Memo(s, key, func(s *Site) []int {
		if indexes, isKnown := journal.Chosen[key]; isKnown {
			return indexes
		}
		found := make([][]*model.Object, len(providers))
		for i, provider := range providers {
			found[i] = ref.among(s.objectsOf(ctx, provider, ref.Kind))
		}
		return ref.fewestDeciding(found)
	}) {
		chosen = append(chosen, providers[i])
	}
	return chosen
}

// fewestDeciding picks lists from which choose gives what it gives from all: the one
// with the object, or two that disagree.
func (r Ref) fewestDeciding(found [][]*model.Object) []int {
	all := slices.Concat(found...)
	if len(all) == 0 {
		return nil
	}
	if object := r.choose(all); object != nil {
		return []int{slices.IndexFunc(found, func(objects []*model.Object) bool { return slices.Contains(objects, object) })}
	}
	var indexes []int
	for i := range found {
		for j := i + 1; j < len(found) && len(found[i]) > 0; j++ {
			if r.choose(slices.Concat(found[i], found[j])) == nil {
				return []int{i, j}
			}
		}
		indexes = append(indexes, i)
	}
	return indexes
}

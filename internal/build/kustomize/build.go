package kustomize

import (
	"context"
	"errors"
	"slices"
	"sort"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func skipNone(*step) bool { return false }

// unit runs the build, and returns its objects with those that it had to leave out.
func (b *Build) unit() *model.Unit {
	objects := b.objects(b.settle())
	for _, s := range b.steps {
		if s.dropped {
			objects = append(objects, b.leftovers(s)...)
		}
	}
	var documents []*source.Document
	seen := map[*source.Document]bool{}
	for _, doc := range b.documents {
		if !seen[doc] && !slices.ContainsFunc(b.problems, func(f model.Finding) bool { return isRepeatIn(doc, f.Span) }) {
			documents = append(documents, doc)
		}
		seen[doc] = true
	}
	return &model.Unit{Objects: objects, Documents: documents, Problems: b.problems, Stages: []model.Stage{b}, Charts: b.charts}
}

func isRepeatIn(doc *source.Document, span source.Span) bool {
	return slices.ContainsFunc(doc.RepeatedKeys(), func(repeat source.Repeat) bool { return repeat.Last == span })
}

// settle builds again and again, without one more failing step each time.
func (b *Build) settle() []*resource.Resource {
	for {
		b.keepLedger()
		resources, err := b.run(skipNone)
		if err == nil {
			return resources
		}
		// Finding a step takes several runs, each of which has the full time.
		if !isInterruption(err) && b.clock.Spent > limits.BuildPatience*b.clock.Allowed {
			b.reportIn(b.root, b.root.finding(model.RuleLimit, "the search for the entries that fail takes longer than the limit of %s of processor time", limits.BuildPatience*b.clock.Allowed))
		} else if !isInterruption(err) {
			if err = b.dropCause(err); err == nil {
				continue
			}
		}
		if b.ctx.Err() == nil {
			b.reportIn(b.root, b.giveUp(err))
		}
		for _, s := range b.steps {
			s.dropped = true
		}
		b.items = nil
		return nil
	}
}

func (b *Build) giveUp(err error) model.Finding {
	switch {
	case errors.Is(err, job.ErrOutOfTime):
		return b.root.finding(model.RuleLimit, "the build takes longer than the limit of %s of processor time", b.clock.Allowed)
	case errors.Is(err, runner.ErrNoTurn):
		return b.root.finding(model.RuleLimit, "the build cannot start: one with an openapi field must run alone, and another is still running at %d times the limit of %s", limits.BuildPatience, b.clock.Allowed)
	}
	return b.root.finding(ruleBuild, "kustomize cannot build this: %s", cause(err))
}

func isInterruption(err error) bool {
	return errors.Is(err, job.ErrOutOfTime) || errors.Is(err, runner.ErrNoTurn) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// dropCause reports and drops the step that makes the build fail. It returns an
// error if it cannot find one.
func (b *Build) dropCause(failure error) error {
	if b.dropClashes(failure) || b.dropObstacle(failure) {
		return nil
	}
	culprit := b.expectedCulprit(failure)
	if culprit == nil {
		if culprit, failure = b.bisect(failure); culprit == nil {
			return failure
		}
	}
	if b.dropObstacle(failure) {
		return nil
	}
	if !culprit.isExcused(failure) {
		b.reportIn(culprit.scope, b.explain(culprit, failure)...)
	}
	culprit.dropped = true
	return nil
}

// expectedCulprit returns the merge patch that both the ledger and kustomize's
// error say has no object, which saves the search.
func (b *Build) expectedCulprit(failure error) *step {
	for _, s := range b.steps {
		if s.orphan && !s.dropped && s.patch != nil && strings.Contains(failure.Error(), "no matches for Id "+idOf(s.objects[0].Data).String()) {
			return s
		}
	}
	return nil
}

// bisect finds the first step with which the build fails, and that failure.
func (b *Build) bisect(failure error) (*step, error) {
	steps := slices.DeleteFunc(slices.Clone(b.steps), func(s *step) bool { return s.dropped })
	position := map[*step]int{}
	for i, s := range steps {
		position[s] = i
	}
	// References are fixed up last, and can be ambiguous in a build cut short.
	inReferences := func(err error) bool { return strings.Contains(err.Error(), "updating name reference") }
	wanted := inReferences(failure)
	first := sort.Search(len(steps)-1, func(last int) bool {
		if isInterruption(failure) {
			return true
		}
		_, err := b.run(func(s *step) bool { return position[s] > last })
		if err == nil || inReferences(err) && !wanted {
			return false
		}
		failure = err
		return true
	})
	if len(steps) == 0 || isInterruption(failure) {
		return nil, failure
	}
	return steps[first], failure
}

// leftovers returns what can still be judged of a step that was dropped.
func (b *Build) leftovers(s *step) []*model.Object {
	var objects []*model.Object
	for _, object := range s.objects {
		_, isGenerated := object.Origin.(*generated)
		// A patch with a target may give any kind, since kustomize ignores it.
		kindIsReal := s.patch == nil || s.patch.target == nil || slices.ContainsFunc(s.targets, func(it *item) bool {
			return it.source().Kind() == object.Kind() && it.source().APIVersion() == object.APIVersion()
		})
		if isGenerated || !kindIsReal || object.Kind() == "" || object.APIVersion() == "" || object.Data["$patch"] == "delete" {
			continue
		}
		left := fragment(object, s.reported)
		// Where nothing but resources is listed, nothing could have completed it.
		left.Partial = s.duplicateIn == nil || slices.ContainsFunc(b.steps, func(other *step) bool { return other.field != "resources" })
		objects = append(objects, left)
	}
	return objects
}

package kustomize

import (
	"context"
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/explain"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/runner"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Build is one root with everything that it includes.
type Build struct {
	builder *Builder
	// ctx is that of the run, which also bounds the rebuilds that analysis asks for.
	ctx     context.Context
	clock   runner.Clock
	request Request

	*steps.Tree
	// Record is the ledger as it was last kept.
	*ledger.Record
	// sifted holds the patches that have been tried on their own objects.
	sifted map[*steps.Step]bool

	problems  []model.Finding
	documents []*source.Document
	charts    []*model.Unit
	// secrets are those that came up while the steps were read.
	secrets secret.Known
}

func skipNone(*steps.Step) bool { return false }

// unit runs the build, and returns its objects with those that it had to leave out.
func (b *Build) unit() *model.Unit {
	objects := b.objects(b.settle())
	for _, s := range b.Outcomes {
		if s.Dropped {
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
		if !isInterruption(err) && b.hasSearchedEnough() {
			b.reportIn(b.Root, b.Root.Finding(model.RuleLimit, "the search for the entries that fail takes longer than the limit of %s of processor time", limits.BuildPatience*b.clock.Allowed))
		} else if !isInterruption(err) {
			if err = b.dropCause(err); err == nil {
				continue
			}
		}
		if b.ctx.Err() == nil {
			b.reportIn(b.Root, b.giveUp(err))
		}
		for _, s := range b.Steps {
			s.Dropped = true
		}
		b.Items = nil
		return nil
	}
}

// hasSearchedEnough bounds the search for failing steps. That takes several runs,
// each of which has the full time.
func (b *Build) hasSearchedEnough() bool { return b.clock.Spent > limits.BuildPatience*b.clock.Allowed }

func (b *Build) giveUp(err error) model.Finding {
	switch {
	case errors.Is(err, job.ErrOutOfTime):
		return b.Root.Finding(model.RuleLimit, "the build takes longer than the limit of %s of processor time", b.clock.Allowed)
	case errors.Is(err, runner.ErrNoTurn):
		return b.Root.Finding(model.RuleLimit, "the build cannot start: one with an openapi field must run alone, and another is still running at %d times the limit of %s", limits.BuildPatience, b.clock.Allowed)
	}
	return b.Root.Finding(steps.RuleBuild, "kustomize cannot build this: %s", explain.Cause(err))
}

func isInterruption(err error) bool {
	return errors.Is(err, job.ErrOutOfTime) || errors.Is(err, runner.ErrNoTurn) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// leftovers returns what can still be judged of a step that was dropped.
func (b *Build) leftovers(s *ledger.Outcome) []*model.Object {
	var objects []*model.Object
	for _, object := range s.Objects {
		_, isGenerated := object.Origin.(*steps.Generated)
		// A patch with a target may give any kind, since kustomize ignores it.
		kindIsReal := s.Patch == nil || s.Patch.Target == nil || slices.ContainsFunc(s.Targets, func(it *ledger.Item) bool {
			return it.Source().Kind() == object.Kind() && it.Source().APIVersion() == object.APIVersion()
		})
		if isGenerated || !kindIsReal || object.Kind() == "" || object.APIVersion() == "" || object.Data["$patch"] == "delete" {
			continue
		}
		left := fragment(object, s.Reported)
		// Where nothing but resources is listed, nothing could have completed it.
		left.Partial = s.DuplicateIn == nil || slices.ContainsFunc(b.Steps, func(other *steps.Step) bool { return other.Field != "resources" })
		objects = append(objects, left)
	}
	return objects
}

// keepLedger follows the steps as they now stand.
func (b *Build) keepLedger() {
	b.Record = ledger.Keep(b.Tree)
	if i := slices.IndexFunc(b.Outcomes, func(s *ledger.Outcome) bool { return s.Runaway }); i >= 0 {
		b.reportIn(b.Outcomes[i].Scope, b.Outcomes[i].Finding(model.RuleLimit, "copies of copies repeat a field more than the limit of %d times", limits.Copies))
	}
}

// run has kustomize build the steps that are neither dropped nor skipped.
func (b *Build) run(skip func(*steps.Step) bool) ([]*resource.Resource, error) {
	if resources, built := b.runInBatches(skip); built {
		return resources, nil
	}
	return b.Layout(skip).Run(b.ctx, &b.clock)
}

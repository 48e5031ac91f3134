package kustomize

import (
	"slices"
	"sort"
	"strconv"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/explain"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
)

// dropCause reports and drops the step that makes the build fail. It returns an
// error if it cannot find one.
func (b *Build) dropCause(failure error) error {
	if b.dropClashes(failure) || b.dropObstacle(failure) || explain.IsOfPatch(failure) && b.siftPatches() {
		return nil
	}
	culprit, failure := b.bisect(failure)
	if culprit == nil {
		return failure
	}
	if b.dropObstacle(failure) {
		return nil
	}
	b.drop(culprit, failure, nil)
	if culprit.Patch != nil && !culprit.MayRename() {
		b.siftPatches()
	}
	return nil
}

// drop leaves out a step that fails, and reports it unless it fails only for
// want of another.
func (b *Build) drop(culprit *ledger.Outcome, failure error, before []map[string]any) {
	if !explain.IsExcused(culprit, failure) {
		b.reportIn(culprit.Scope, explain.Findings(culprit, failure, before)...)
	}
	culprit.Dropped = true
}

// bisect finds the first step with which the build fails, and that failure.
func (b *Build) bisect(failure error) (*ledger.Outcome, error) {
	taken := slices.DeleteFunc(slices.Clone(b.Outcomes), func(s *ledger.Outcome) bool { return s.Dropped })
	position := map[*steps.Step]int{}
	for i, s := range taken {
		position[s.Step] = i
	}
	wanted := explain.InReferences(failure)
	first := sort.Search(len(taken)-1, func(last int) bool {
		if isInterruption(failure) {
			return true
		}
		_, err := b.run(func(s *steps.Step) bool { return position[s] > last })
		if err == nil || explain.InReferences(err) && !wanted {
			return false
		}
		failure = err
		return true
	})
	if len(taken) == 0 || isInterruption(failure) {
		return nil, failure
	}
	return taken[first], failure
}

// dropClashes handles a failure over two resources with one name. Once kustomize
// has confirmed the ledger's first clash, all are dropped together: a base that
// is included twice has one for each object, and is one fault.
func (b *Build) dropClashes(failure error) bool {
	clashing := slices.DeleteFunc(slices.Clone(b.Outcomes), func(s *ledger.Outcome) bool {
		// A generator that meets its own kustomization's object has an error of its own.
		return s.Clash == nil || s.Field != "resources" && s.Clash.At == s
	})
	confirmed := slices.IndexFunc(clashing, func(s *ledger.Outcome) bool {
		return explain.IsClash(failure, s.Clash.Second.ID())
	})
	if confirmed < 0 {
		return false
	}
	c := clashing[confirmed].Clash
	name := "this entry"
	if c.At.Text() != "" {
		name = strconv.Quote(secret.Address(c.At.Text()))
	}
	finding := explain.Clash(c, name)
	b.reportIn(c.At.Scope, finding)
	for _, s := range clashing {
		if s.Clash.At == c.At || s.Clash.At.Scope == c.At.Scope && s.Clash.At.At().Span == finding.Span {
			s.Dropped, s.DuplicateIn = true, s.Clash.At.Scope
		}
	}
	return true
}

// dropObstacle reports and drops the step that wrote what kustomize cannot walk through.
func (b *Build) dropObstacle(failure error) bool {
	writer, finding := explain.Obstacle(b.Items, failure)
	if writer != nil {
		b.reportIn(writer.Scope, finding)
		writer.Dropped = true
	}
	return writer != nil
}

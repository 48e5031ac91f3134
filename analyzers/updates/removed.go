package updates

import (
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/change"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

// targets holds what one cluster's references could resolve to, before and after.
type targets struct {
	before, after *reference.Index
	pairs         map[*model.Object]*change.Pair
}

type targetsKey string

// targetsIn is nil if the change adds something that may make any object.
func targetsIn(c *change.Comparison, cluster string) *targets {
	return change.Once(c, targetsKey(cluster), func() *targets {
		t := &targets{pairs: map[*model.Object]*change.Pair{}}
		var before, after []*model.Unit
		for _, unit := range c.After {
			if unit.Cluster != cluster {
				continue
			}
			addsOperator := slices.ContainsFunc(unit.Pairs, func(p *change.Pair) bool { return p.Old == nil && reference.KindOf(p.New.Object).MayMakeAnything() })
			if addsOperator || unit.IsFaulty() && (len(unit.Twins) == 0 || c.Touches(unit.Job)) {
				return nil
			}
			after = append(after, unit.Unit)
		}
		for _, unit := range c.Before {
			if unit.Cluster == cluster && unit.IsComparable() {
				before = append(before, unit.Unit)
				for _, p := range unit.Pairs {
					t.pairs[p.Old.Object] = p
				}
			}
		}
		t.before, t.after = reference.In(model.NewCluster(cluster, before)), reference.In(model.NewCluster(cluster, after))
		return t
	})
}

// removedTargets needs none of the evidence that an absent target otherwise does: the
// base shows that this repository is what supplied it.
func removedTargets(c *change.Comparison, from *change.Member) (findings []model.Finding) {
	for _, ref := range reference.Of(model.Member{Object: from.Object, Unit: from.Unit.Unit}) {
		if ref.Optional || ref.Use == reference.Nominal || ref.Use == reference.Subject {
			continue
		}
		t := targetsIn(c, from.Unit.Cluster)
		if t == nil || t.after.MayResolve(ref.To) {
			continue
		}
		for _, target := range t.before.Resolve(ref.To) {
			// What only moved to another folder is still there.
			if p := t.pairs[target.Object]; p != nil && (p.New == nil || p.New.Unit.Cluster == from.Unit.Cluster) {
				findings = append(findings, removedTarget(c, from, ref, p))
				break
			}
		}
	}
	return findings
}

func removedTarget(c *change.Comparison, from *change.Member, ref reference.Reference, target *change.Pair) model.Finding {
	message := fmt.Sprintf("the change removes %s %q, which this still names", ref.To.Kind.Name, ref.To.Name)
	finding := model.At(from.Origin.Locate(ref.Path, source.Value), ruleRemovedTarget, message)
	finding.Notes = append([]source.Related{{Message: fmt.Sprintf("at %s of %s", ref.Path, from)}}, finding.Notes...)
	if target.New == nil {
		if at := c.CauseOfRemoving(target.Old); !at.IsZero() {
			finding.Notes = append(finding.Notes, source.Related{Span: at, Message: "drops " + target.Old.String()})
		}
	}
	finding.Help, finding.About = "bring it back, or name what replaces it", from.Object
	return finding
}

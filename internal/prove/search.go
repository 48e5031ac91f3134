package prove

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// A group is the repairs that reach the same clusters. It tries them as one batch,
// and splits a batch that fails. Groups do not affect each other, so one trial
// serves them all.
type group struct {
	accepted []*repair
	// batches are still to be tried, the first one next.
	batches [][]*repair
	// clusters are those that it reached before any edit.
	clusters []string
	// objection is the first that the current trial has raised.
	objection string
	// suspects are the repairs on whose lines the objections were seen to start.
	suspects map[*repair]bool
	// units are its units in the current trial.
	units map[string]builtUnit
}

// onTrial returns the repairs that the next trial lays over the files.
func (g *group) onTrial() []*repair {
	if len(g.batches) == 0 {
		return g.accepted
	}
	return slices.Concat(g.accepted, g.batches[0])
}

func (g *group) object(objection string) {
	if g.objection == "" {
		g.objection = objection
	}
}

// advance settles the batch that was on trial. The next is compared with the units
// as the accepted repairs leave them.
func (g *group) advance(units map[string]builtUnit) {
	batch := g.batches[0]
	switch g.batches = g.batches[1:]; {
	case g.objection == "":
		g.accepted = append(g.accepted, batch...)
		maps.Copy(units, g.units)
	case len(batch) == 1:
		batch[0].objection = g.objection
	default:
		g.batches = slices.Insert(g.batches, 0, g.split(batch)...)
	}
}

// split sets each suspect apart, or else halves the batch. Suspicion only saves
// trials: no repair is kept or withheld by it.
func (g *group) split(batch []*repair) [][]*repair {
	batches := [][]*repair{nil}
	for _, r := range batch {
		if g.suspects[r] {
			batches = append(batches, []*repair{r})
		} else {
			batches[0] = append(batches[0], r)
		}
	}
	if len(batches) == 1 || len(batches[0]) == 0 {
		return [][]*repair{batch[:len(batch)/2], batch[len(batch)/2:]}
	}
	return batches
}

// absorb moves all of another group into g. Both must have a batch to try.
func (g *group) absorb(other *group) {
	g.accepted, g.clusters = append(g.accepted, other.accepted...), append(g.clusters, other.clusters...)
	g.batches = slices.Concat([][]*repair{slices.Concat(g.batches[0], other.batches[0])}, g.batches[1:], other.batches[1:])
	*other = group{}
}

// groupsOf takes repairs that are sorted by file.
func groupsOf(repairs []*repair, reached reach) (groups []*group) {
	byCluster := map[string]*group{}
	for len(repairs) > 0 {
		count := 1
		for count < len(repairs) && repairs[count].path() == repairs[0].path() {
			count++
		}
		g := &group{batches: [][]*repair{repairs[:count]}, clusters: reached.clusters(repairs[0].path())}
		groups, repairs = append(groups, g), repairs[count:]
		for _, cluster := range slices.Clone(g.clusters) {
			if other := byCluster[cluster]; other != nil && other != g && len(other.batches) > 0 {
				other.absorb(g)
				g = other
			}
		}
		slices.Sort(g.clusters)
		g.clusters = slices.Compact(g.clusters)
		for _, cluster := range g.clusters {
			byCluster[cluster] = g
		}
	}
	return groups
}

// search gives an objection to each repair that it cannot prove.
func (b *bench) search(ctx context.Context, repairs []*repair) error {
	reached := newReach(b.engine.Plan())
	if err := b.record(ctx, repairs, reached); err != nil {
		return err
	}
	groups := groupsOf(repairs, reached)
	for range limits.FixTrials {
		t := newTrial(b, groups, reached)
		if len(t.active) == 0 {
			return nil
		}
		if err := t.run(ctx); err != nil {
			return err
		}
		t.settle()
	}
	for _, g := range groups {
		for _, r := range slices.Concat(g.batches...) {
			r.objection = fmt.Sprintf("was not proved within %d trials", limits.FixTrials)
		}
	}
	return nil
}

// record notes how things stand wherever the repairs reach.
func (b *bench) record(ctx context.Context, repairs []*repair, reached reach) error {
	files := filesOf(repairs)
	jobs := reached.jobsOf(files)
	// A definition judges objects in any cluster.
	if !slices.ContainsFunc(repairs, func(r *repair) bool { return strings.Contains(r.File().Text, model.CRDKind) }) {
		b.targets = targetsFor(files, jobs)
	}
	result, err := b.engine.Check(ctx, b.targets)
	if err != nil {
		return err
	}
	learnFields(repairs, result.Findings)
	b.findings, b.units = map[fault]int{}, b.build(ctx, jobs)
	for _, finding := range result.Findings {
		b.findings[b.faultOf(finding)]++
	}
	return context.Cause(ctx)
}

package prove

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A builtUnit is what a job came to.
type builtUnit struct {
	name    string
	objects []*model.Object
	// whole is set when no step failed, so that the objects are those that would be applied.
	whole bool
	// gate is nil for a unit that is not there.
	gate func() *secret.Gate
}

// withoutSecrets is for text that names the unit's objects and keys.
func (u builtUnit) withoutSecrets(text string, about source.Span) string {
	if text == "" || u.gate == nil {
		return text
	}
	return u.gate().Scrub(text, about)
}

func isPartial(object *model.Object) bool { return object.Partial }

// build returns the jobs' units by ID.
func (b *bench) build(ctx context.Context, jobs []*job.Job) map[string]builtUnit {
	built := make([]builtUnit, len(jobs))
	b.engine.Plan().InParallel(ctx, len(jobs), func(i int) {
		if unit := b.engine.Unit(jobs[i]); unit != nil {
			built[i] = builtUnit{cmp.Or(unit.Name, jobs[i].Home), unit.Objects, unit.IsWhole() && !slices.ContainsFunc(unit.Objects, isPartial), unit.Gate}
		}
	})
	units := map[string]builtUnit{}
	for i, j := range jobs {
		units[j.ID] = built[i]
	}
	return units
}

// compareObjects objects to each difference that no repair intends.
func (t *trial) compareObjects(ctx context.Context) {
	now := newReach(t.engine.Plan())
	var repairs []*repair
	for _, g := range t.active {
		repairs = append(repairs, g.onTrial()...)
	}
	units := t.build(ctx, now.jobsOf(filesOf(repairs)))
	for _, g := range t.active {
		in := intents{bench: t.bench, repairs: g.batches[0], owners: now.owners}
		files := filesOf(g.onTrial())
		g.units = map[string]builtUnit{}
		for _, j := range slices.Concat(t.before.jobsOf(files), now.jobsOf(files)) {
			if _, compared := g.units[j.ID]; !compared && g.objection == "" {
				g.units[j.ID] = units[j.ID]
				if !in.unblock(t.units[j.ID], units[j.ID]) {
					objection := t.objectionTo(in, t.units[j.ID], units[j.ID])
					g.object(units[j.ID].withoutSecrets(objection, in.repairs[0].findings[0].Span))
				}
			}
		}
	}
}

// unblock reports whether an error kept a unit from being built, so that there is
// nothing to compare it with. The repair must be alone, or it would cover for others.
func (in intents) unblock(before, after builtUnit) bool {
	return len(in.repairs) == 1 && in.repairs[0].isOfError() && !before.whole && after.whole
}

func (t *trial) objectionTo(in intents, before, after builtUnit) string {
	unit := cmp.Or(before.name, after.name)
	for _, pair := range paired(before.objects, after.objects) {
		for _, d := range differences(pair) {
			if in.intend(d) {
				continue
			}
			if pair.after != nil && len(in.repairs) > 2 {
				at := pair.after.Origin.Locate(d.path, source.Value)
				t.suspect(at.Span, at.Via)
			}
			switch {
			case pair.before == nil:
				return fmt.Sprintf("would add %s to %s", pair.after, unit)
			case pair.after == nil:
				return fmt.Sprintf("would take %s out of %s", pair.before, unit)
			case pair.before.IsSecret(d.path):
				return fmt.Sprintf("would also change %s in %s", pair.before, unit)
			default:
				return fmt.Sprintf("would also change %s of %s in %s", d.path, pair.before, unit)
			}
		}
	}
	return ""
}

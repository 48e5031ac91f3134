package prove

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// A trial is one state of the files, with the next batch of every group in it.
type trial struct {
	*bench
	// before is the reach of the files without any edit.
	before  reach
	repairs []*repair
	// active are the groups that have a batch on trial.
	active []*group
	// entangled are active groups that share an objection, which one of them earned.
	entangled []*group
}

func newTrial(b *bench, groups []*group, before reach) *trial {
	t := &trial{bench: b, before: before}
	for _, g := range groups {
		if t.repairs, g.objection = append(t.repairs, g.onTrial()...), ""; len(g.batches) > 0 {
			t.active = append(t.active, g)
		}
	}
	return t
}

// run raises objections.
//
// A setting that takes effect may change any object, so objects are compared with
// a control in its place: a name that nothing reads either. If they stay as they
// were, nothing is lost with the old name, and all that the new one brings is meant.
func (t *trial) run(ctx context.Context) error {
	revives := func(g *group) bool {
		return slices.ContainsFunc(g.onTrial(), func(r *repair) bool { return r.intent.Effect == model.Revives })
	}
	for _, name := range t.lay(t.repairs, slices.ContainsFunc(t.active, revives)) {
		for _, g := range t.active {
			if slices.Contains(filesOf(g.batches[0]), name) {
				g.object("does not fit the file as it is saved")
			}
		}
	}
	t.compareObjects(ctx)
	t.lay(t.repairs, false)
	result, err := t.engine.Check(ctx, t.targets)
	if err != nil {
		return err
	}
	t.compareFindings(result.Findings)
	return nil
}

// blame raises an objection against the group that reaches a file.
func (t *trial) blame(file, objection string) {
	clusters := t.before.clusters(file)
	suspects := slices.DeleteFunc(slices.Clone(t.active), func(g *group) bool {
		return !slices.ContainsFunc(g.clusters, func(cluster string) bool { _, reads := slices.BinarySearch(clusters, cluster); return reads })
	})
	if len(suspects) == 0 {
		suspects = t.active
	}
	if len(suspects) == 1 {
		suspects[0].object(objection)
		return
	}
	for _, g := range suspects {
		if !slices.Contains(t.entangled, g) {
			t.entangled = append(t.entangled, g)
		}
	}
}

// settle moves each group on. The entangled ones become one, and are tried again.
func (t *trial) settle() {
	for _, g := range t.active {
		switch {
		case !slices.Contains(t.entangled, g):
			g.advance(t.units)
		case g != t.entangled[0]:
			t.entangled[0].absorb(g)
		}
	}
}

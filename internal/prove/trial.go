package prove

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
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
	suspects  map[*repair]bool
}

func newTrial(b *bench, groups []*group, before reach) *trial {
	t := &trial{bench: b, before: before, suspects: map[*repair]bool{}}
	for _, g := range groups {
		if t.repairs, g.objection, g.suspects = append(t.repairs, g.onTrial()...), "", t.suspects; len(g.batches) > 0 {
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
	if !slices.ContainsFunc(t.active, func(g *group) bool { return g.objection == "" }) {
		return context.Cause(ctx)
	}
	t.lay(t.repairs, false)
	result, err := t.engine.Check(ctx, t.targets)
	if err != nil {
		return err
	}
	t.compareFindings(result.Findings)
	return nil
}

// suspect marks the repairs on the lines that a place was traced through.
func (t *trial) suspect(at source.Span, via []source.Related) {
	for _, place := range append([]source.Related{{Span: at}}, via...) {
		for _, r := range t.repairs {
			if file := r.File(); !place.Span.IsZero() && place.Span.File.Path == file.Path &&
				file.LineAt(t.formerOffset(file.Path, place.Span.Start)) == file.LineAt(r.Start()) {
				t.suspects[r] = true
			}
		}
	}
}

// blame raises an objection against the group that reaches a finding's file.
func (t *trial) blame(finding model.Finding, objection string) {
	t.suspect(finding.Span, finding.Notes)
	clusters := t.before.clusters(finding.Span.File.Path)
	reaching := slices.DeleteFunc(slices.Clone(t.active), func(g *group) bool {
		return !slices.ContainsFunc(g.clusters, func(cluster string) bool { _, reads := slices.BinarySearch(clusters, cluster); return reads })
	})
	if len(reaching) == 0 {
		reaching = t.active
	}
	if len(reaching) == 1 {
		reaching[0].object(objection)
		return
	}
	for _, g := range reaching {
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

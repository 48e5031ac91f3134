package engine

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// guard passes findings through a gate, so that no rule has to think of secrets.
func guard(findings []unitFinding, open func() *secret.Gate) {
	if len(findings) == 0 {
		return
	}
	gate := open()
	for i := range findings {
		found := &findings[i]
		if found.worded == "" {
			found.worded = found.Message
		}
		found.Finding = found.Through(gate)
	}
}

// guardOwners passes a task's findings through the gates of the jobs that its objects
// ask for, since only a release knows which of its inline values go into a Secret.
func (c *check) guardOwners(ctx context.Context, tasks []*task) {
	// The plan may hold a stand-in for the job above, under the same ID.
	below := map[string][]*job.Job{}
	for _, j := range c.Plan().Jobs {
		if j.Above != nil && j.Owner != nil {
			below[j.Above.ID] = append(below[j.Above.ID], j)
		}
	}
	c.env.InParallel(ctx, len(tasks), func(i int) {
		t, faulty := tasks[i], map[string]bool{}
		for _, found := range t.findings {
			// That note is on a kind, and most owners have it.
			if found.Rule != model.RuleMissingSchema {
				faulty[found.Span.File.Path] = true
			}
		}
		for _, j := range below[t.ID] {
			if len(faulty) == 0 || !isWrittenIn(j.Owner, faulty) {
				continue
			}
			if unit := c.Unit(j); unit != nil {
				guard(t.findings, unit.Gate)
			}
			if c.once {
				j.Release()
			}
		}
	})
}

// isWrittenIn reports whether one of some files names an object or sets a field of its spec.
func isWrittenIn(object *model.Object, files map[string]bool) bool {
	paths := []source.Path{{"kind"}}
	for key := range source.Get[map[string]any](object.Data, "spec") {
		paths = append(paths, source.Path{"spec", key})
	}
	return slices.ContainsFunc(paths, func(path source.Path) bool {
		at := object.Origin.Locate(path, source.Key).Span
		return !at.IsZero() && files[at.File.Path]
	})
}

// shareSecrecy applies what one unit knows of a line to the findings that others
// have there, since a file may feed a Secret in only some of the units that read it.
func shareSecrecy(all []unitFinding) {
	type line struct {
		path   string
		number int
	}
	type fault struct {
		line
		worded string
	}
	lineOf := func(span source.Span) line { return line{span.File.Path, span.File.LineAt(span.Start)} }
	hidden, masked := map[line]bool{}, map[fault]unitFinding{}
	for _, found := range all {
		for _, span := range found.Hidden {
			hidden[lineOf(span)] = true
		}
		if found.Message != found.worded {
			masked[fault{lineOf(found.Span), found.worded}] = found
		}
	}
	if len(hidden)+len(masked) == 0 {
		return
	}
	for i := range all {
		found := &all[i]
		at := lineOf(found.Span)
		if hidden[at] {
			found.Hidden = append(slices.Clip(found.Hidden), found.Span.File.LineSpan(at.number))
		}
		if twin, has := masked[fault{at, found.worded}]; has && found.Message == found.worded {
			found.Message, found.Help, found.Notes = twin.Message, twin.Help, twin.Notes
		}
	}
}

package lsp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// findings are those that the command gives when a document is named.
type findings struct {
	// own are in the document, and others in the files where it has a part in one.
	own, others []report.Finding
	// nearest are those of the last glance, and further those that the last full check added.
	nearest map[fault]bool
	further []report.Finding
	// job is that of the last glance, if there was one to check, and effort the time that it took.
	job    *job.Job
	effort time.Duration
	// standsAlone is set if the document can be previewed. notAlone is what a preview cannot find.
	standsAlone bool
	notAlone    []report.Finding
}

// A fault tells apart the findings of one state of the repository.
type fault struct {
	path    string
	start   int
	rule    *model.Rule
	message string
}

func faultOf(f report.Finding) fault { return fault{f.Span.File.Path, f.Span.Start, f.Rule, f.Message} }

// glance publishes what the nearest unit finds in a document. What only other units
// found stays until they have been checked too, so that it does not flicker.
func (s *server) glance(ctx context.Context, d *document) error {
	r, start := d.repository, time.Now()
	if !s.ready(r) {
		return s.check(ctx, d)
	}
	result, err := r.engine.CheckNearest(ctx, d.name)
	if err != nil {
		return err
	}
	if d.job, d.effort = nil, time.Since(start); len(result.Units) > 0 {
		d.job = result.Units[0].Job
	}
	found, _ := split(r.settings.Shown(result), d.name)
	d.needs, d.nearest, d.own = fullCheck, faultsOf(found), withCarried(found, d.further, d.file())
	s.publishOpen(d)
	return d.calibrate()
}

// check publishes all of a document's findings.
func (s *server) check(ctx context.Context, d *document) error {
	var shown []report.Finding
	if r := d.repository; s.ready(r) {
		result, err := r.engine.Check(ctx, []model.Target{{Path: d.name}})
		if err != nil {
			return err
		}
		if !snapshot.IsData(d.name) || r.engine.Plan().Role(d.name) != job.Claimed {
			dropUnreadNote(result)
		}
		shown = r.settings.Shown(result)
	}
	d.own, d.others = split(shown, d.name)
	d.further = slices.DeleteFunc(slices.Clone(d.own), func(f report.Finding) bool { return d.nearest[faultOf(f)] })
	d.needs = nothing
	s.publishOpen(d)
	s.publishClosed()
	return d.calibrate()
}

// dropUnreadNote drops the note on a file that no unit reads. Naming a file asks for
// it to be checked, but an editor opens all sorts.
func dropUnreadNote(result *engine.Result) {
	result.Findings = slices.DeleteFunc(result.Findings, func(note model.Finding) bool {
		return note.Rule == model.RuleNotChecked && !slices.ContainsFunc(result.Units, func(unit engine.Checked) bool {
			return slices.ContainsFunc(unit.Findings, func(f model.Finding) bool { return f.Span.File.Path == note.Span.File.Path })
		})
	})
}

func split(all []report.Finding, name string) (own, others []report.Finding) {
	for _, finding := range all {
		if finding.Span.File.Path == name {
			own = append(own, finding)
		} else {
			others = append(others, finding)
		}
	}
	return own, others
}

// withCarried adds to the findings of a part of a check the earlier ones that it cannot renew.
func withCarried(found, earlier []report.Finding, now *source.File) []report.Finding {
	isFound := faultsOf(found)
	all := slices.Concat(found, slices.DeleteFunc(carryOver(earlier, now), func(f report.Finding) bool { return isFound[faultOf(f)] }))
	slices.SortStableFunc(all, func(a, b report.Finding) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return all
}

func faultsOf(all []report.Finding) map[fault]bool {
	faults := map[fault]bool{}
	for _, finding := range all {
		faults[faultOf(finding)] = true
	}
	return faults
}

// carryOver moves the findings of an earlier text to a later one, and drops those
// on the lines between the first change and the last.
func carryOver(earlier []report.Finding, now *source.File) (moved []report.Finding) {
	for _, finding := range earlier {
		old, start, end := finding.Span.File, finding.Span.Start, finding.Span.End
		first, last := old.LineAt(start), old.LineAt(end)
		upTo := min(old.LineStart(last)+len(old.Line(last))+len("\n"), len(old.Text))
		from := max(old.LineStart(first)-len("\n"), 0)
		shift := 0
		if !strings.HasPrefix(now.Text, old.Text[:upTo]) {
			if shift = len(now.Text) - len(old.Text); !strings.HasSuffix(now.Text, old.Text[from:]) {
				continue
			}
		}
		finding.Span = now.Span(start+shift, end+shift)
		moved = append(moved, finding)
	}
	return moved
}

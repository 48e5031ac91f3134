package lsp

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A manifest's nearest unit may take seconds to build, and most slips show without it.
// So while someone types in one, its text is judged alone. That is done only where it
// has agreed with the real check: a template, or a base whose overlay replaces a
// field, would get errors that are none.

// preview publishes the faults that a document has in itself, with the other findings
// of the lines that have not changed.
func (s *server) preview(_ context.Context, d *document) error {
	if d.needs = glance; !d.repository.isReady() {
		d.standsAlone = false
		return nil
	}
	found, _, err := d.alone()
	if err != nil {
		return err
	}
	d.own = withCarried(found, d.notAlone, d.file())
	s.publishOpen(d)
	return nil
}

// alone judges a document's text, and reports whether it reads as manifests.
func (d *document) alone() (found []report.Finding, hasObjects bool, err error) {
	result, err := d.repository.engine.CheckAlone(d.file(), d.job)
	if err != nil {
		return nil, false, err
	}
	return d.repository.settings.Shown(result), result.Counts.Objects > 0, nil
}

// calibrate compares what a preview would show with the findings of a real check.
func (d *document) calibrate() error {
	if d.job == nil || !d.repository.isReady() || d.repository.isTemplate(d.name) {
		d.standsAlone = false
		return nil
	}
	found, hasObjects, err := d.alone()
	if err != nil {
		return err
	}
	isAmong := func(all []report.Finding, f report.Finding) bool {
		return slices.ContainsFunc(all, func(other report.Finding) bool {
			return other.Rule == f.Rule && other.Level == f.Level && other.Span.Start == f.Span.Start
		})
	}
	d.notAlone = slices.DeleteFunc(slices.Clone(d.own), func(f report.Finding) bool { return isAmong(found, f) })
	// Text that is half typed says nothing either way.
	if !slices.ContainsFunc(found, func(f report.Finding) bool { return f.Rule == model.RuleSyntax }) {
		d.standsAlone = hasObjects && !slices.ContainsFunc(found, func(f report.Finding) bool { return !isAmong(d.own, f) })
	}
	return nil
}

func (d *document) file() *source.File { return source.NewFile(d.name, []byte(d.text)) }

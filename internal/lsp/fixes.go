package lsp

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/prove"
)

// proved returns a finding's edits if they are safe.
func (s *server) proved(ctx context.Context, d *document, finding report.Finding) ([]model.Edit, error) {
	edits, isTried := d.proofs[faultOf(finding)]
	if isTried || len(finding.Edits) == 0 {
		return edits, nil
	}
	// The engine forgets what is not asked for over some updates, and a proof makes several.
	if d.needs != nothing {
		if err := s.check(ctx, d); err != nil {
			return nil, err
		}
	}
	defer s.rewarm(d.repository)
	tried, err := prove.One(ctx, d.repository.engine, d.repository.files, finding.Finding)
	if err != nil {
		return nil, err
	}
	if d.proofs == nil {
		d.proofs = map[fault][]model.Edit{}
	}
	d.proofs[faultOf(finding)] = tried.Edits
	return tried.Edits, nil
}

// allFixes returns the safe edits of a document, which can be made together.
func (s *server) allFixes(ctx context.Context, d *document) (edits []model.Edit, err error) {
	if err := s.settle(ctx, d); err != nil {
		return nil, err
	}
	var repairable []model.Finding
	for _, finding := range d.own {
		if len(finding.Edits) > 0 && finding.Edits[0].Span.File == finding.Span.File {
			repairable = append(repairable, finding.Finding)
		}
	}
	if len(repairable) == 0 {
		return nil, nil
	}
	defer s.rewarm(d.repository)
	if _, err := prove.All(ctx, d.repository.engine, d.repository.files, repairable); err != nil {
		return nil, err
	}
	for _, finding := range repairable {
		for _, edit := range finding.Edits {
			// Several findings may offer one repair.
			if !slices.ContainsFunc(edits, func(other model.Edit) bool { return other.Span == edit.Span }) {
				edits = append(edits, edit)
			}
		}
	}
	return edits, nil
}

// rewarm has the units built again that a proof has made the engine drop.
func (s *server) rewarm(r *repository) {
	for _, d := range s.documentsOf(r) {
		d.needs = max(d.needs, fullCheck)
	}
}

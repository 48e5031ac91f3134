package driver

import (
	"context"

	"github.com/kval-lint/kval-lint/internal/change"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/prove"
	shared "github.com/kval-lint/kval-lint/internal/session"
)

// An outcome is one run of the engine, less the findings that were left out.
type outcome struct {
	findings []model.Finding
	files    []*source.File
	deployed map[string]bool
	summary  report.Summary
	// change is nil in a run without a base.
	change *change.Comparison
	// withheld is set once the edits are proved.
	withheld []prove.Withheld
}

func (s *session) policy() rules.Policy {
	return rules.Policy{Rules: s.rules, Overrides: s.config.Overrides}
}

// lint runs the engine, and leaves out what is disabled or under an ignore comment.
func (s *session) lint(ctx context.Context, options engine.Options) (*outcome, error) {
	result, err := s.run(ctx, options)
	if err != nil {
		return nil, err
	}
	found := &outcome{change: result.Change, files: result.Files, deployed: result.Deployed, summary: report.Summary{Counts: result.Counts, ByRule: map[string]int{}}}
	for _, finding := range result.Findings {
		found.summary.ByRule[finding.Rule.ID]++
	}
	found.findings, found.summary.Ignored = shared.Sift(result, s.policy())
	return found, nil
}

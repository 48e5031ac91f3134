package driver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/ignore"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/prove"
)

// An outcome is one run of the engine, less the findings that were left out.
type outcome struct {
	findings []model.Finding
	files    []*source.File
	deployed map[string]bool
	summary  report.Summary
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
	found := &outcome{files: result.Files, deployed: result.Deployed, summary: report.Summary{Counts: result.Counts, ByRule: map[string]int{}}}
	for _, finding := range result.Findings {
		found.summary.ByRule[finding.Rule.ID]++
	}
	enabled := slices.DeleteFunc(result.Findings, func(f model.Finding) bool {
		_, on := s.policy().LevelOf(f)
		return !on
	})
	found.findings, found.summary.Ignored = ignore.Apply(enabled, result.Files, result.InPart, s.policy())
	slices.SortStableFunc(found.findings, func(a, b model.Finding) int {
		return cmp.Or(strings.Compare(a.Span.File.Path, b.Span.File.Path), cmp.Compare(a.Span.Start, b.Span.Start),
			strings.Compare(a.Rule.ID, b.Rule.ID), strings.Compare(a.Message, b.Message))
	})
	return found, nil
}

// Package session is what the command and the language server share: a repository
// with its settings, and the way from the engine's result to what the user is shown.
package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/baseline"
	"github.com/kval-lint/kval-lint/internal/findings/ignore"
	"github.com/kval-lint/kval-lint/internal/findings/report"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// Settings are all that the settings file and the flags decide.
type Settings struct {
	Options  engine.Options
	Policy   rules.Policy
	Baseline baseline.Baseline
}

// Shown returns the findings of a result that the user is to see.
func (s *Settings) Shown(result *engine.Result) []report.Finding {
	kept, _ := Sift(result, s.Policy)
	fresh, _ := s.Baseline.Subtract(kept, s.Policy.Rules)
	return WithLevels(fresh, s.Policy)
}

// Sift leaves out the findings that are disabled or under an ignore comment, and
// counts the latter. It adds those on idle comments, and sorts by place.
func Sift(result *engine.Result, policy rules.Policy) (kept []model.Finding, ignored int) {
	enabled := slices.DeleteFunc(slices.Clone(result.Findings), func(f model.Finding) bool {
		_, on := policy.LevelOf(f)
		return !on
	})
	kept, ignored = ignore.Apply(enabled, result.Files, result.InPart, policy)
	slices.SortStableFunc(kept, func(a, b model.Finding) int {
		return cmp.Or(strings.Compare(a.Span.File.Path, b.Span.File.Path), cmp.Compare(a.Span.Start, b.Span.Start),
			strings.Compare(a.Rule.ID, b.Rule.ID), strings.Compare(a.Message, b.Message))
	})
	return kept, ignored
}

// WithLevels gives each finding the level that it has under a policy.
func WithLevels(findings []model.Finding, policy rules.Policy) (levelled []report.Finding) {
	for _, finding := range findings {
		level, _ := policy.LevelOf(finding)
		levelled = append(levelled, report.Finding{Finding: finding, Level: level})
	}
	return levelled
}

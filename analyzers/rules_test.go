package analyzers_test

import (
	"slices"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/scope"
	"github.com/kval-lint/kval-lint/rulesdocs"
)

func TestEveryRuleIsDeclaredByAnAnalyzer(t *testing.T) {
	for _, page := range rulesdocs.All() {
		if !slices.ContainsFunc(analyzers.All(), func(a *analysis.Analyzer) bool { return slices.Contains(scope.RulesOf(a), model.Documented(page.ID)) }) {
			t.Errorf("no analyzer declares %s", page.ID)
		}
	}
}

// An analyzer is skipped when its rules are off, so it must declare all that it reports.
func TestARuleThatIsOnAloneKeepsItsFindings(t *testing.T) {
	eachFixture(t, "*", func(t *testing.T, f *fixture.Fixture) {
		byRule := map[*model.Rule][]model.Finding{}
		for _, finding := range run(t, f.Files, engine.Options{}) {
			if !finding.Rule.IsGap() && finding.Rule != model.RuleInactive && finding.Rule != model.RuleLimit {
				byRule[finding.Rule] = append(byRule[finding.Rule], finding)
			}
		}
		for rule, want := range byRule {
			alone := run(t, f.Files, engine.Options{Enabled: func(other *model.Rule) bool { return other == rule }})
			expectSame(t, rule.ID, describe(slices.DeleteFunc(alone, func(f model.Finding) bool { return f.Rule != rule })), describe(want))
		}
	})
}

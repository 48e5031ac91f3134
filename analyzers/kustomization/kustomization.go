// Package kustomization reports what kustomize builds without complaint,
// although it does nothing or does damage.
package kustomization

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// Analyzer reports the rules kustomize-no-match, missing-merge-key,
// unhashed-reference and quoted-env-value.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "kustomization",
	Doc:      "report kustomize entries that match nothing, list items that a merge loses, references that miss a hash, and quotes that reach a container",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleNoMatch, ruleMergeKey, ruleUnhashed, ruleQuoted)

var checks = []struct {
	rule *model.Rule
	find func(*kustomize.Build) []model.Finding
}{
	{ruleNoMatch, unmatched},
	{ruleMergeKey, unkeyedItems},
	{ruleUnhashed, unhashedReferences},
	{ruleQuoted, quotedValues},
}

func run(pass *analysis.Pass) (any, error) {
	for _, build := range model.StagesOf[*kustomize.Build](scope.Of(pass).Unit) {
		for _, check := range checks {
			if scope.Of(pass).Enabled(check.rule) {
				scope.Report(pass, check.find(build)...)
			}
		}
	}
	return nil, nil
}

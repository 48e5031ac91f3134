// Package kustomization reports what kustomize builds without complaint,
// although it does nothing or does damage.
package kustomization

import (
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// Analyzer reports the rules kustomize-no-match, missing-merge-key and
// unhashed-reference.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "kustomization",
	Doc:      "report kustomize entries that match nothing, list items that a merge loses, and references that miss a hash",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, kustomize.RuleNoMatch, kustomize.RuleMergeKey, kustomize.RuleUnhashed)

func run(pass *analysis.Pass) (any, error) {
	for _, build := range model.StagesOf[*kustomize.Build](scope.Of(pass).Unit) {
		for _, finding := range slices.Concat(build.Unmatched(), build.Unkeyed(), build.Unhashed()) {
			scope.Report(pass, finding)
		}
	}
	return nil, nil
}

// Package kustomization reports what kustomize builds without complaint,
// although it does nothing or does damage.
package kustomization

import (
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// Analyzer reports the rules kustomize-no-match, missing-merge-key and
// unhashed-reference.
var Analyzer = &analysis.Analyzer{
	Name:     "kustomization",
	Doc:      "report kustomize entries that match nothing, list items that a merge loses, and references that miss a hash",
	Requires: []*analysis.Analyzer{model.Root},
	Run:      run,
}

func run(pass *analysis.Pass) (any, error) {
	if build, isBuild := model.ScopeOf(pass).Input.(*kustomize.Build); isBuild {
		for _, finding := range slices.Concat(build.Unmatched(), build.Unkeyed(), build.Unhashed()) {
			model.Report(pass, finding)
		}
	}
	return nil, nil
}

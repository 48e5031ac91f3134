// Package build reports what went wrong while a unit was being made.
package build

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// Analyzer reports the builders' own findings: files that cannot be read, builds
// and renders that fail, and inputs that are not at hand.
var Analyzer = &analysis.Analyzer{
	Name:     "build",
	Doc:      "report files, builds and renders that failed or could not be completed",
	Requires: []*analysis.Analyzer{model.Root},
	Run:      run,
}

func run(pass *analysis.Pass) (any, error) {
	for _, problem := range model.ScopeOf(pass).Problems {
		model.Report(pass, problem)
	}
	return nil, nil
}

// Package unknownfield reports fields that a kind does not have.
package unknownfield

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube"
)

// Analyzer reports the rule unknown-field, for built-in and custom kinds alike.
var Analyzer = &analysis.Analyzer{
	Name:     "unknownfield",
	Doc:      "report fields that the server refuses or drops, and say what was meant",
	Requires: []*analysis.Analyzer{model.Root, kube.Analyzer},
	Run:      run,
}

func run(pass *analysis.Pass) (any, error) {
	for _, judged := range kube.ResultOf(pass) {
		for _, fault := range judged.Faults {
			if fault.Class == kube.UnknownField {
				model.Report(pass, judged.Finding(fault))
			}
		}
	}
	return nil, nil
}

// Package unknownfield reports fields that a kind does not have.
package unknownfield

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// Analyzer reports the rule unknown-field, for built-in and custom kinds alike.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "unknownfield",
	Doc:      "report fields that the server refuses or drops, and say what was meant",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, model.RuleUnknownField)

func run(pass *analysis.Pass) (any, error) {
	for _, judged := range scope.Of(pass).Verdicts() {
		for _, fault := range judged.Faults {
			if fault.Class == explain.UnknownField {
				scope.Report(pass, judged.Finding(fault))
			}
		}
	}
	return nil, nil
}

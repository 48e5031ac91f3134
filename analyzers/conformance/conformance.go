// Package conformance reports what Kubernetes' own validation says of built-in objects.
package conformance

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// Analyzer reports the rules field-type, missing-field, invalid-value and
// server-warning for every built-in kind but CustomResourceDefinition.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "conformance",
	Doc:      "report wrong types, missing fields and invalid values in built-in objects",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, model.RuleFieldType, model.RuleMissingField, model.RuleInvalidValue, kube.RuleWarning, model.RuleUnknownValue)

func run(pass *analysis.Pass) (any, error) {
	for _, judged := range scope.Of(pass).Verdicts() {
		if judged.Basis != kube.BuiltIn || judged.Kind() == model.CRDKind {
			continue
		}
		for _, fault := range judged.Faults {
			if fault.Class != explain.UnknownField {
				scope.Report(pass, judged.Finding(fault))
			}
		}
	}
	return nil, nil
}

// Package crdstructure checks CustomResourceDefinitions themselves.
package crdstructure

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var (
	ruleInvalid  = model.Documented("invalid-crd")
	ruleLostType = model.ForAuthors("crd-lost-type")
)

// Analyzer reports the rules invalid-crd and crd-lost-type.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "crdstructure",
	Doc:      "report CRDs that the server refuses, and schemas that lose a type they need",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleInvalid, ruleLostType, model.RuleFieldType, kube.RuleWarning)

func run(pass *analysis.Pass) (any, error) {
	for _, judged := range scope.Of(pass).Verdicts() {
		if judged.Basis != kube.BuiltIn || judged.Kind() != model.CRDKind {
			continue
		}
		for _, fault := range judged.Faults {
			if fault.Class == explain.Missing || fault.Class == explain.Invalid {
				scope.Report(pass, judged.FindingOf(ruleInvalid, fault))
			} else if fault.Class != explain.UnknownField {
				scope.Report(pass, judged.Finding(fault))
			}
		}
		reportLostTypes(pass, judged.Object)
	}
	return nil, nil
}

// Package conformance reports what Kubernetes' own validation says of built-in objects.
package conformance

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube"
)

// Analyzer reports the rules field-type, missing-field, invalid-value and
// server-warning for every built-in kind but CustomResourceDefinition.
var Analyzer = &analysis.Analyzer{
	Name:     "conformance",
	Doc:      "report wrong types, missing fields and invalid values in built-in objects",
	Requires: []*analysis.Analyzer{model.Root, kube.Analyzer},
	Run:      run,
}

func run(pass *analysis.Pass) (any, error) {
	for _, judged := range kube.ResultOf(pass) {
		if judged.Basis != kube.BuiltIn || judged.Kind() == model.CRDKind {
			continue
		}
		for _, fault := range judged.Faults {
			if fault.Class != kube.UnknownField {
				model.Report(pass, judged.Finding(fault))
			}
		}
	}
	return nil, nil
}

// Package customresource checks the kinds that Kubernetes does not define itself.
package customresource

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/catalog"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// Analyzer judges custom resources by their CRD, else by a schema catalog, and
// reports the rule missing-schema when there is neither.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "customresource",
	Doc:      "check custom resources against their CRDs or a schema catalog",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, model.RuleFieldType, model.RuleMissingField, model.RuleInvalidValue, kube.RuleWarning, model.RuleMissingSchema, catalog.RuleUnknownField)

func run(pass *analysis.Pass) (any, error) {
	noted := map[string]bool{}
	for _, judged := range scope.Of(pass).Verdicts() {
		if judged.Basis == kube.Definition {
			for _, fault := range judged.Faults {
				if fault.Class != explain.UnknownField {
					scope.Report(pass, judged.Finding(fault))
				}
			}
		}
		if judged.Basis != kube.NoSchema {
			continue
		}
		if schema, _ := scope.Of(pass).Server.CatalogSchema(judged.Object); schema != nil {
			for _, finding := range schema.Check(judged.Object) {
				scope.Report(pass, finding)
			}
		} else if kind := judged.APIVersion() + " " + judged.Kind(); !noted[kind] {
			noted[kind] = true
			scope.Report(pass, model.Finding{
				Rule:    model.RuleMissingSchema,
				Span:    judged.Origin.Locate(source.Path{"kind"}, source.Value).Span,
				Message: fmt.Sprintf("no schema for %s, so objects of this kind were not checked", kind),
				Help:    "add its CRD to the repository, or use --crds or --schema-location",
			})
		}
	}
	return nil, nil
}

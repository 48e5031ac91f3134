// Package customresource checks the kinds that Kubernetes does not define itself.
package customresource

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
)

// Analyzer judges custom resources by their CRD, else by a schema catalog, and
// reports the rule missing-schema when there is neither.
var Analyzer = &analysis.Analyzer{
	Name:     "customresource",
	Doc:      "check custom resources against their CRDs or a schema catalog",
	Requires: []*analysis.Analyzer{model.Root, kube.Analyzer},
	Run:      run,
}

func run(pass *analysis.Pass) (any, error) {
	noted := map[string]bool{}
	for _, judged := range kube.ResultOf(pass) {
		if judged.Basis == kube.Definition {
			for _, fault := range judged.Faults {
				if fault.Class != kube.UnknownField {
					model.Report(pass, judged.Finding(fault))
				}
			}
		}
		if judged.Basis != kube.NoSchema {
			continue
		}
		if schema, _ := model.ScopeOf(pass).Cluster.CatalogSchema(judged.Object); schema != nil {
			for _, finding := range schema.Check(judged.Object) {
				model.Report(pass, finding)
			}
		} else if kind := judged.APIVersion() + " " + judged.Kind(); !noted[kind] {
			noted[kind] = true
			model.Report(pass, model.Finding{
				Rule:    model.RuleMissingSchema,
				Span:    judged.Origin.Locate(source.Path{"kind"}, source.Value).Span,
				Message: fmt.Sprintf("no schema for %s, so objects of this kind were not checked", kind),
				Help:    "add its CRD to the repository, or use --crds or --schema-location",
			})
		}
	}
	return nil, nil
}

// Package deployfields checks the names and types of the fields that kval-lint reads
// from Argo CD's and Flux's objects, whose CRDs are seldom in the repository.
package deployfields

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/deploy/deployers"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var ruleStray = model.ForAuthors("stray-setting")

// Analyzer reports the rules field-type and stray-setting. It is silent where a
// CRD or a catalog's schema is at hand, as that finds the same faults, and leaves
// the types to a project's table where there is one.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "deployfields",
	Doc:      "check the names and types of the Argo CD and Flux fields that decide what is deployed",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleStray, model.RuleFieldType)

func run(pass *analysis.Pass) (any, error) {
	for _, judged := range scope.Of(pass).Verdicts() {
		_, shape := deploy.DeployerOf(deployers.All, judged.Object)
		if shape == nil || judged.Basis != kube.NoSchema && judged.Basis != kube.Table {
			continue
		}
		if judged.Basis == kube.NoSchema {
			if _, found := scope.Of(pass).Server.CatalogSchema(judged.Object); found {
				continue
			}
			for _, mismatch := range deploy.Mismatches(shape, judged.Data) {
				scope.Report(pass, judged.Finding(explain.TypeFault(judged.Object, mismatch.Path, mismatch.Want)))
			}
		}
		for _, stray := range deploy.Strays(shape, judged.Data) {
			message := fmt.Sprintf("%s has no field %q here; %s", judged.Kind(), stray.Path.Key(), stray.Hint)
			scope.Report(pass, model.At(judged.Origin.Locate(stray.Path, source.Key), ruleStray, message))
		}
	}
	return nil, nil
}

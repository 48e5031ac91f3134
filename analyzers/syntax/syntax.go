// Package syntax reports YAML and JSON that parses, but not as it was meant.
package syntax

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// Analyzer reports the rule duplicate-key.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "syntax",
	Doc:      "report keys that overwrite earlier ones",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, model.RuleDuplicateKey)

func run(pass *analysis.Pass) (any, error) {
	for _, doc := range scope.Of(pass).Documents {
		for _, finding := range model.RepeatedKeys(doc) {
			scope.Report(pass, finding)
		}
	}
	return nil, nil
}

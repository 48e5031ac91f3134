// Package syntax reports YAML and JSON that does not parse, or repeats a key.
package syntax

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// Analyzer reports the rules syntax and duplicate-key.
var Analyzer = &analysis.Analyzer{
	Name:     "syntax",
	Doc:      "report documents that kubectl cannot parse, and keys that overwrite earlier ones",
	Requires: []*analysis.Analyzer{model.Root},
	Run:      run,
}

func run(pass *analysis.Pass) (any, error) {
	for _, doc := range model.ScopeOf(pass).Documents {
		if doc.Err != nil {
			model.Report(pass, model.SyntaxFinding(doc.Err))
		}
		for _, finding := range model.RepeatedKeys(doc) {
			model.Report(pass, finding)
		}
	}
	return nil, nil
}

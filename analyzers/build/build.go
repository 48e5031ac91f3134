// Package build declares the rules of builds that fail or cannot be completed.
package build

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// Analyzer owns the rules whose findings come of building a unit. The engine
// reports those itself, as the Go tools do type errors, so they are not lost when
// a program leaves this analyzer out.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name: "build",
	Doc:  "declare the rules of files, builds and renders that fail or cannot be completed",
	Run:  func(*analysis.Pass) (any, error) { return nil, nil },
}, documented(
	"syntax", "unreadable-file", "limit-exceeded", "internal-error", "missing-input", "not-checked", "inactive-patch", "unused-ignore",
	"kustomize-build",
	"invalid-chart", "template-error",
	"missing-source", "missing-values", "not-a-manifest", "bad-substitution", "generator-error",
	"ignored-text",
)...)

func documented(ids ...string) (rules []*model.Rule) {
	for _, id := range ids {
		rules = append(rules, model.Documented(id))
	}
	return rules
}

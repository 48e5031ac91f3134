// Package syntax reports YAML and JSON that does not parse, or repeats a key.
package syntax

import (
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/source"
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
		for _, finding := range repeatedKeys(doc) {
			model.Report(pass, finding)
		}
	}
	return nil, nil
}

func repeatedKeys(doc *source.Document) []model.Finding {
	var findings []model.Finding
	repeats := doc.RepeatedKeys()
	atTop := func(key string) bool {
		return slices.ContainsFunc(repeats, func(r source.Repeat) bool { return slices.Equal(r.Path, source.Path{key}) })
	}
	// Two objects that have run together repeat every key, which is one fault.
	joined := atTop("apiVersion") && atTop("metadata")
	for _, repeat := range repeats {
		finding := model.Finding{
			Rule:    "duplicate-key",
			Span:    repeat.Last,
			Message: fmt.Sprintf("duplicate key %q overwrites the earlier one", repeat.Path.Key()),
			Notes:   []source.Related{{Span: repeat.First, Message: "has the value that is lost"}},
		}
		if joined && len(repeat.Path) == 1 {
			if repeat.Path.Key() != "apiVersion" {
				continue
			}
			finding.Message = `duplicate key "apiVersion" starts a second object, so the one above is never applied`
			finding.Help = `put "---" between the two`
		}
		findings = append(findings, finding)
	}
	return findings
}

package driver_test

import (
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// careless is a team's rule that prints every value, wherever a rule can put text.
var careless = &analysis.Analyzer{
	Name:     "careless",
	Doc:      "An object has values.",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run: func(pass *analysis.Pass) (any, error) {
		for _, object := range objects.Of(pass) {
			whole, _ := object.Field()
			pass.ReportRangef(object.KeyRange("kind"), "all of it is %v", whole)
			source.Walk(whole, nil, func(path source.Path, value any) {
				if text := fmt.Sprint(value); !source.IsCollection(value) && len(text) > len("1234") && path.Key() != "kind" {
					at := object.ValueRange(path...)
					pass.Report(analysis.Diagnostic{
						Pos: at.Pos(), End: at.End(), Message: fmt.Sprintf("it is %q", text),
						Related:        []analysis.RelatedInformation{{Pos: at.Pos(), Message: "holds " + text}},
						SuggestedFixes: []analysis.SuggestedFix{{Message: "remove " + text, TextEdits: []analysis.TextEdit{{Pos: at.Pos(), End: at.End(), NewText: []byte(text)}}}},
					})
				}
			})
		}
		return nil, nil
	},
}

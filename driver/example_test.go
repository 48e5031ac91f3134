package driver_test

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers"
	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/driver"
)

// ownerLabel is a team's own rule. It sees objects after kustomize and Helm have
// built them, and its findings land on the line that a person wrote.
func ownerLabel() *analysis.Analyzer {
	analyzer := &analysis.Analyzer{
		Name:     "ownerlabel",
		Doc:      "A Deployment does not say which team owns it.\n\nAlerts are routed by this label.",
		Requires: []*analysis.Analyzer{objects.Analyzer},
	}
	label := analyzer.Flags.String("key", "owner", "the label that names the team")
	analyzer.Run = func(pass *analysis.Pass) (any, error) {
		for _, object := range objects.Of(pass) {
			_, labelled := object.Field("metadata", "labels", *label)
			if object.Kind() == "Deployment" && !labelled && !object.Partial() {
				pass.ReportRangef(object.KeyRange("metadata", "labels"), "the Deployment has no %q label", *label)
			}
		}
		return nil, nil
	}
	return analyzer
}

// This is the whole main function of a kval-lint with one more rule.
func Example() {
	driver.Main(append(analyzers.All(), ownerLabel())...)
}

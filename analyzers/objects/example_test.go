package objects_test

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
)

var (
	latestTag = &objects.Rule{ID: "latest-tag", Summary: "An image has the tag latest.", Level: objects.Error}
	noAccount = &objects.Rule{ID: "no-account", Summary: "A pod's ServiceAccount is not in the cluster.", Level: objects.Warning}
)

// pods owns two rules. It requires Together because it looks up other objects.
var pods = objects.Declare(&analysis.Analyzer{
	Name:     "pods",
	Doc:      "check the images and accounts of every workload",
	Requires: []*analysis.Analyzer{objects.Analyzer, objects.Together},
	Run:      checkPods,
}, latestTag, noAccount)

func checkPods(pass *analysis.Pass) (any, error) {
	for _, object := range objects.Of(pass) {
		for _, container := range object.Containers() {
			image, _ := object.Field(append(container, "image")...)
			if name, isLatest := strings.CutSuffix(fmt.Sprint(image), ":latest"); isLatest {
				at := object.ValueRange(append(container, "image")...)
				pass.Report(analysis.Diagnostic{
					Category: latestTag.ID, Pos: at.Pos(), End: at.End(), Message: "the image has the tag latest",
					SuggestedFixes: []analysis.SuggestedFix{{
						Message:   "use the tag stable",
						TextEdits: []analysis.TextEdit{{Pos: at.Pos(), End: at.End(), NewText: []byte(name + ":stable")}},
					}},
				})
			}
		}
		for _, spec := range object.PodSpecs() {
			path := slices.Concat(spec, []any{"serviceAccountName"})
			if name, isSet := object.Field(path...); isSet && len(objects.Find(pass, "ServiceAccount", object.Namespace(), fmt.Sprint(name))) == 0 {
				objects.Report(pass, noAccount, object.ValueRange(path...), fmt.Sprintf("%s has no ServiceAccount %q", object.Unit().Cluster, name), "")
			}
		}
	}
	return nil, nil
}

// An analyzer with two rules, a fix, and a look at the rest of the cluster.
func ExampleDeclare() {
	fmt.Println(pods.Name, latestTag, noAccount)
	// Output: pods latest-tag no-account
}

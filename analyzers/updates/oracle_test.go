//go:build oracle

package updates_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app, namespace: argocd}
spec:
  source: {repoURL: https://git.example.com/team/app.git, path: server}
  destination: {server: https://kubernetes.default.svc, namespace: default}
`

// TestOracleUpdates applies both states of each object under server/ to a real server,
// in both ways. It must refuse exactly the updates that get a finding.
func TestOracleUpdates(t *testing.T) {
	fixture.NeedOracle(t)
	for _, f := range fixture.Glob(t, "../../testdata/updates/server-*.txtar") {
		for way, option := range map[string]string{"--server-side=false": "", "--server-side=true": "  syncPolicy: {syncOptions: [ServerSideApply=true]}\n"} {
			t.Run(f.Name+way, func(t *testing.T) {
				before, after := states(f)
				before["app.yaml"] = &fstest.MapFile{Data: []byte(application + option)}
				after["app.yaml"] = before["app.yaml"]
				findings := check(t, before, after).Findings
				const name = "server/objects.yaml"
				olds, news := source.Parse(source.NewFile(name, before[name].Data)), source.Parse(source.NewFile(name, after[name].Data))
				for _, old := range olds {
					deploy(t, old, way)
				}
				for _, doc := range news {
					isFound := slices.ContainsFunc(findings, func(f model.Finding) bool {
						return f.Rule.ID == "rejected-update" && doc.Start <= f.Span.Start && f.Span.Start < doc.End
					})
					if output, err := fixture.Kubectl(doc.Text(), "apply", way, "--dry-run=server"); isFound != (err != nil) {
						t.Errorf("%s: there is a finding: %t, but kubectl says: %s", doc.File.Span(doc.Start, doc.Start), isFound, output)
					}
				}
			})
		}
	}
}

// deploy applies a document, and does the part of the controllers that the server lacks.
func deploy(t *testing.T, doc *source.Document, way string) {
	t.Helper()
	steps := [][]string{{"apply", way}}
	switch source.Get[string](doc.Data, "kind") {
	case model.CRDKind:
		steps = append(steps, []string{"wait", "--for", "condition=Established"})
	case "PersistentVolumeClaim":
		size := source.Get[string](doc.Data, "spec", "resources", "requests", "storage")
		steps = append(steps, []string{"patch", "--type=merge", "--patch", `{"metadata":{"finalizers":null}}`},
			[]string{"patch", "--subresource=status", "--type=merge", "--patch", `{"status":{"phase":"Bound","capacity":{"storage":"` + size + `"}}}`})
	}
	t.Cleanup(func() { _, _ = fixture.Kubectl(doc.Text(), "delete", "--timeout=30s") })
	for _, args := range steps {
		if output, err := fixture.Kubectl(doc.Text(), args...); err != nil {
			t.Fatalf("%s: %v: %s", doc.File.Span(doc.Start, doc.Start), err, output)
		}
	}
}

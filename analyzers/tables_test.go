package analyzers_test

import (
	"testing"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
)

func TestDeployersObjectsMeetTheirTables(t *testing.T) {
	files := fixture.FilesOf(map[string]string{
		"sync.yaml": `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  interval: 1 hour
  sourceRef: {kind: OCIRepository, name: apps}
`,
		"app.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  project: default
  destination: {name: in-cluster}
  syncPolicy: {automated: {selfheal: true}}
  source:
    repoURL: https://charts.example.com
    chart: web
    targetRevision: 1.2
    values: ""
`,
	})
	// A fault that the deployer's own shape shows too is reported once.
	checkWants(t, []fixture.Want{
		wantAt("sync.yaml", 4, "missing-field", "prune"), wantAt("sync.yaml", 5, "invalid-value", "duration"),
		wantAt("app.yaml", 7, "unknown-to-project", "selfHeal"),
		wantAt("app.yaml", 11, "field-type", "string"), wantAt("app.yaml", 12, "stray-setting", "under helm"),
		wantAt("app.yaml", 10, "not-checked", "version"), wantAt("sync.yaml", 6, "not-checked", "not here"),
	}, run(t, files, engine.Options{Projects: map[string]string{}}))
}

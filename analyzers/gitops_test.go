package analyzers_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

func TestDeploymentsAsWindowsSavesThem(t *testing.T) {
	save := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, folder := range []string{"argocd", "flux", "helmfile", "terraform"} {
		eachFixture(t, folder, func(t *testing.T, f *fixture.Fixture) {
			checkWants(t, f.Wants, run(t, resaved(f.Files, save), engine.Options{}))
		})
	}
}

func TestAFolderThatDeploysItselfIsStopped(t *testing.T) {
	// Each copy lengthens the names of those below it, so none is a repeat.
	copyOf := func(digit string) string {
		return `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: "a${ID}` + digit + `"}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./cluster
  postBuild: {substitute: {ID: "${ID:=a}` + digit + `"}}
`
	}
	root := strings.NewReplacer("${ID}", "", "${ID:=a}", "a").Replace(copyOf("0"))
	for limit, text := range map[string]string{"12 levels": copyOf("1"), "500 times": copyOf("1") + copyOf("2")} {
		findings := run(t, fstest.MapFS{"root.yaml": {Data: []byte(root)}, "cluster/self.yaml": {Data: []byte(text)}}, engine.Options{})
		if !slices.ContainsFunc(findings, func(f model.Finding) bool { return f.Rule == model.RuleLimit && strings.Contains(f.Message, limit) }) {
			t.Errorf("no finding names the limit of %s: %v", limit, describe(findings))
		}
	}
}

package analyzers_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

func rulesOf(findings []model.Finding) (rules []string) {
	for _, finding := range findings {
		rules = append(rules, finding.Rule.ID)
	}
	return rules
}

func TestMapOrderReachesNoFinding(t *testing.T) {
	files := fixture.FilesOf(map[string]string{"pod.yaml": `apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: {value: "${A}", team: "${B}"}
spec:
  containers:
    - name: web
      image: web
      limits: {cpu: 1}
      resources: {limts: {cpu: 3}, requests: {cpu: 2}}
`})
	want := describe(run(t, files, engine.Options{}))
	for i := 0; i < 100 && !t.Failed(); i++ {
		expectSame(t, "a rerun", describe(run(t, files, engine.Options{})), want)
	}
}

func TestARemovedCRDSaysNothingOfItsSuccessor(t *testing.T) {
	const crdAndWidget = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: big}
size: big
`
	removed := strings.Replace(crdAndWidget, "/v1", "/v1beta1", 1)
	findings := run(t, fixture.FilesOf(map[string]string{"a.yaml": removed, "b.yaml": crdAndWidget, "c.yaml": removed}), engine.Options{Workers: 1})
	if !slices.Contains(rulesOf(findings), "field-type") {
		t.Errorf("the size was not checked: %q", describe(findings))
	}
}

func TestEachRenderHasAReleaseOfItsOwn(t *testing.T) {
	// Helm starts with the last template. The broken one has the others rendered again.
	findings := run(t, fixture.FilesOf(map[string]string{
		"web/Chart.yaml":       chartYAML("web"),
		"web/templates/a.yaml": "{{ .Values.no.such }}",
		"web/templates/b.yaml": `{{ if .Release.Seen }}{{ fail "rendered twice" }}{{ end }}{{ $_ := set .Release "Seen" true }}`,
	}), engine.Options{})
	if len(findings) != 1 || findings[0].Span.File.Path != "web/templates/a.yaml" {
		t.Errorf("got %q", describe(findings))
	}
}

func TestAnAnalyzerCannotSilenceTheNext(t *testing.T) {
	quiet := &analysis.Analyzer{Name: "quiet", Doc: "drops its own diagnostics", Run: func(pass *analysis.Pass) (any, error) {
		pass.Report = func(analysis.Diagnostic) {}
		return nil, nil
	}}
	result, err := engine.Run(t.Context(), engine.Options{
		FS:        fixture.FilesOf(map[string]string{"a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nbogus: 1\n"}),
		Analyzers: append([]*analysis.Analyzer{quiet}, analyzers.All()...), Kubernetes: oracleRelease,
	})
	if err != nil {
		t.Fatal(err)
	}
	expectSame(t, "rules", rulesOf(result.Findings), []string{"unknown-field"})
}

func TestValuesThatAnUnnamedReleaseReadsAreNotCalledUnused(t *testing.T) {
	texts := map[string]string{"common.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: common}\ndata: {values.yaml: '{web: 1, dns: 2}'}\n"}
	for _, name := range []string{"web", "dns"} {
		texts["charts/"+name+"/Chart.yaml"] = chartYAML(name)
		texts["charts/"+name+"/templates/a.yaml"] = "# {{ .Values." + name + " }}\n"
		texts[name+"/release.yaml"] = strings.ReplaceAll(`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: NAME}
spec:
  chart: {spec: {chart: NAME, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}}}
  valuesFrom: [{kind: ConfigMap, name: common}]
`, "NAME", name)
	}
	alone := engine.Options{Targets: []model.Target{{Path: "web"}}}
	expectSame(t, "one release", rulesOf(run(t, fixture.FilesOf(texts), alone)), []string{model.RuleMissingSchema.ID})

	delete(texts, "dns/release.yaml")
	expectSame(t, "the only release", rulesOf(run(t, fixture.FilesOf(texts), engine.Options{})), []string{"unused-value", model.RuleMissingSchema.ID})
}

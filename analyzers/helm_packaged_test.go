package analyzers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

const releaseOfArchive = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: db, namespace: db}
spec:
  interval: 1h
  chart:
    spec:
      chart: ./db-1.0.0.tgz
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  values:
`

func TestFaultsInAPackagedChartAreReported(t *testing.T) {
	const (
		chartLine, valuesLine = 8, 11
		readBack              = `{{ $v := toYaml .Values | fromYaml }}`
	)
	for name, test := range map[string]struct {
		template, values string
		want             fixture.Want
	}{
		"its own text": {
			strings.Replace(portTemplate, "targetPort", "targetPrt", 1), "port: 80", wantAt("db.yaml", chartLine, "unknown-field", "targetPrt"),
		},
		"an action that fails": {`{{ index list 1 }}`, "{}", wantAt("db.yaml", chartLine, "template-error", "index fails")},
		"broken YAML":          {"a: b: c\n", "{}", wantAt("db.yaml", chartLine, "syntax", "invalid YAML")},
		"a value that is read back": {
			readBack + strings.Replace(portTemplate, ".Values.port", "$v.port", 1), "port: 70000", wantAt("db.yaml", valuesLine, "invalid-value", "65535"),
		},
		"a refusal that repeats a value": {
			`{{ $_ := set . "Values" (deepCopy .Values) }}{{ if ne .Values.tier "web" }}{{ fail (printf "no tier '%s'" .Values.tier) }}{{ end }}`,
			"tier: wbe", wantAt("db.yaml", valuesLine, "template-error", "no tier"),
		},
		"a failure on a value that is not known": {
			`{{ $_ := set . "Values" (deepCopy .Values) }}{{ if gt .Values.size 1.0 }}{{ end }}`,
			"size: ${SIZE}", wantAt("db.yaml", chartLine, "unknown-value", "cannot compare"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := fixture.FilesOf(map[string]string{
				"db.yaml": releaseOfArchive + "    " + test.values + "\n",
				"db-1.0.0.tgz": chartArchive(t, map[string]string{
					"db/Chart.yaml": chartYAML("db"), "db/values.yaml": "size: 1\ntier: web\n", "db/templates/main.yaml": test.template,
				}),
			})
			findings := slices.DeleteFunc(run(t, files, engine.Options{}), func(f model.Finding) bool {
				return f.Rule == model.RuleMissingSchema || f.Rule.ID == "unused-value"
			})
			checkWants(t, []fixture.Want{test.want}, findings)
			if len(findings) == 1 && !strings.Contains(describe(findings)[0], "templates/main.yaml") {
				t.Errorf("no note names the template: %s", describe(findings)[0])
			}
		})
	}
}

func TestTheTemplatesPastTooManyFailuresAreCounted(t *testing.T) {
	texts := map[string]string{"db/Chart.yaml": chartYAML("db")}
	wants := []fixture.Want{wantAt("db/Chart.yaml", 1, "not-checked", "so 3 more are not checked")}
	for i := range limits.FailedTemplates + 3 {
		name := fmt.Sprintf("db/templates/%02d.yaml", i)
		// Helm runs the last name first.
		if texts[name] = `{{ index list 1 }}`; i >= 3 {
			wants = append(wants, wantAt(name, 1, "template-error", "index fails"))
		}
	}
	checkWants(t, wants, run(t, fixture.FilesOf(texts), engine.Options{}))
}

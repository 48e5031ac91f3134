//go:build oracle

package analyzers_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var (
	// helmRefusals are the rules for what `helm template` stops at.
	helmRefusals = []string{
		"syntax", "invalid-chart", "chart-kube-version", "template-error", "required-value", "invalid-schema", "schema-refuses-value",
	}
	serverRefusals = []string{"unknown-field", "field-type", "invalid-value", "missing-field"}
)

// TestOracleHelm repeats each render with the helm binary, which must fail
// exactly when a finding says that it does, and otherwise write the same objects.
// The server must then refuse those of testdata/want/helm that have an error.
func TestOracleHelm(t *testing.T) {
	for _, f := range slices.Concat(fixture.Load(t, "helm"), fixture.Load(t, "values")) {
		t.Run(f.Name, func(t *testing.T) {
			root, findings := f.Dir(t), run(t, f.Files, engine.Options{})
			for _, job := range planCharts(f.Files).Jobs {
				unit := job.Unit(t.Context()).Copy()
				unit.Deployment = &job.Deployment
				t.Run(unit.Name, func(t *testing.T) {
					if foundIn(findings, unit, "missing-input", "not-checked") {
						t.Skip("helm would need what is not in the fixture")
					}
					if own, loads := model.StageOf[*helm.Render](unit); loads && own.Chart.Library {
						t.Skip("a library is only checked, and nobody installs it")
					}
					render := helmTemplate(t, "helm", root, job, unit)
					output, err := render()
					if err != nil && foundIn(findings, unit, "schema-blocks-subchart") {
						return // Helm fails on this one only while the subchart is switched on
					}
					if refused := foundIn(findings, unit, helmRefusals...); refused != (err != nil) {
						t.Fatalf("a finding says that Helm fails: %t, but helm says: %v", refused, err)
					} else if refused {
						return
					}
					again, _ := render()
					compareObjects(t, rendered(t, unit, nil), objectsIn(output), objectsIn(again))
					if path.Dir(f.Name) == "helm" {
						askServer(t, output, foundIn(findings, unit, serverRefusals...))
					}
				})
			}
		})
	}
}

// TestOracleHelm3 renders each chart again as a release of Helm 3, and compares it
// with the helm3 binary.
func TestOracleHelm3(t *testing.T) {
	for _, f := range slices.Concat(fixture.Load(t, "helm"), fixture.Load(t, "values")) {
		t.Run(f.Name, func(t *testing.T) {
			root, findings, plan := f.Dir(t), run(t, f.Files, engine.Options{}), planCharts(f.Files)
			for _, job := range plan.Jobs {
				unit := job.Unit(t.Context())
				t.Run(unit.Name, func(t *testing.T) {
					own, loads := model.StageOf[*helm.Render](unit)
					if !loads || own.Incomplete || own.Chart.Library || foundIn(findings, unit, "missing-input", "not-checked", "invalid-schema", "chart-kube-version") {
						t.Skip("the chart is refused, or left out, before the versions differ")
					}
					release := own.Release
					release.Helm = model.Helm3
					ours := helm.New(plan.Env).Render(t.Context(), release)
					render := helmTemplate(t, "helm3", root, job, unit)
					output, err := render()
					if refused := isRefused(ours); refused != (err != nil) {
						t.Fatalf("the render fails: %t, but helm says: %v", refused, err)
					} else if !refused {
						again, _ := render()
						compareObjects(t, ours.Objects, objectsIn(output), objectsIn(again))
					}
				})
			}
		})
	}
}

func isRefused(unit *model.Unit) bool {
	render, _ := model.StageOf[*helm.Render](unit)
	return slices.ContainsFunc(unit.Problems, func(f model.Finding) bool { return slices.Contains(helmRefusals, f.Rule.ID) }) ||
		slices.ContainsFunc(usage.Charts(render.Chart), func(chart *helm.Chart) bool {
			schema := chart.CompiledSchema()
			return chart.Enabled && schema != nil && schema.Schema != nil && len(schema.Validate(source.Get[any](render.Values, chart.Path...))) > 0
		})
}

func foundIn(findings []model.Finding, unit *model.Unit, rules ...string) bool {
	return slices.ContainsFunc(findings, func(finding model.Finding) bool {
		units := strings.TrimPrefix(finding.Notes[len(finding.Notes)-1].Message, "found in ")
		return slices.Contains(rules, finding.Rule.ID) && slices.Contains(strings.Split(units, ", "), unit.Name)
	})
}

// helmTemplate returns a function that renders a unit with a helm binary.
func helmTemplate(t *testing.T, binary, root string, job *job.Job, unit *model.Unit) func() (string, error) {
	t.Helper()
	home := t.TempDir()
	runHelm := func(args ...string) (string, error) {
		var complaints bytes.Buffer
		command := exec.Command(binary, args...)
		command.Dir, command.Env, command.Stderr = filepath.Join(root, path.Dir(job.Home)), []string{"HOME=" + home}, &complaints
		output, err := command.Output()
		if err != nil {
			return "", fmt.Errorf("%w: %s", err, &complaints)
		}
		return string(output), nil
	}
	if render, loads := model.StageOf[*helm.Render](unit); loads && strings.Contains(render.Chart.Metadata.Text, "file://") {
		if _, err := runHelm("dependency", "update", "--skip-refresh"); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{"template", "rel", ".", "--include-crds", "--kube-version", fmt.Sprintf("1.%d.0", oracleRelease.Minor)}
	for _, kind := range oracleRelease.Kinds() {
		if kind.OnByDefault() {
			args = append(args, "--api-versions", kind.APIVersion+"/"+kind.Name)
		}
	}
	if _, values, isOverridden := strings.Cut(unit.Name, " with "); isOverridden {
		args = append(args, "--values", values)
	}
	return func() (string, error) { return runHelm(args...) }
}

func objectsIn(output string) []*model.Object {
	var objects []*model.Object
	for _, document := range source.ParseYAML(source.NewFile("", []byte(output))) {
		objects = append(objects, model.Objects(document.Fields(), document)...)
	}
	return objects
}

// compareObjects compares only the name of an object that differs between two
// runs of helm itself.
func compareObjects(t *testing.T, ours, theirs, again []*model.Object) {
	t.Helper()
	asJSON := func(object *model.Object) string {
		text, _ := json.Marshal(object.Data) // decoded data always has a JSON form
		return string(text)
	}
	varies := map[string]bool{}
	for i, object := range theirs {
		varies[object.String()] = asJSON(object) != asJSON(again[i])
	}
	texts := func(objects []*model.Object) (lines []string) {
		for _, object := range objects {
			if varies[object.String()] {
				lines = append(lines, object.String())
			} else {
				lines = append(lines, asJSON(object))
			}
		}
		return slices.Sorted(slices.Values(lines))
	}
	expectSame(t, "objects", texts(ours), texts(theirs))
}

// askServer sends objects as JSON, as Helm does, so a repeated key is no fault.
func askServer(t *testing.T, output string, wantsRefusal bool) {
	t.Helper()
	fixture.NeedOracle(t)
	var stream string
	for _, object := range objectsIn(output) {
		text, _ := json.Marshal(object.Data) // decoded data always has a JSON form
		if object.Kind() == model.CRDKind {
			install(t, string(text))
		} else {
			stream += string(text) + "\n"
		}
	}
	if stream == "" && !wantsRefusal {
		return
	}
	if said, err := fixture.Kubectl(stream, "create", "--dry-run=server", "--validate=strict"); wantsRefusal != (err != nil) {
		t.Errorf("a finding says that the server refuses an object: %t, but kubectl says: %s", wantsRefusal, said)
	}
}

package helm

import (
	"io/fs"
	"maps"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

func planOf(files fs.FS) *job.Plan {
	plan := &job.Plan{Roles: map[string]job.Role{}, Env: job.Env{Repo: snapshot.New(files), Remote: remote.Empty{}, API: api.Newest(), BuildTime: time.Hour}}
	plan.Repo.Discover(nil)
	New(plan.Env).Plan(plan)
	return plan
}

// plainOutput gives Helm's engine the templates as their author wrote them.
func plainOutput(t *testing.T, r *Render) (map[string]string, error) {
	texts := map[string]string{}
	for chart := range r.Chart.enabled() {
		for _, template := range chart.Templates {
			texts[chart.FullPath()+"/"+template.Name] = template.File.Text
		}
	}
	top := maps.Clone(r.input.Top)
	top["Values"], top["Release"] = common.Values(templates.Copy(r.Values)), templates.Copy(top["Release"])
	chart := r.Chart.runnable(r.parsed, func(name string, _ *templates.Program, _ source.Path) []byte { return []byte(texts[name]) })
	return engine.Engine{}.RenderWithContext(t.Context(), chart, top)
}

func TestRewrittenTemplatesWriteWhatHelmsEngineDoes(t *testing.T) {
	compared := 0
	for _, f := range slices.Concat(fixture.Load(t, "helm"), fixture.Load(t, "values")) {
		if f.Name == "helm/copies" {
			continue // it is made to be slow with Sprig's deepCopy, and is left to the oracle
		}
		for _, planned := range planOf(f.Files).Jobs {
			unit := planned.Unit(t.Context())
			r, isRender := model.StageOf[*Render](unit)
			if !isRender || r.result == nil {
				continue
			}
			want, err := plainOutput(t, r)
			if failed := len(r.result.Failures) > 0; failed != (err != nil) {
				t.Errorf("%s, %s: a template fails: %t, but the engine says: %v", f.Name, unit.Name, failed, err)
			}
			again, _ := plainOutput(t, r)
			for name, text := range want {
				if text != again[name] {
					continue // it draws on chance, which we pin
				}
				if compared++; r.result.Output[name] != text {
					t.Errorf("%s, %s: %s writes\n%s\nwant\n%s", f.Name, unit.Name, name, r.result.Output[name], text)
				} else if text != "" && r.result.Frame(name) == nil {
					t.Errorf("%s, %s: %s writes something else when it is traced", f.Name, unit.Name, name)
				}
			}
		}
	}
	if compared == 0 {
		t.Error("no template was compared")
	}
}

func chartOf(values, template string) fstest.MapFS {
	return fstest.MapFS{
		"web/Chart.yaml":          {Data: []byte("apiVersion: v2\nname: web\nversion: 1.0.0\n")},
		"web/values.yaml":         {Data: []byte(values)},
		"web/templates/main.yaml": {Data: []byte(template)},
	}
}

func renderBy(t *testing.T, files fstest.MapFS, helm model.HelmMajor) *model.Unit {
	builder := New(planOf(files).Env)
	at := source.Location{Span: builder.env.Repo.Head("web/Chart.yaml")}
	return builder.Render(t.Context(), Release{Package: builder.Local(builder.env.Repo, "web"), At: at, Helm: helm})
}

func TestEitherHelmFailsOnlyWhereBothDo(t *testing.T) {
	for template, refusers := range map[string][]model.HelmMajor{
		`{{ if not (hasKey .Values "zone") }}{{ fail "no zone" }}{{ end }}`:               {model.Helm4},
		`{{ if hasPrefix "v3" .Capabilities.HelmVersion.Version }}{{ fail "" }}{{ end }}`: {model.Helm3},
		`{{ $_ := mustToYaml 1 }}`:       {model.Helm3},
		`{{ required "" .Values.zone }}`: {model.Helm3, model.Helm4, model.EitherHelm},
	} {
		for _, helm := range []model.HelmMajor{model.Helm3, model.Helm4, model.EitherHelm} {
			problems := renderBy(t, chartOf("zone: null", template), helm).Problems
			if refused := len(problems) > 0; refused != slices.Contains(refusers, helm) {
				t.Errorf("%s under Helm %d: %v", template, helm, problems)
			}
		}
	}
}

func TestAFieldThatTheHelmsWriteDifferentlyIsNotKnown(t *testing.T) {
	const template = "kind: Widget\nspec:\n  same: {{ .Values.size }}\n  other: {{ hasKey .Values \"zone\" }}\n"
	for helm, want := range map[model.HelmMajor]bool{model.Helm4: false, model.EitherHelm: true} {
		origin := renderBy(t, chartOf("zone: null\nsize: 1", template), helm).Objects[0].Origin
		isUnknown := func(key string) bool {
			return origin.Locate(source.Path{"spec", key}, source.Value).Trust == source.Unknown
		}
		if isUnknown("same") || isUnknown("other") != want {
			t.Errorf("under Helm %d, same is unknown: %t, and other: %t", helm, isUnknown("same"), isUnknown("other"))
		}
	}
}

func TestUnrenderedTellsWhatSwitchesReach(t *testing.T) {
	const object = "kind: ConfigMap\n{{ end }}"
	files := chartOf("extra: {enabled: false}\nhost: ''", "kind: Service")
	files["web/templates/switched.yaml"] = &fstest.MapFile{Data: []byte("{{ if .Values.extra.enabled }}" + object)}
	files["web/templates/wanting.yaml"] = &fstest.MapFile{Data: []byte("{{ if .Values.host }}" + object)}
	r, _ := model.StageOf[*Render](planOf(files).Jobs[0].Unit(t.Context()))
	got := map[string]bool{}
	for _, template := range r.Unrendered(t.Context()) {
		got[template.File.Path] = template.IsTried
	}
	if want := map[string]bool{"web/templates/switched.yaml": true, "web/templates/wanting.yaml": false}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

package prove_test

import (
	"context"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/txtar"

	"github.com/kval-lint/kval-lint/analyzers"
	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/fix"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/prove"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func filesOf(archive string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		files[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	return files
}

func check(t *testing.T, options engine.Options) (*engine.Engine, []model.Finding) {
	options.Analyzers, options.BuildTime = append(analyzers.All(), options.Analyzers...), time.Hour
	e := must(engine.New(t.Context(), options))(t)
	return e, must(e.Check(t.Context(), options.Targets))(t).Findings
}

// repaired returns the files after one round of proved repairs.
func repaired(t *testing.T, options engine.Options) (fs.FS, []prove.Withheld) {
	e, findings := check(t, options)
	withheld := must(prove.All(t.Context(), e, options.FS, findings))(t)
	fixer := fix.New(options.FS)
	fixer.Apply(findings)
	return fixer.FS(), withheld
}

// rewriting returns an outside analyzer that replaces "mode: old" in each ConfigMap.
func rewriting(replacement string) *analysis.Analyzer {
	return &analysis.Analyzer{Name: "rewriting", Doc: "rewrites", Requires: []*analysis.Analyzer{objects.Analyzer}, Run: func(pass *analysis.Pass) (any, error) {
		for _, object := range objects.Of(pass) {
			if value, _ := object.Field("data", "mode"); value == "old" {
				at := object.ValueRange("data", "mode")
				pass.Report(analysis.Diagnostic{Pos: at.Pos(), End: at.End(), Message: "outdated", SuggestedFixes: []analysis.SuggestedFix{
					{TextEdits: []analysis.TextEdit{{Pos: at.Pos(), End: at.End(), NewText: []byte(replacement)}}},
				}})
			}
		}
		return nil, nil
	}}
}

const (
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	service   = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {ports: [{port: 80}]}\n"
	pod       = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n"
	// chart copies its config to a ConfigMap.
	chart = "-- c/Chart.yaml --\n{apiVersion: v2, name: c, version: 1.0.0}\n-- c/templates/map.yaml --\n" + configMap +
		"data:\n  {{- toYaml .Values.config | nindent 2 }}\n"
	values   = chart + "-- c/values.yaml --\n"
	template = "-- c/templates/more.yaml --\n"
)

func TestRepairs(t *testing.T) {
	// In an archive, «old|new» is text that must be repaired. All other text must stay.
	for name, test := range map[string]struct {
		archive, withheld string
		outside           *analysis.Analyzer
	}{
		"a switch among safe values": {
			archive:  values + "config:\n  a: «1|\"1\"»\n  debug: false\n  z: «2|\"2\"»\n" + template + "{{- if .Values.config.debug }}\n" + service + "{{- end }}\n",
			withheld: `would add Service "a"`,
		},
		"a switch in another unit": {
			archive: values + "config: {debug: false}\nprod: false\n-- c/values-prod.yaml --\nprod: true\n" +
				template + "{{- if and .Values.prod .Values.config.debug }}\n" + service + "{{- end }}\n",
			withheld: `would add Service "a" to c with values-prod.yaml`,
		},
		"a value that an unchecked kind shares": {
			archive:  values + "config: {port: 80}\n" + template + "apiVersion: example.com/v1\nkind: Proxy\nmetadata: {name: a}\nspec: {{ toJson .Values.config }}\n",
			withheld: `would also change spec.port of Proxy "a"`,
		},
		"a checksum follows": {
			archive: values + "config: {port: «80|\"80\"»}\n" + template + strings.Replace(service, "name: a", "name: a, annotations: {sum: {{ toYaml .Values.config | sha256sum | quote }}}", 1),
		},
		"a version gets its zero back": {
			archive: values + "config: {tag: «1.10|\"1.10\"»}\n" + template + pod + "  containers: [{name: a, image: 'web:{{ .Values.config.tag }}'}]\n",
		},
		"quotes that the template drops": {
			archive: values + "config: {}\nport: 80\n" + template + pod + "  containers:\n  - name: a\n    image: a\n    env:\n    - name: A\n      value: {{ .Values.port }}\n",
		},
		"a setting takes effect": {
			archive: values + "config: {}\nservice: false\n-- c/values-prod.yaml --\n«servce|service»: true\n" + template + "{{- if .Values.service }}\n" + service + "{{- end }}\n",
		},
		"a setting would break a release": {
			archive:  values + "config: {}\n-- c/values-prod.yaml --\nconfgi: {a: [1]}\n",
			withheld: "would bring a new finding, field-type at c/values-prod.yaml:1",
		},
		"a setting does not cover for a switch": {
			archive: values + "config: {debug: false}\nextra: a\n-- c/values-prod.yaml --\n«extar|extra»: b\n" +
				template + "{{- if .Values.config.debug }}\n" + service + "# {{ .Values.extra }}\n{{- end }}\n",
			withheld: `would add Service "a"`,
		},
		"a fault that was hidden": {
			archive: "-- a.yaml --\n" + pod + "  «contaners|containers»:\n  - name: a\n    image: a\n    ports: [{containerPort: -1}]\n",
		},
		"a fault in an object of no known kind": {
			archive: "-- a.yaml --\napiVersion: v1\nkind: «ConfigMpa|ConfigMap»\nmetadata: {name: A}\n",
		},
		"a warning that the refusal hid": {
			archive: "-- a.yaml --\n" + pod + "  «hostnetwork|hostNetwork»: true\n  nodeSelector: {beta.kubernetes.io/os: linux}\n  containers: [{name: a, image: a}]\n",
		},
		"one value that is wrong in two fields": {
			archive: values + "config: {}\npull: «always|Always»\n" + template + pod +
				"  containers:\n  - name: a\n    image: a\n    imagePullPolicy: {{ .Values.pull }}\n" +
				"  initContainers:\n  - name: b\n    image: a\n    imagePullPolicy: {{ .Values.pull }}\n",
		},
		"a fault that the field causes": {
			archive:  "-- a.yaml --\n" + pod + "  hostnetwork: true\n  containers:\n  - {name: a, image: a, ports: [{containerPort: 80, hostPort: 81}]}\n",
			withheld: "would bring a new finding, invalid-value",
		},
		"two slips for one key": {
			archive:  "-- a.yaml --\n" + configMap + "«immutible|immutable»: true\nimmutabel: false\n",
			withheld: "would also change immutab",
		},
		"two slips for one setting": {
			archive:  values + "config: {}\n-- c/values-prod.yaml --\n«confgi|config»: {a: b}\nconfg: {c: d}\n",
			withheld: "duplicate-key",
		},
		"a value in a program's own settings": {
			archive:  values + "config: {port: 80}\n" + template + strings.Replace(configMap, "name: a", "name: b", 1) + "data:\n  app.yaml: |\n    {{- toYaml .Values.config | nindent 4 }}\n",
			withheld: `would also change data["app.yaml"]`,
		},
		"a patch would lose its target": {
			archive: "-- a.yaml --\napiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: a}\nspec: {selector: {matchLabels: {a: b}}}\n" +
				"-- kustomization.yaml --\nresources: [a.yaml]\npatches:\n- target: {version: v1beta1}\n  patch: '- {op: add, path: /spec/minAvailable, value: 1}'\n",
			withheld: "would also change spec.minAvailable",
		},
		"a generated name follows": {
			archive: "-- kustomization.yaml --\nconfigMapGenerator: [{name: a, literals: [a=b]}]\npatches: [{path: p.yaml}]\n-- p.yaml --\n" + configMap + "data: {port: «80|\"80\"»}\n",
		},
		"an outside fix": {
			archive: values + "config: {mode: «old|new»}\n", outside: rewriting("new"),
		},
		"an outside fix adds a field": {
			archive: "-- a.yaml --\n" + configMap + "data:\n  mode: «old|new\n  since: today»\n", outside: rewriting("new\n  since: today"),
		},
		"an outside fix breaks the syntax": {
			archive: "-- a.yaml --\n" + configMap + "data:\n  mode: old\n", outside: rewriting("["), withheld: "would take ConfigMap",
		},
		"an outside fix changes an alias": {
			archive: "-- a.yaml --\n" + configMap + "data:\n  mode: &m old\n  other: *m\n", outside: rewriting("new"), withheld: "would also change data.other",
		},
		"an outside fix does not help": {
			archive: "-- a.yaml --\n" + configMap + "data:\n  mode: old\n", outside: rewriting("'old'"), withheld: "would not remove the finding",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options := engine.Options{FS: filesOf(marked.ReplaceAllString(test.archive, "$1"))}
			if test.outside != nil {
				options.Analyzers = []*analysis.Analyzer{test.outside}
			}
			got, withheld := repaired(t, options)
			wantFiles(t, got, filesOf(marked.ReplaceAllString(test.archive, "$2")))
			if test.withheld == "" && len(withheld) > 0 || test.withheld != "" && (len(withheld) != 1 || !strings.Contains(withheld[0].Note, test.withheld)) {
				t.Errorf("withheld %v, want %q", withheld, test.withheld)
			}
		})
	}
}

func wantFiles(t *testing.T, got fs.FS, want fstest.MapFS) {
	t.Helper()
	for name, file := range want {
		if text := must(fs.ReadFile(got, name))(t); string(text) != string(file.Data) {
			t.Errorf("%s holds\n%s\nwant\n%s", name, text, file.Data)
		}
	}
}

func TestUnitsOutsideTheTargetsCount(t *testing.T) {
	files := filesOf("-- base/a.yaml --\n" + configMap + "immutible: true\n-- base/kustomization.yaml --\nresources: [a.yaml]\n" +
		"-- one/kustomization.yaml --\nresources: [../base]\n" +
		"-- two/kustomization.yaml --\nresources: [../base]\npatches:\n- target: {name: a}\n  patch: '- {op: remove, path: /immutible}'\n")
	got, withheld := repaired(t, engine.Options{FS: files, Targets: []model.Target{{Path: "one"}}})
	if wantFiles(t, got, files); len(withheld) != 1 {
		t.Errorf("withheld %v, want the edit that breaks the other overlay", withheld)
	}
}

func TestOneLeavesTheEngineAsItWas(t *testing.T) {
	files := filesOf(values + "config: {a: 1, debug: false}\n" + template + "{{- if .Values.config.debug }}\n" + service + "{{- end }}\n-- other/a.yaml --\n" + service)
	e, findings := check(t, engine.Options{FS: files})
	other := e.Plan().Repo.Loaded("other/a.yaml")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := prove.One(cancelled, e, files, findings[0]); err == nil {
		t.Error("a cancelled proof gave a verdict")
	}
	var kept []bool
	for _, finding := range findings {
		kept = append(kept, len(must(prove.One(t.Context(), e, files, finding))(t).Edits) > 0)
	}
	if !reflect.DeepEqual(kept, []bool{true, false}) {
		t.Errorf("kept %v of %v", kept, findings)
	}
	if again := must(e.Check(t.Context(), nil))(t).Findings; fmt.Sprint(again) != fmt.Sprint(findings) {
		t.Errorf("the engine now finds %v, want %v", again, findings)
	}
	if other == nil || e.Plan().Repo.Loaded("other/a.yaml") != other {
		t.Error("a file that no edit reaches was read again")
	}
}

func TestManyRepairsTakeFewBuilds(t *testing.T) {
	const safe = 64
	archive := "-- other/a.yaml --\n" + service + template + "{{- if .Values.config.debug }}\n" + service + "{{- end }}\n" + values + "config:\n  debug: false\n"
	for i := range safe {
		archive += fmt.Sprintf("  key%d: %d\n", i, i+1)
	}
	var judged atomic.Int64
	counting := &analysis.Analyzer{Name: "counting", Doc: "counts", Run: func(*analysis.Pass) (any, error) {
		judged.Add(1)
		return nil, nil
	}}
	_, withheld := repaired(t, engine.Options{FS: filesOf(archive), Analyzers: []*analysis.Analyzer{counting}})
	// Two units at first, then the chart alone: once for all, and twice for each halving.
	if most := int64(2 + 1 + 2*7); len(withheld) != 1 || judged.Load() > most {
		t.Errorf("withheld %v after judging %d units, want one after at most %d", withheld, judged.Load(), most)
	}
}

package analyzers_test

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

func chartYAML(name string) string { return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" }

func chartArchive(t *testing.T, texts map[string]string) string {
	t.Helper()
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	writer := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if err := writer.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(texts[name]))}); err != nil {
			t.Fatal(err)
		}
		if _, err := writer.Write([]byte(texts[name])); err != nil {
			t.Fatal(err)
		}
	}
	if writer.Close() != nil || compressor.Close() != nil {
		t.Fatal("cannot finish the archive")
	}
	return packed.String()
}

func wantAt(file string, line int, rule, pattern string) fixture.Want {
	return fixture.Want{File: file, Line: line, Rule: rule, Message: regexp.MustCompile(pattern)}
}

const portTemplate = "apiVersion: v1\nkind: Service\nmetadata: {name: db}\nspec:\n  ports:\n    - port: {{ .Values.port }}\n      targetPort: db\n"

func TestChartArchives(t *testing.T) {
	const archive = "web/charts/db-1.0.0.tgz"
	nested := chartArchive(t, map[string]string{"db/Chart.yaml": chartYAML("db")})
	for range 25 {
		nested = chartArchive(t, map[string]string{"db/Chart.yaml": chartYAML("db"), "db/charts/db.tgz": nested})
	}
	// Each of these is within the limit, and together they are not.
	filler := chartArchive(t, map[string]string{"part/Chart.yaml": chartYAML("part"), "part/zeros": strings.Repeat("0", 4<<20)})
	fillers := map[string]string{"db/Chart.yaml": chartYAML("db")}
	for i := range limits.ArchiveBytes/(4<<20) + 1 {
		fillers["db/charts/"+strings.Repeat("x", i+1)+".tgz"] = filler
	}

	for name, test := range map[string]struct {
		archive, values string
		want            fixture.Want
	}{
		"a value that breaks it": {
			chartArchive(t, map[string]string{"db/Chart.yaml": chartYAML("db"), "db/templates/service.yaml": portTemplate}),
			"db:\n  port: 70000\n", wantAt("web/values.yaml", 2, "invalid-value", "65535"),
		},
		"a broken template": {
			chartArchive(t, map[string]string{"db/Chart.yaml": chartYAML("db"), "db/templates/service.yaml": "\n{{ end }}"}),
			"", wantAt(archive, 1, "template-error", "templates/service.yaml, line 2"),
		},
		"a path that leaves it": {
			chartArchive(t, map[string]string{"db/Chart.yaml": chartYAML("db"), "db/../../escaped": ""}),
			"", wantAt(archive, 1, "invalid-chart", "parent directory"),
		},
		"a bomb": {
			chartArchive(t, map[string]string{"db/Chart.yaml": chartYAML("db"), "db/zeros": strings.Repeat("0", limits.ArchiveBytes)}),
			"", wantAt(archive, 1, model.RuleLimit.ID, "100 MiB"),
		},
		"a bomb in parts":   {chartArchive(t, fillers), "", wantAt(archive, 1, model.RuleLimit.ID, "100 MiB")},
		"archives too deep": {nested, "", wantAt(archive, 1, model.RuleLimit.ID, "20 levels")},
	} {
		t.Run(name, func(t *testing.T) {
			files := fixture.FilesOf(map[string]string{
				"web/Chart.yaml": chartYAML("web"), "web/values.yaml": test.values, archive: test.archive,
				"other/Chart.yaml": chartYAML("other"), "other/values.yaml": "port: -1\n", "other/templates/service.yaml": portTemplate,
			})
			checkWants(t, []fixture.Want{test.want, wantAt("other/values.yaml", 1, "invalid-value", "65535")}, run(t, files, engine.Options{}))
		})
	}
}

func TestValueSetsAreMergedInOrder(t *testing.T) {
	files := fixture.FilesOf(map[string]string{
		"db/Chart.yaml": chartYAML("db"), "db/values.yaml": "port: 1\n", "db/templates/service.yaml": portTemplate,
		"env/common.yaml": "port: -1\n", "env/prod.yaml": "prot: 2\nport: -2\n",
	})
	sets := []model.ValueSet{{Chart: "db", Files: []string{"env/common.yaml", "env/prod.yaml"}}}
	checkWants(t, []fixture.Want{wantAt("env/prod.yaml", 1, "unused-value", "port"), wantAt("env/prod.yaml", 2, "invalid-value", "65535")},
		run(t, files, engine.Options{ValueSets: sets}))
}

func TestChartsAsPeopleSaveThem(t *testing.T) {
	eachFixture(t, "helm", func(t *testing.T, f *fixture.Fixture) {
		for name, save := range map[string]func(string) string{
			"CRLF": func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"BOM":  func(text string) string { return "\ufeff" + text },
		} {
			t.Run(name, func(t *testing.T) { checkWants(t, f.Wants, run(t, resaved(f.Files, save), engine.Options{})) })
		}
	})
}

func TestSecretsInChartsAreNotRepeated(t *testing.T) {
	fixtures := fixture.Load(t, "helm")
	f := fixtures[slices.IndexFunc(fixtures, func(f *fixture.Fixture) bool { return path.Base(f.Name) == "secrets" })]
	findings := run(t, f.Files, engine.Options{})
	checkWants(t, f.Wants, findings)
	for i, text := range describe(findings) {
		if strings.Contains(text, "hunter2") {
			t.Errorf("a finding repeats a secret: %s", text)
		}
		at := findings[i].Span
		if line := at.From().Line; strings.Contains(at.File.Line(line), "hunter2") && !findings[i].HidesLine() {
			t.Errorf("%s would be shown in an excerpt", at)
		}
	}
}

// FuzzTemplateTracing renders a template with values, and traces every field of
// what comes out. Each place must lie in one of the chart's files.
func FuzzTemplateTracing(f *testing.F) {
	for _, chart := range fixture.Load(f, "helm") {
		for _, name := range slices.Sorted(maps.Keys(chart.Files)) {
			dir, _, isTemplate := strings.Cut(name, "/templates/")
			text := func(name string) string { return string(cmp.Or(chart.Files[dir+name], &fstest.MapFile{}).Data) }
			if isTemplate {
				f.Add(text("/templates/_helpers.tpl")+string(chart.Files[name].Data), text("/values.yaml"))
			}
		}
	}
	f.Fuzz(func(t *testing.T, template, values string) {
		plan := planCharts(fixture.FilesOf(map[string]string{"c/Chart.yaml": chartYAML("c"), "c/values.yaml": values, "c/templates/t.yaml": template}))
		unit := plan.Jobs[0].Build(t.Context())
		check := func(span source.Span) {
			if span.IsZero() || span.File.External {
				return
			}
			if !strings.HasPrefix(span.File.Path, "c/") || span.File.Overrun() {
				t.Fatalf("%d to %d is not inside a file of the chart: %q", span.Start, span.End, span.File.Path)
			}
		}
		for _, problem := range unit.Problems {
			check(problem.Span)
		}
		for _, object := range unit.Objects {
			for _, field := range pathsIn(object.Data, nil) {
				for _, part := range []source.Part{source.Key, source.Value} {
					location := object.Origin.Locate(field, part)
					if location.Span.IsZero() {
						t.Fatalf("%s has no place", field)
					}
					check(location.Span)
					for _, related := range location.Via {
						check(related.Span)
					}
				}
			}
		}
	})
}

func planCharts(files fstest.MapFS) *job.Plan {
	plan := &job.Plan{Roles: map[string]job.Role{}, Env: job.Env{
		Repo: snapshot.New(files), Remote: remote.Empty{}, API: oracleRelease, BuildTime: limits.BuildTime,
	}}
	plan.Repo.Discover(nil)
	helm.New(plan.Env).Plan(plan)
	return plan
}

func pathsIn(data any, at source.Path) []source.Path {
	paths := []source.Path{at}
	for key, value := range source.Get[map[string]any](data) {
		paths = append(paths, pathsIn(value, at.Child(key))...)
	}
	for i, item := range source.Get[[]any](data) {
		paths = append(paths, pathsIn(item, at.Child(i))...)
	}
	return paths
}

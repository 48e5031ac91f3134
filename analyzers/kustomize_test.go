package analyzers_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

func TestKustomizationsSavedOnWindows(t *testing.T) {
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	eachFixture(t, "kustomize", func(t *testing.T, f *fixture.Fixture) {
		checkWants(t, f.Wants, run(t, resaved(f.Files, windows), engine.Options{}))
	})
}

func TestOneFindingNamesEveryOverlay(t *testing.T) {
	files := map[string]string{"base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": named(0) + "  replica: 2\n"}
	var names []string
	for n := range 20 {
		names = append(names, fmt.Sprintf("o%02d", n))
		files[names[n]+"/kustomization.yaml"] = fmt.Sprintf("namePrefix: o%d-\nresources: [../base]\n", n)
	}
	found := describe(run(t, fixture.FilesOf(files), engine.Options{}))
	if len(found) != 1 || !strings.HasSuffix(found[0], "found in "+strings.Join(names, ", ")) {
		t.Errorf("got %q", found)
	}
}

func TestLongListDoesNotHideTheBreakingPatch(t *testing.T) {
	pod := func(prefix, volume string) string {
		return "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  volumes: [" + volume + "]\n  containers:\n" +
			"  - name: a\n    image: a\n    volumeMounts: [{name: data, mountPath: /data}]\n    env:\n" +
			repeated(250, func(n int) string { return fmt.Sprintf("    - {name: %s%d, value: v}\n", prefix, n) })
	}
	patch := strings.Replace(pod("B", "{name: data, $patch: delete}"), "    volumeMounts: [{name: data, mountPath: /data}]\n", "", 1)
	findings := run(t, fixture.FilesOf(map[string]string{
		"kustomization.yaml": "resources: [pod.yaml]\npatches: [{path: patch.yaml}]\n",
		"pod.yaml":           pod("A", "{name: data, emptyDir: {}}"),
		"patch.yaml":         patch,
	}), engine.Options{})
	if len(findings) != 1 || findings[0].Span.File.Path != "patch.yaml" {
		t.Errorf("got %q", describe(findings))
	}
}

func TestKustomizeBombsMeetALimit(t *testing.T) {
	const settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: b}\n"
	aliases := "a0: &a0 [text]\n" + repeated(40, func(n int) string { return fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", n+1, n+1, n, n) })
	copies := repeated(60, func(n int) string { return fmt.Sprintf("- {op: copy, from: /data, path: /data/k%d}\n", n) })
	doubling := map[string]string{"kustomization.yaml": "resources: [./0]\n", "30/kustomization.yaml": "resources: []\n"}
	for n := range 30 {
		doubling[fmt.Sprintf("%d/kustomization.yaml", n)] = fmt.Sprintf("resources: [../%d, ../%[1]d]\n", n+1)
	}
	for name, files := range map[string]map[string]string{
		"bases that double":        doubling,
		"aliases in a resource":    {"kustomization.yaml": "resources: [a.yaml]\n", "a.yaml": settings + aliases},
		"aliases in a patch":       {"kustomization.yaml": "resources: [a.yaml]\npatches: [{path: p.yaml}]\n", "a.yaml": settings, "p.yaml": settings + aliases},
		"aliases in its own file":  {"kustomization.yaml": aliases},
		"a JSON patch that copies": {"kustomization.yaml": "resources: [a.yaml]\npatches: [{path: p.yaml, target: {name: a}}]\n", "a.yaml": settings, "p.yaml": copies},
		"JSON patches that each copy": {"a.yaml": settings, "kustomization.yaml": "resources: [a.yaml]\npatches:\n" + repeated(60, func(n int) string {
			return fmt.Sprintf("- {target: {name: a}, patch: '- {op: copy, from: /data, path: /data/k%d}'}\n", n)
		})},
		"replacements that copy": {"a.yaml": settings, "kustomization.yaml": "resources: [a.yaml]\nreplacements:\n" + repeated(60, func(n int) string {
			return fmt.Sprintf("- {source: {name: a, fieldPath: data}, targets: [{select: {name: a}, fieldPaths: [data.k%d], options: {create: true}}]}\n", n)
		})},
	} {
		t.Run(name, func(t *testing.T) {
			tree := fixture.FilesOf(files)
			tree["other.yaml"] = &fstest.MapFile{Data: []byte(named(0) + "  replica: 2\n")}
			findings := run(t, tree, engine.Options{})
			for _, rule := range []string{model.RuleLimit.ID, "unknown-field"} {
				if !slices.ContainsFunc(findings, func(f model.Finding) bool { return f.Rule.ID == rule }) {
					t.Errorf("no %s in %.300q", rule, describe(findings))
				}
			}
		})
	}
}

// Damage to any line of a fixture must give findings in its files, and no panic.
func TestDamagedKustomizations(t *testing.T) {
	values := []string{"", "[]", "{}", "[null]", "[[]]", "7", "true", "[a]", "{a: b}", `""`, "/", "[{}]", "a.[b"}
	eachFixture(t, "kustomize", func(t *testing.T, f *fixture.Fixture) {
		random, names := rand.New(rand.NewPCG(1, 0)), slices.Sorted(maps.Keys(f.Files))
		for range 25 {
			name := names[random.IntN(len(names))]
			lines := strings.Split(string(f.Files[name].Data), "\n")
			i := random.IntN(len(lines))
			if parts := strings.SplitAfter(lines[i], ": "); len(parts) > 1 {
				kept := strings.Join(parts[:1+random.IntN(len(parts)-1)], "")
				lines[i] = kept + values[random.IntN(len(values))] + strings.Repeat("}", strings.Count(kept, "{"))
			} else {
				lines[i] = ""
			}
			files := maps.Clone(f.Files)
			files[name] = &fstest.MapFile{Data: []byte(strings.Join(lines, "\n"))}
			for _, finding := range run(t, files, engine.Options{Targets: []model.Target{{Path: name}}}) {
				if finding.Rule == model.RuleCrash || finding.Span.File.Overrun() {
					t.Errorf("%s:%d as %q: %s", name, i+1, lines[i], finding.Message)
				}
			}
		}
	})
}

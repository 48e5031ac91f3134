package analyzers_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"golang.org/x/tools/go/analysis"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// TestExpansionEqualsPlainKustomize has kustomize's library read the fixtures from
// the disk itself. It is not parallel: a build may replace the process-wide schema.
func TestExpansionEqualsPlainKustomize(t *testing.T) {
	builtin := openapi.GetSchemaVersion() //nolint:forbidigo // nothing else runs
	compareBuilds(t, func(dir string) (output []byte, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("it crashes: %v", cause)
			}
			if openapi.GetSchemaVersion() != builtin { //nolint:forbidigo // nothing else runs
				openapi.ResetOpenAPI() //nolint:forbidigo // nothing else runs
				openapi.Schema()       //nolint:forbidigo // nothing else runs
			}
		}()
		built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
		if err != nil {
			return nil, err
		}
		return built.AsYaml()
	})
}

// compareBuilds checks that another way to build fails on the same roots of the
// fixtures, and prints the same objects for the others.
func compareBuilds(t *testing.T, build func(dir string) ([]byte, error)) {
	for _, f := range fixture.Load(t, "kustomize") {
		t.Run(f.Name, func(t *testing.T) {
			dir := f.Dir(t)
			for _, unit := range kustomizeRoots(t, dir) {
				compareBuild(t, dir, unit, build)
			}
		})
	}
}

func kustomizeRoots(t *testing.T, dir string) []*model.Unit {
	t.Helper()
	var units []*model.Unit
	collect := &analysis.Analyzer{Name: "collect", Doc: "keep the builds", Requires: []*analysis.Analyzer{objects.Analyzer},
		Run: func(pass *analysis.Pass) (any, error) {
			unit := scope.Of(pass).Unit
			// A Component that nothing uses is no root to kustomize.
			text, _ := os.ReadFile(filepath.Join(dir, unit.Name, "kustomization.yaml"))
			if _, isBuild := model.StageOf[*kustomize.Build](unit); isBuild && !bytes.Contains(text, []byte("kind: Component")) {
				units = append(units, unit)
			}
			return nil, nil
		}}
	options := engine.Options{FS: os.DirFS(dir), Analyzers: []*analysis.Analyzer{collect}, Kubernetes: oracleRelease, Workers: 1}
	if _, err := engine.Run(t.Context(), options); err != nil || len(units) == 0 {
		t.Fatalf("found %d roots: %v", len(units), err)
	}
	return units
}

func compareBuild(t *testing.T, dir string, unit *model.Unit, build func(dir string) ([]byte, error)) {
	t.Helper()
	if slices.ContainsFunc(unit.Problems, func(f model.Finding) bool { return f.Rule == model.RuleMissingInput }) {
		t.Fatalf("%s would make kustomize use the network; it belongs in testdata/want/offline", unit.Name)
	}
	output, err := build(filepath.Join(dir, unit.Name))
	if (err != nil) != (len(unit.Problems) > 0) {
		t.Errorf("%s: kustomize fails: %v\nbut the problems are %q", unit.Name, err, describe(unit.Problems))
	}
	if err != nil {
		return
	}
	printed := source.Parse(source.NewFile("output", output))
	objects := rendered(t, unit, nil)
	if len(printed) != len(objects) {
		t.Errorf("%s: built %d objects, but kustomize prints %d", unit.Name, len(objects), len(printed))
	}
	for _, doc := range printed {
		if !slices.ContainsFunc(objects, func(object *model.Object) bool { return reflect.DeepEqual(object.Data, doc.Fields()) }) {
			t.Errorf("%s: no built object equals kustomize's\n%.1000s", unit.Name, doc.Text())
		}
	}
}

//go:build oracle

package analyzers_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// TestOracleKustomize builds each root with the real kustomize, which must fail
// on the same roots and print the same objects for the others.
func TestOracleKustomize(t *testing.T) {
	for _, f := range fixture.Load(t, "kustomize") {
		t.Run(f.Name, func(t *testing.T) {
			dir := f.Dir(t)
			for _, unit := range kustomizeRoots(t, dir) {
				compareWithKustomize(t, dir, unit)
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

func compareWithKustomize(t *testing.T, dir string, unit *model.Unit) {
	t.Helper()
	if slices.ContainsFunc(unit.Problems, func(f model.Finding) bool { return f.Rule == model.RuleMissingInput }) {
		t.Fatalf("%s would make kustomize use the network; it belongs in testdata/want/offline", unit.Name)
	}
	var complaint strings.Builder
	command := exec.CommandContext(t.Context(), "kustomize", "build", filepath.Join(dir, unit.Name))
	command.Stderr = &complaint
	output, err := command.Output()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	if failed := err != nil; failed != (len(unit.Problems) > 0) {
		t.Errorf("%s: kustomize fails: %t %s\nbut the problems are %q", unit.Name, failed, &complaint, describe(unit.Problems))
	}
	if err != nil {
		return
	}
	printed := source.Parse(source.NewFile("output", output))
	if len(printed) != len(unit.Objects) {
		t.Errorf("%s: built %d objects, but kustomize prints %d", unit.Name, len(unit.Objects), len(printed))
	}
	for _, doc := range printed {
		if !slices.ContainsFunc(unit.Objects, func(object *model.Object) bool { return reflect.DeepEqual(object.Data, doc.Fields()) }) {
			t.Errorf("%s: no built object equals kustomize's\n%.1000s", unit.Name, doc.Text())
		}
	}
}

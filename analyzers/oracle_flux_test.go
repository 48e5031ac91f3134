//go:build oracle

package analyzers_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/deploy/flux"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// TestOracleFlux builds each Kustomization with the real flux, which must fail on
// the same ones and print the same objects for the others.
func TestOracleFlux(t *testing.T) {
	compared := 0
	for _, f := range fixture.Load(t, "flux") {
		// The command packs no source, and decrypts nothing.
		if slices.Contains([]string{"flux/source-ignore", "flux/sops", "flux/encrypted-patch"}, f.Name) {
			continue
		}
		t.Run(f.Name, func(t *testing.T) {
			// This is the controller whose code the command has.
			f.Files["installed.yaml"] = &fstest.MapFile{Data: []byte("image: ghcr.io/fluxcd/kustomize-controller:v1.8.0\n"), Mode: 0o644}
			dir := f.Dir(t)
			for _, unit := range deployedUnits(t, os.DirFS(dir)) {
				reconcile, isKustomization := model.StageOf[flux.Reconcile](unit)
				// Without a cluster, the command reads no ConfigMap or Secret. It drops beta fields.
				if isKustomization && unit.Owner.Version() == "v1" && !reconcile.Unsure && !reconcile.Owner.Get("spec", "postBuild", "substituteFrom").IsSet() {
					compareWithFlux(t, dir, unit)
					compared++
				}
			}
		})
	}
	if t.Logf("compared %d Kustomizations", compared); compared == 0 {
		t.Error("no Kustomization was compared")
	}
}

func compareWithFlux(t *testing.T, dir string, unit *model.Unit) {
	t.Helper()
	owner, err := json.Marshal(unit.Owner.Data)
	file := filepath.Join(t.TempDir(), "kustomization.json")
	if err := cmp.Or(err, os.WriteFile(file, owner, 0o666)); err != nil {
		t.Fatal(err)
	}
	var complaint strings.Builder
	command := exec.CommandContext(t.Context(), "flux", "build", "kustomization", unit.Owner.Name(), "--dry-run",
		"--namespace", cmp.Or(unit.Owner.Namespace(), "flux-system"), "--path", filepath.Join(dir, unit.Dir), "--kustomization-file", file)
	command.Stderr = &complaint
	output, err := command.Output()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	if fails := slices.ContainsFunc(unit.Problems, func(f model.Finding) bool { return f.Rule.Level == model.Error }); fails != (err != nil) {
		t.Errorf("%s: flux fails: %t %s\nbut the problems are %q", unit.Name, err != nil, &complaint, describe(unit.Problems))
	}
	if err != nil {
		return
	}
	printed := source.Parse(source.NewFile("output", output))
	if len(printed) != len(unit.Objects) {
		t.Errorf("%s: built %d objects, but flux prints %d", unit.Name, len(unit.Objects), len(printed))
	}
	for _, object := range unit.Objects {
		isSame := func(doc *source.Document) bool {
			return reflect.DeepEqual(withoutOwnerLabels(doc.Fields()), object.Data)
		}
		if !slices.ContainsFunc(printed, isSame) && !usesUndefined(unit, object) {
			t.Errorf("%s: flux prints nothing like %v, but\n%.2000s", unit.Name, object.Data, output)
		}
	}
}

// usesUndefined is true where a placeholder is kept for what flux makes empty.
func usesUndefined(unit *model.Unit, object *model.Object) bool {
	substitute, _ := model.StageOf[flux.Substitute](unit)
	return slices.ContainsFunc(substitute.Uses(), func(use flux.Use) bool {
		return !use.HasDefault && !slices.Contains(substitute.Defined, use.Name) && strings.Contains(deploy.FieldOf(object).Get(use.Path...).Text(), "${"+use.Name)
	})
}

func withoutOwnerLabels(data map[string]any) map[string]any {
	labels := source.Get[map[string]any](data, "metadata", "labels")
	maps.DeleteFunc(labels, func(key string, _ any) bool {
		return key == "kustomize.toolkit.fluxcd.io/name" || key == "kustomize.toolkit.fluxcd.io/namespace"
	})
	if len(labels) == 0 {
		delete(source.Get[map[string]any](data, "metadata"), "labels")
	}
	return data
}

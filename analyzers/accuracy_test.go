//go:build oracle

package analyzers_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

const plantedFaults = 2000

// TestAccuracy is `make accuracy`. It changes one field at random in copies of a
// valid object of every built-in kind, and compares each verdict with a real server's.
func TestAccuracy(t *testing.T) {
	fixture.NeedOracle(t)
	files, lines := plant(t, rand.New(rand.NewPCG(1, 0)))
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	// kubectl goes on after a refusal, and names the file of each.
	said, _ := exec.Command("kubectl", "create", "--dry-run=server", "--validate=strict", "--recursive", "--filename", dir).CombinedOutput()
	errorLines := map[string][]int{}
	for _, finding := range run(t, files, engine.Options{}) {
		if min(finding.Rule.Level, finding.Ceiling()) == model.Error {
			errorLines[finding.Span.File.Path] = append(errorLines[finding.Span.File.Path], finding.Span.From().Line)
		}
	}
	var rejected, caught, onLine, wrong int
	for name, line := range lines {
		isRejected, isReported := strings.Contains(string(said), name+`"`), len(errorLines[name]) > 0
		switch {
		case isRejected && isReported:
			if caught++; slices.Contains(errorLines[name], line) {
				onLine++
			}
		case isRejected:
			_, reason, _ := strings.Cut(string(said), name+`"`)
			reason, _, _ = strings.Cut(reason, "\n")
			t.Logf("missed%s", reason)
		case isReported:
			wrong++
			t.Errorf("a false error on line %d of\n%s", errorLines[name][0], files[name].Data)
		}
		if isRejected {
			rejected++
		}
	}
	t.Logf("caught %d of %d rejects, %d on the changed line; %d false errors in %d accepted", caught, rejected, onLine, wrong, len(lines)-rejected)
	if rejected == 0 || 100*caught < 98*rejected {
		t.Error("fewer than 98 in 100 rejects are caught")
	}
}

// plant returns the changed objects, each in a folder of its own, and the line of each change.
func plant(t *testing.T, random *rand.Rand) (fstest.MapFS, map[string]int) {
	t.Helper()
	var valid []*model.Object
	for _, f := range fixture.Glob(t, "../testdata/want/manifests/every-kind.txtar") {
		for _, name := range slices.Sorted(maps.Keys(f.Files)) {
			valid = append(valid, objectsIn(string(f.Files[name].Data))...)
		}
	}
	valid = slices.DeleteFunc(valid, func(o *model.Object) bool { return api.AnyKind(o.APIVersion(), o.Kind()) == nil })
	files, lines := fstest.MapFS{}, map[string]int{}
	for len(files) < plantedFaults {
		data := runtime.DeepCopyJSON(valid[random.IntN(len(valid))].Data)
		var fields []source.Path
		source.Walk(data, nil, func(field source.Path, _ any) {
			// kubectl itself reads the type, the name and the namespace.
			if field.Key() != "" && !slices.Contains([]string{"apiVersion", "kind", "metadata", "metadata.name", "metadata.namespace"}, field.String()) {
				fields = append(fields, slices.Clone(field))
			}
		})
		if len(fields) == 0 {
			continue
		}
		slices.SortFunc(fields, source.Path.Compare)
		field := fields[random.IntN(len(fields))]
		parent, key := source.Get[map[string]any](data, field.Parent()...), field.Key()
		if others := []any{"Not valid!", int64(-1), int64(70000), true, "", []any{"a"}}; random.IntN(3) > 0 {
			parent[key] = others[random.IntN(len(others))]
		} else {
			parent[key+"x"], field = parent[key], field.Parent().Child(key+"x")
			delete(parent, key)
		}
		text, err := yaml.Marshal(data)
		if err != nil {
			t.Fatal(err)
		}
		name := fmt.Sprintf("%04d/object.yaml", len(files))
		files[name] = &fstest.MapFile{Data: text, Mode: 0o644}
		lines[name] = source.Parse(source.NewFile(name, text))[0].Locate(field, source.Key).Span.From().Line
	}
	return files, lines
}

//go:build oracle

package analyzers_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func mustKubectl(t *testing.T, input string, args ...string) {
	t.Helper()
	if output, err := fixture.Kubectl(input, args...); err != nil {
		t.Fatalf("kubectl %v: %v: %s", args, err, output)
	}
}

func encode(t *testing.T, data any) string {
	t.Helper()
	text, err := json.Marshal(data)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// TestOracleAdmission installs what makes demands, and sends the rest. The server must
// refuse exactly the objects that have an error, and the pods of those with a warning.
func TestOracleAdmission(t *testing.T) {
	fixture.NeedOracle(t)
	demands := []string{"Namespace", "ConfigMap", "LimitRange", "ResourceQuota", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"}
	for _, f := range fixture.Load(t, "admission") {
		if strings.HasPrefix(f.Name, "admission/offline-") {
			continue
		}
		t.Run(f.Name, func(t *testing.T) {
			findings := run(t, f.Files, engine.Options{})
			has := func(doc *source.Document, level model.Level) bool {
				return slices.ContainsFunc(findings, func(found model.Finding) bool {
					return min(found.Rule.Level, found.Ceiling()) == level && found.Span.File.Path == doc.File.Path && doc.Start <= found.Span.Start && found.Span.Start < doc.End
				})
			}
			var sent []*source.Document
			for name, file := range f.Files {
				for _, doc := range source.Parse(source.NewFile(name, file.Data)) {
					if slices.Contains(demands, source.Get[string](doc.Data, "kind")) && !has(doc, model.Error) {
						installDemand(t, doc)
					} else {
						sent = append(sent, doc)
					}
				}
			}
			// The plugins learn of new objects through watches, so a difference counts only if it lasts.
			deadline := time.Now().Add(30 * time.Second)
			expect := func(doc *source.Document, data any, refused bool) {
				output, err := fixture.Kubectl(encode(t, data), "create", "--dry-run=server")
				for (err != nil) != refused && time.Now().Before(deadline) {
					output, err = fixture.Kubectl(encode(t, data), "create", "--dry-run=server")
				}
				if (err != nil) != refused {
					t.Errorf("%s: refused here: %t, but kubectl says: %s", doc.File.Span(doc.Start, doc.Start), refused, output)
				}
			}
			for _, doc := range sent {
				expect(doc, doc.Data, has(doc, model.Error))
				object := &model.Object{Data: source.Get[map[string]any](doc.Data)}
				if specs := object.PodSpecs(); len(specs) > 0 && object.Kind() != "Pod" {
					metadata := map[string]any{"name": "made", "namespace": object.Namespace()}
					pod := map[string]any{"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": source.Get[any](doc.Data, specs[0]...)}
					expect(doc, pod, has(doc, model.Warning))
				}
			}
		})
	}
}

func installDemand(t *testing.T, doc *source.Document) {
	t.Helper()
	mustKubectl(t, doc.Text(), "apply")
	switch source.Get[string](doc.Data, "kind") {
	case "Namespace": // no controller runs that would finish its deletion
		return
	case "ResourceQuota": // nor one that would fill in its status
		hard, used := source.Get[map[string]any](doc.Data, "spec", "hard"), map[string]any{}
		for name := range hard {
			used[name] = "0"
		}
		mustKubectl(t, doc.Text(), "patch", "--subresource=status", "--type=merge", "--patch", encode(t, map[string]any{"status": map[string]any{"hard": hard, "used": used}}))
	}
	t.Cleanup(func() { mustKubectl(t, doc.Text(), "delete") })
}

// TestOraclePodSecurityLevels takes Kubernetes' own sample pods for each level.
func TestOraclePodSecurityLevels(t *testing.T) {
	fixture.NeedOracle(t)
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "k8s.io/pod-security-admission").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, level := range []string{"baseline", "restricted"} {
		namespace := fmt.Sprintf("apiVersion: v1\nkind: Namespace\nmetadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: %[1]s}}\n", level)
		mustKubectl(t, namespace, "apply")
		paths, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(module)), "test", "testdata", level, "v"+oracleRelease.String(), "*", "*.yaml"))
		files, all := fstest.MapFS{"namespace.yaml": {Data: []byte(namespace)}}, ""
		for i, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			pod := source.Parse(source.NewFile(path, text))[0].Data
			metadata := source.Get[map[string]any](pod, "metadata")
			metadata["name"], metadata["namespace"] = fmt.Sprint("pod-", i), level
			files[fmt.Sprint("pod-", i, ".json")], all = &fstest.MapFile{Data: []byte(encode(t, pod))}, all+encode(t, pod)+"\n"
		}
		findings := run(t, files, engine.Options{})
		said, _ := fixture.Kubectl(all, "create", "--dry-run=server")
		for i, path := range paths {
			refused := strings.Contains(said, fmt.Sprintf(`"pod-%d" is forbidden: violates PodSecurity`, i))
			invalid := strings.Contains(said, fmt.Sprintf(`"pod-%d" is invalid`, i)) // validation comes first
			found := slices.ContainsFunc(findings, func(f model.Finding) bool {
				return f.Span.File.Path == fmt.Sprint("pod-", i, ".json") && f.Ceiling() == model.Error && (f.Rule.ID == "pod-security" || invalid)
			})
			if found != (refused || invalid) {
				t.Errorf("%s: refused here: %t, but by the server: %t", path, found, !found)
			}
		}
		refusals := strings.Count(said, "violates PodSecurity")
		if t.Logf("%s: the server refuses %d of %d pods", level, refusals, len(paths)); refusals == 0 || refusals == len(paths) {
			t.Errorf("the server must refuse some pods and take others: %s", said)
		}
	}
}

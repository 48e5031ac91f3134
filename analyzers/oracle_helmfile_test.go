//go:build oracle

package analyzers_test

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/deploy/deployers"
	"github.com/kval-lint/kval-lint/internal/fixture"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// TestOracleHelmfile runs helmfile for each cluster of the fixtures. It must fail
// exactly when a build has an error, and otherwise write the same objects.
func TestOracleHelmfile(t *testing.T) {
	for _, f := range fixture.Load(t, "helmfile") {
		t.Run(f.Name, func(t *testing.T) {
			charts, clusters := planCharts(f.Files), map[string][]*model.Unit{}
			settings := charts.Settings
			settings.Excluded = func(string) bool { return false }
			settings.Purpose = func(string) (model.Use, bool) { return 0, false }
			for _, job := range deploy.NewGraph(charts.Env, settings, deployers.All).Plan(t.Context()).Jobs {
				if job.Deployer == model.Helmfile {
					clusters[job.Cluster] = append(clusters[job.Cluster], job.Unit(t.Context()))
				}
			}
			if len(clusters) == 0 {
				t.Fatal("no helmfile was found")
			}
			root := f.Dir(t)
			for _, cluster := range slices.Sorted(maps.Keys(clusters)) {
				t.Run(cluster, func(t *testing.T) { compareWithHelmfile(t, root, cluster, clusters[cluster]) })
			}
		})
	}
}

func compareWithHelmfile(t *testing.T, root, cluster string, units []*model.Unit) {
	t.Helper()
	var ours []*model.Object
	refused := false
	for _, unit := range units {
		if len(unit.Gaps()) > 0 {
			t.Skip("helmfile would run, decrypt or fetch something")
		}
		ours = append(ours, unit.Objects...)
		refused = refused || !unit.IsWhole()
	}
	file, environment, isNamed := strings.Cut(cluster, " in ")
	if !isNamed {
		environment = "default"
	}
	var complaints bytes.Buffer
	command := exec.Command("helmfile", "--file", filepath.Join(root, file), "--environment", environment, "template", "--skip-deps")
	command.Dir, command.Env, command.Stderr = root, []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}, &complaints
	output, err := command.Output()
	if refused != (err != nil) {
		t.Fatalf("a finding says that Helmfile fails: %t, but helmfile says: %v: %s", refused, err, &complaints)
	} else if theirs := objectsIn(string(output)); !refused {
		compareObjects(t, ours, theirs, theirs)
	}
}

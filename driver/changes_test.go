package driver_test

import (
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

func TestABumpOfARemoteChartIsAnUpdate(t *testing.T) {
	first := remotetest.Chart{Name: "load-operator", Version: "1.0.0", Files: map[string]string{
		"templates/class.yaml": "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: load}\nvalue: 100\n",
	}}
	second := remotetest.Chart{Name: first.Name, Version: "1.1.0", Files: map[string]string{
		"templates/class.yaml": strings.Replace(first.Files["templates/class.yaml"], "100", "200", 1),
	}}
	app := application(remotetest.NewChartRepository(t, first, second).URL, "{}")
	c := newCheckout(t, nil)
	remotetest.Git(t, c.dir, "init", "--initial-branch=main")
	remotetest.Commit(t, c.dir, map[string]string{"app.yaml": strings.Replace(app, "1.x", first.Version, 1)})
	remotetest.WriteFiles(t, c.dir, map[string]string{"app.yaml": strings.Replace(app, "1.x", second.Version, 1)})

	c.want("changes --base HEAD", 0, `not compared: *: Argo CD Application "load"`)
	c.want("--fetch --base HEAD", 1, "app.yaml:11:", "cannot change value from 100 to 200")
	c.want("changes --base HEAD", 0, "value: 100 → 200  (app.yaml:11)")

	c.cache = t.TempDir()
	c.want("fetch", 0, "1 fetched")
	c.want("--base HEAD", 0, "[not-compared]", "1 update whose base cannot be built")
	c.want("changes --fetch --base HEAD", 0, "value: 100 → 200")
}

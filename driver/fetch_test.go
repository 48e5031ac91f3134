package driver_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

// loadOperator has the mistake that k6-operator's chart once had: its schema
// types tolerations as an object, so Helm rejects every valid list of them.
var loadOperator = remotetest.Chart{Name: "load-operator", Version: "1.0.0", Files: map[string]string{
	"values.yaml":        "tolerations: {}\n",
	"values.schema.json": `{"type": "object", "properties": {"tolerations": {"type": "object"}}}`,
	"templates/pod.yaml": `apiVersion: v1
kind: Pod
metadata:
  name: operator
spec:
  containers: [{name: operator, image: operator}]
  {{- with .Values.tolerations }}
  tolerations: {{- toYaml . | nindent 4 }}
  {{- end }}
`,
	"crds/testrun.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: testruns.load.example.com
spec:
  group: load.example.com
  scope: Namespaced
  names: {kind: TestRun, plural: testruns}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {parallelism: {type: integer}}}
`,
}}

const testRun = "apiVersion: load.example.com/v1\nkind: TestRun\nmetadata:\n  name: smoke\nspec:\n  parallelism: four\n"

// application deploys loadOperator, with its values on line 14.
func application(repository, values string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: load
spec:
  project: default
  destination: {name: in-cluster, namespace: load}
  source:
    repoURL: %s
    chart: load-operator
    targetRevision: 1.x
    helm:
      valuesObject:
        %s
`, repository, values)
}

// A checkout is a user's repository, and the cache that their runs share.
type checkout struct {
	t          *testing.T
	dir, cache string
}

func newCheckout(t *testing.T, files map[string]string) checkout {
	remotetest.HideCredentials(t)
	c := checkout{t, t.TempDir(), t.TempDir()}
	remotetest.WriteFiles(t, c.dir, files)
	return c
}

// want runs kval-lint, checks its status and output, and returns the output.
func (c checkout) want(args string, status int, parts ...string) string {
	c.t.Helper()
	got := kvalLint(c.t, c.dir, append(strings.Fields(args), "--cache-dir", c.cache)...)
	if got.status != status {
		c.t.Errorf("kval-lint %s: exit status %d, want %d", args, got.status, status)
	}
	wantText(c.t, got.stdout+got.stderr, parts...)
	return got.stdout + got.stderr
}

func TestFetchedChartJudgesAnApplication(t *testing.T) {
	remotetest.HideCredentials(t)
	charts, registry := remotetest.NewChartRepository(t, loadOperator), remotetest.NewRegistry(t, loadOperator)
	for repoURL, server := range map[string]*remotetest.Server{
		charts.URL: charts.Server,
		strings.TrimPrefix(registry.Repository, "oci://"): registry.Server, // as Argo CD writes it
	} {
		c := newCheckout(t, map[string]string{"app.yaml": application(repoURL, "tolerations: [{key: load, operator: Exists}]")})
		c.want("./...", 0, "kval-lint fetch", "[missing-input]")
		c.want("fetch", 0, "/load-operator 1.x (1.0.0)", "1 fetched")
		server.Close()
		c.want("./...", 1, "app.yaml:14:", "error: ", "tolerations")
		if entries, _ := os.ReadDir(c.dir); len(entries) != 1 {
			t.Errorf("the repository now holds %v", entries)
		}
	}
}

func TestFetchedCRDJudgesACustomResource(t *testing.T) {
	c := newCheckout(t, map[string]string{
		"app.yaml": application(remotetest.NewChartRepository(t, loadOperator).URL, "{}"), "tests/smoke.yaml": testRun,
	})
	c.want("./...", 0, "[missing-schema]")
	c.want("--fetch ./...", 1, "tests/smoke.yaml:6:16: error: ")
	c.want("tests/smoke.yaml", 1, "tests/smoke.yaml:6:16: error: ")
}

func TestFetchFollowsARemoteBaseToWhatItNames(t *testing.T) {
	files := t.TempDir()
	remotetest.WriteFiles(t, files, map[string]string{"web.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\n"})
	base := remotetest.NewGitRepository(t, map[string]string{
		"base/kustomization.yaml": "resources:\n  - " + remotetest.Serve(t, http.FileServer(http.Dir(files))).URL + "/web.yaml\n",
	})
	c := newCheckout(t, map[string]string{
		"kustomization.yaml": "resources:\n  - " + base.CloneURL + "//base?ref=main\npatches:\n  - path: patch.yaml\n",
		"patch.yaml":         "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\nimmutable: always\n",
	})
	// The patch's wrong type needs no base; the note on its target does.
	const target = "/web.yaml:4:9 is the object that this changes"
	c.want("./...", 1, "kustomization.yaml:2:5: note: ", "patch.yaml:5:12: error: ")
	c.want("fetch ./...", 0, "2 fetched")
	c.want("./...", 1, "patch.yaml:5:12: error: ", target)

	// The branch moves, and the base no longer holds the patch's target.
	remotetest.Commit(t, base.Dir, map[string]string{"base/kustomization.yaml": "configMapGenerator: [{name: other}]\n"})
	c.want("./...", 1, target)
	if output := c.want("--fetch ./...", 1, "the build has no such object"); strings.Contains(output, target) {
		t.Error("the fetch did not move the branch")
	}
}

// release deploys loadOperator from an OCIRepository, with its values on line 16.
func release(registry, values string) string {
	return fmt.Sprintf(`apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: load}
spec:
  url: %s/load-operator
  ref: {tag: 1.0.0}
  interval: 1h
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: load}
spec:
  interval: 1h
  chartRef: {kind: OCIRepository, name: load}
  values:
    %s
`, registry, values)
}

func TestEveryWayToAFetchedChartLeadsToTheUsersLine(t *testing.T) {
	remotetest.HideCredentials(t)
	const values = "tolerations: [{key: load}]"
	charts, registry := remotetest.NewChartRepository(t, loadOperator), remotetest.NewRegistry(t, loadOperator)
	inGit := map[string]string{"chart/Chart.yaml": "apiVersion: v2\nname: load-operator\nversion: 1.0.0\n"}
	for name, text := range loadOperator.Files {
		inGit["chart/"+name] = text
	}
	fromGit := strings.NewReplacer("chart: load-operator", "path: chart", "1.x", "main").
		Replace(application(remotetest.NewGitRepository(t, inGit).CloneURL, values))

	for line, files := range map[string]map[string]string{
		"release.yaml:16:": {"release.yaml": release(registry.Repository, values)},
		"app.yaml:14:":     {"app.yaml": fromGit},
		"main.tf:6:": {"main.tf": fmt.Sprintf(`resource "helm_release" "load" {
  name       = "load"
  repository = %q
  chart      = "load-operator"
  values = [<<-YAML
    %s
  YAML
  ]
}
`, charts.URL, values)},
		"kustomization.yaml:6:": {"kustomization.yaml": fmt.Sprintf(`helmCharts:
  - name: load-operator
    repo: %s
    version: 1.0.0
    valuesInline:
      %s
`, charts.URL, values)},
		"values.yaml:2:": {
			"Chart.yaml":  "apiVersion: v2\nname: a\nversion: 1.0.0\ndependencies:\n  - {name: load-operator, version: 1.x, repository: " + registry.Repository + "}\n",
			"values.yaml": "load-operator:\n  " + values + "\n",
		},
	} {
		c := newCheckout(t, files)
		c.want("./...", 0, "[missing-input]")
		c.want("fetch", 0, "1 fetched")
		c.want("./...", 1, line, "error: ", "tolerations")
	}
}

func TestFetchedReferenceJudgesValues(t *testing.T) {
	schemas := t.TempDir()
	remotetest.WriteFiles(t, schemas, map[string]string{"port.json": `{"type": "integer"}`})
	c := newCheckout(t, map[string]string{
		"Chart.yaml":         "apiVersion: v2\nname: a\nversion: 1.0.0\n",
		"values.yaml":        "port: http\n",
		"values.schema.json": `{"properties": {"port": {"$ref": "` + remotetest.Serve(t, http.FileServer(http.Dir(schemas))).URL + `/port.json"}}}`,
	})
	c.want("./...", 0, "[missing-input]")
	c.want("--fetch ./...", 1, "values.yaml:1:7: error: ")
}

// A run on one file builds no unrelated release, unless it may hold that file's CRD.
func TestOneFileIsJudgedByTheCRDOfAnotherFoldersRelease(t *testing.T) {
	remotetest.HideCredentials(t)
	c := newCheckout(t, map[string]string{
		"operator/release.yaml": release(remotetest.NewRegistry(t, loadOperator).Repository, "{}"), "tests/smoke.yaml": testRun,
	})
	c.want("tests/smoke.yaml", 0, "[missing-schema]")
	c.want("fetch tests/smoke.yaml", 0, "1 fetched")
	c.want("tests/smoke.yaml", 1, "tests/smoke.yaml:6:16: error: ")
}

func TestFetchFromASchemaLocation(t *testing.T) {
	schemas := t.TempDir()
	remotetest.WriteFiles(t, schemas, map[string]string{
		"testrun.json": `{"properties": {"spec": {"$ref": "spec.json"}}}`,
		"spec.json":    `{"properties": {"parallelism": {"type": "integer"}}}`,
	})
	location := " --schema-location " + remotetest.Serve(t, http.FileServer(http.Dir(schemas))).URL + "/{{.ResourceKind}}.json"
	c := newCheckout(t, map[string]string{"smoke.yaml": testRun, "widget.yaml": strings.Replace(testRun, "TestRun", "Widget", 1)})
	c.want("./..."+location, 0, "[missing-input]")
	c.want("fetch"+location, 0, "2 fetched, 1 not in its catalog")
	if output := c.want("./..."+location, 1, "smoke.yaml:6:16: error: ", "[missing-schema]"); strings.Contains(output, "[missing-input]") {
		t.Error("a kind that the catalog lacks still asks for a fetch")
	}
}

// everyInput names one input of each kind, each in its own way, on one server.
func everyInput(url string) map[string]string {
	return map[string]string{
		"app.yaml":                   application(url+"/argo", "{}"),
		"main.tf":                    fmt.Sprintf("resource \"helm_release\" \"a\" {\n  name = \"a\"\n  chart = \"a\"\n  repository = \"%s/terraform\"\n}\n", url),
		"git/kustomization.yaml":     "resources:\n  - " + url + "/team/base.git//base?ref=v1\n",
		"file/kustomization.yaml":    "resources:\n  - " + url + "/file.yaml\n",
		"inflate/kustomization.yaml": "helmCharts:\n  - {name: a, version: 1.0.0, repo: \"" + url + "/inflate\"}\n",
		"chart/Chart.yaml":           "apiVersion: v2\nname: local\nversion: 1.0.0\ndependencies:\n  - {name: b, version: 1.0.0, repository: \"" + url + "/dependency\"}\n",
		"chart/values.schema.json":   `{"properties": {"a": {"$ref": "` + url + `/ref.json"}}}`,
		"chart/values.yaml":          "a: 1\n",
		"smoke.yaml":                 testRun,
		"flux.yaml": `apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: a, namespace: a}
spec:
  interval: 1h
  url: ` + url + `/flux
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: a, namespace: a}
spec:
  interval: 1h
  chart:
    spec: {chart: a, sourceRef: {kind: HelmRepository, name: a}}
`,
	}
}

func TestOnlyAFetchMakesRequests(t *testing.T) {
	server := remotetest.Serve(t, http.NotFoundHandler())
	c, location := newCheckout(t, everyInput(server.URL)), " --schema-location "+server.URL+"/catalog/{{.ResourceKind}}.json"
	c.want("./..."+location, 0, "[missing-input]")
	if requests := server.Requests(); len(requests) > 0 {
		t.Fatalf("a run without fetch asked for %s", requests[0].URL)
	}

	c.want("fetch"+location, 2, "404 Not Found", "8 failed")
	var asked strings.Builder
	for _, request := range server.Requests() {
		fmt.Fprintln(&asked, request.URL.Path)
	}
	wantText(t, asked.String(), "/argo/index.yaml", "/flux/index.yaml", "/terraform/index.yaml", "/inflate/index.yaml",
		"/dependency/index.yaml", "/team/base.git/info/refs", "/file.yaml", "/ref.json", "/catalog/testrun.json")
}

func TestPasswordsInURLsAreNeverShown(t *testing.T) {
	server := remotetest.Serve(t, http.NotFoundHandler())
	server.RequireLogin("ci", "another")
	c := newCheckout(t, everyInput("http://ci:hunter2@"+server.Host()))
	for _, format := range []string{"text", "sarif", "json"} {
		output := c.want("--fetch --verbose --format "+format, 0, "401 Unauthorized", "missing-input")
		for line := range strings.Lines(output) {
			if strings.Contains(line, "hunter2") {
				t.Errorf("as %s: %s", format, line)
			}
		}
	}
}

func TestFetchCoversTheRevisionThatIsComparedWith(t *testing.T) {
	newer := loadOperator
	newer.Version = "2.0.0"
	old := application(remotetest.NewChartRepository(t, loadOperator, newer).URL, "tolerations: [{key: load}]")
	c := newCheckout(t, nil)
	remotetest.Git(t, c.dir, "init")
	remotetest.Commit(t, c.dir, map[string]string{"app.yaml": old})
	remotetest.WriteFiles(t, c.dir, map[string]string{"app.yaml": strings.Replace(old, "1.x", "2.x", 1)})
	c.want("--fetch --new-from-rev HEAD", 0, "2 fetched", "that the revision already had")
}

func TestDefaultCacheFolder(t *testing.T) {
	c := newCheckout(t, map[string]string{"app.yaml": application(remotetest.NewChartRepository(t, loadOperator).URL, "{}")})
	setHome := func(dir string) {
		for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
			t.Setenv(name, dir)
		}
	}
	setHome(t.TempDir())
	wantText(t, kvalLint(t, c.dir, "fetch").stderr, "1 fetched")
	userCache, err := os.UserCacheDir()
	remotetest.Must(t, err)
	c.cache = filepath.Join(userCache, "kval-lint")
	c.want("fetch", 0, "1 up to date")

	// A container may have no home. That stops a fetch, but not a check.
	setHome("")
	wantText(t, kvalLint(t, c.dir).stdout, "[missing-input]")
	wantText(t, kvalLint(t, c.dir, "fetch").stderr, "--cache-dir")
}

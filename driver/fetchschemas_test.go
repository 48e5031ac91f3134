package driver_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

// releasedCRD stands for a project's own file, with a rule and a field that no table has.
const releasedCRD = `# The CRDs of one release.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: issuers.cert-manager.io
spec:
  group: cert-manager.io
  scope: Namespaced
  names:
    kind: Issuer
    plural: issuers
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties: {size: {type: integer}}
              x-kubernetes-validations: [{rule: self.size < 10, message: the size must be below ten}]
`

// queueSchema has the forms that catalogs give to a CRD's schema.
const queueSchema = `{"type": "object", "additionalProperties": false, "properties": {
  "apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": {"type": "object"},
  "spec": {"type": "object", "additionalProperties": false,
    "x-kubernetes-validations": [{"rule": "self.least <= self.most", "message": "least must not pass most"}],
    "properties": {
      "least": {"type": "integer"}, "most": {"type": ["integer", "null"], "default": 5},
      "port": {"oneOf": [{"type": "string"}, {"type": "integer"}], "x-kubernetes-int-or-string": true}}}}}`

const (
	issuer      = "apiVersion: cert-manager.io/v1\nkind: Issuer\nmetadata: {name: a}\nspec: {size: 11}\n"
	queue       = "apiVersion: example.com/v1\nkind: Queue\nmetadata: {name: a}\nspec: {least: 6, port: http}\n"
	releasePath = "/cert-manager/cert-manager/releases/download/v1.14.2/cert-manager.crds.yaml"
)

func controller(tag string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: a, image: 'quay.io/jetstack/cert-manager-controller:" + tag + "'}]\n"
}

// mirror serves both fallbacks, and makes them those of every run in the test.
func mirror(t *testing.T) *remotetest.Server {
	dir := t.TempDir()
	remotetest.WriteFiles(t, dir, map[string]string{
		releasePath[1:]: releasedCRD, strings.Replace(releasePath[1:], "1.14.2", "1.15.0", 1): strings.Replace(releasedCRD, "< 10", "< 20", 1),
		"catalog/example.com/queue_v1.json": queueSchema,
	})
	server := remotetest.Serve(t, http.FileServer(http.Dir(dir)))
	t.Setenv("KVAL_LINT_RELEASES", server.URL)
	t.Setenv("KVAL_LINT_CATALOG", server.URL+"/catalog")
	return server
}

func wantRequests(t *testing.T, server *remotetest.Server, want ...string) {
	t.Helper()
	var got []string
	for _, request := range server.Requests() {
		got = append(got, request.URL.Path)
	}
	if strings.Join(got, " ") != strings.Join(want, " ") {
		t.Errorf("the server was asked for %q, want %q", got, want)
	}
}

func TestFetchGetsTheCRDsOfThePinnedRelease(t *testing.T) {
	server := mirror(t)
	c := newCheckout(t, map[string]string{"issuer.yaml": issuer, "controller.yaml": controller("v1.14.2")})
	c.want("./...", 0, "[unknown-to-project]")
	wantRequests(t, server)
	c.want("fetch", 0, "1 fetched")
	c.want("fetch", 0, "1 up to date")
	wantRequests(t, server, releasePath)
	c.want("issuer.yaml", 1, "issuer.yaml:4:", "the size must be below ten", "the CRD of cert-manager 1.14.2")

	// With two releases, only what both refuse is wrong.
	remotetest.WriteFiles(t, c.dir, map[string]string{"staging.yaml": controller("v1.15.0")})
	c.want("--fetch ./...", 0, "1 fetched")
	// A release that cannot be named or had leaves the table in charge.
	for _, tag := range []string{"latest", "v1.16.0"} {
		remotetest.WriteFiles(t, c.dir, map[string]string{"staging.yaml": controller(tag)})
		c.want("--fetch ./...", 0, "[unknown-to-project]")
	}
}

func TestSettingsPinAProjectOrTurnItOff(t *testing.T) {
	mirror(t)
	with := func(setting string) checkout {
		return newCheckout(t, map[string]string{"issuer.yaml": issuer, ".kval-lint.yaml": "version: 1\nprojects:\n  " + setting + "\n"})
	}
	with("cert-manager: v1.14.2").want("--fetch ./...", 1, "the size must be below ten")
	with("cert-manager: off").want("./...", 0, "[missing-schema]")
	with("cert-manger: off").want("./...", 2, `did you mean "cert-manager"?`)
	with("cert-manager: 1.14").want("./...", 2, "a whole version")
}

func TestFetchGetsTheRestFromTheCatalog(t *testing.T) {
	server := mirror(t)
	c := newCheckout(t, map[string]string{"queue.yaml": queue, "issuer.yaml": issuer})
	c.want("--verbose ./...", 0, "[missing-schema]", `run "kval-lint fetch"`)
	c.want("fetch", 0, "1 fetched")
	wantRequests(t, server, "/catalog/example.com/queue_v1.json")
	c.want("./...", 0, "checked 2 objects", "queue.yaml:4:1: warning: ", "least must not pass most")
	// A location that the user names is trusted.
	c.want("--fetch --schema-location "+server.URL+"/catalog/{{.Group}}/{{.ResourceKind}}_v1.json", 1, "queue.yaml:4:1: error: ", "least must not pass most")

	remotetest.WriteFiles(t, c.dir, map[string]string{"queue.yaml": strings.Replace(queue, "6", "5", 1), "issuer.yaml": ""})
	c.want("--fail-on note ./...", 0)
	remotetest.WriteFiles(t, c.dir, map[string]string{"queue.yaml": strings.Replace(queue, "Queue", "Topic", 1)})
	if output := c.want("--fetch --verbose ./...", 0, "1 not in its catalog", "[missing-schema]"); strings.Contains(output, `run "kval-lint fetch"`) {
		t.Error("a kind that the catalog lacks still asks for a fetch")
	}
}

func TestTheCatalogIsNotAskedForWhatAChartBrings(t *testing.T) {
	server := mirror(t)
	c := newCheckout(t, map[string]string{"app.yaml": application(remotetest.NewChartRepository(t, loadOperator).URL, "{}"), "smoke.yaml": testRun})
	c.want("--fetch ./...", 1, "smoke.yaml:6:16: error: ")
	wantRequests(t, server)
}

func TestFallbacksCanBeMovedOrSwitchedOff(t *testing.T) {
	server := mirror(t)
	files := map[string]string{"queue.yaml": queue, "issuer.yaml": issuer, "controller.yaml": controller("v1.14.2")}
	newCheckout(t, files).want("fetch --catalog off --releases off", 0, "nothing to fetch")
	newCheckout(t, files).want("fetch --catalog schemas/", 2, "--catalog", "http or https URL")
	wantRequests(t, server)

	t.Setenv("KVAL_LINT_RELEASES", "")
	t.Setenv("KVAL_LINT_CATALOG", "")
	files[".kval-lint.yaml"] = "version: 1\nreleases: off\ncatalog: " + server.URL + "/catalog/\n"
	newCheckout(t, files).want("fetch", 0, "1 fetched")
	wantRequests(t, server, "/catalog/example.com/queue_v1.json")
}

func TestAFetchDoesNotFailForACatalogThatIsDown(t *testing.T) {
	mirror(t).Close()
	c := newCheckout(t, map[string]string{"queue.yaml": queue})
	c.want("fetch", 0, "1 failed", "cannot reach the server")
	c.want("--fetch --verbose ./...", 0, "queue.yaml:2:7: note: ", "could not be fetched: cannot reach the server")
}

func TestAServerThatDoesNotAnswerIsNotAskedForEverySchema(t *testing.T) {
	server := remotetest.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Setenv("KVAL_LINT_CATALOG", server.URL)
	files := map[string]string{}
	for letter := 'A'; letter <= 'Z'; letter++ {
		files[string(letter)+".yaml"] = strings.Replace(queue, "Queue", "Queue"+string(letter), 1)
	}
	newCheckout(t, files).want("fetch", 0, "26 failed")
	const atOnce = 8
	if asked := len(server.Requests()); asked == 0 || asked > atOnce {
		t.Errorf("the server was asked %d times", asked)
	}
}

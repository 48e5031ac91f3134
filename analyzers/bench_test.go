package analyzers_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kval-lint/kval-lint/internal/engine"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: example.com/web:1.0
          ports: [{name: http, containerPort: 8080}]
          resources:
            limits: {memory: 128Mi}
`

func named(n int) string { return strings.Replace(deployment, "NAME", fmt.Sprint("web-", n), 1) }

func repeated(count int, text func(n int) string) string {
	var all strings.Builder
	for n := range count {
		all.WriteString(text(n))
	}
	return all.String()
}

// failingPatches is a workload of patches that all fail, with one object or with one for each.
func failingPatches(patch func(n int) string, objectEach bool) func(func(string, string), int) int {
	return func(add func(string, string), size int) int {
		objects := 1
		if objectEach {
			objects = size
		}
		add("all.yaml", repeated(objects, func(n int) string { return named(n) + "---\n" }))
		add("kustomization.yaml", "resources: [all.yaml]\npatches:\n"+repeated(size, patch))
		return size
	}
}

// Each workload runs at two sizes, so that growth faster than the input shows.
var workloads = []struct {
	name string
	size int
	// write adds the files, and returns how many findings they hold.
	write func(add func(name, text string), size int) int
}{
	{"files", 2000, func(add func(string, string), size int) int {
		for n := range size {
			add(fmt.Sprintf("%d/%d.yaml", n/100, n), named(n))
		}
		return 0
	}},
	{"documents", 2000, func(add func(string, string), size int) int {
		add("all.yaml", repeated(size, func(n int) string { return named(n) + "---\n" }))
		return 0
	}},
	{"keys", 2000, func(add func(string, string), size int) int {
		keys := repeated(size, func(n int) string { return fmt.Sprintf("  key%d: text\n", n) })
		add("map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map}\ndata:\n"+keys+"  last: 1\n")
		return 1
	}},
	{"findings-in-a-stream", 1000, func(add func(string, string), size int) int {
		add("all.yaml", repeated(size, func(n int) string { return named(n) + "  replica: 2\n---\n" }))
		return size
	}},
	{"findings-in-an-object", 1000, func(add func(string, string), size int) int {
		keys := repeated(size, func(n int) string { return fmt.Sprintf("  key%d: %d\n  bad key%d: text\n", n, n, n) })
		add("map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map}\ndata:\n"+keys)
		return 2 * size
	}},
	{"references", 1000, func(add func(string, string), size int) int {
		const service = "apiVersion: v1\nkind: Service\nmetadata: {name: web-%d}\nspec: {selector: {app: web-%[1]d}, ports: [{port: 80, targetPort: htp}]}\n"
		add("all.yaml", repeated(size, func(n int) string {
			workload := strings.ReplaceAll(named(n), "app: web", fmt.Sprint("app: web-", n))
			return fmt.Sprintf("%s      serviceAccountName: by-hand-%d\n---\n%s---\n", workload, n, fmt.Sprintf(service, n))
		}))
		return size
	}},
	{"crd-copies", 20, func(add func(string, string), size int) int {
		for n := range size {
			add(fmt.Sprintf("%d/crd.yaml", n), thingCRD(fmt.Sprintf("{type: object, properties: {size: {type: integer, description: copy %d}, only%[1]d: {type: string}}}", n)))
			add(fmt.Sprintf("%d/things.yaml", n), repeated(10, func(i int) string { return thing(fmt.Sprintf("{size: big-%d-%d}", n, i)) }))
		}
		return 10 * size
	}},
	{"overlays", 20, func(add func(string, string), size int) int {
		add("base/kustomization.yaml", "resources: [web.yaml]\n")
		add("base/web.yaml", named(0)+"  replica: 2\n")
		for n := range size {
			add(fmt.Sprintf("overlays/%d/kustomization.yaml", n), fmt.Sprintf("namePrefix: o%d-\nresources: [../../base]\n", n))
		}
		return 1
	}},
	{"failing-operations", 50, failingPatches(func(n int) string {
		return fmt.Sprintf("- target: {kind: Deployment, name: web-%d}\n  patch: '[{\"op\": \"remove\", \"path\": \"/spec/no%d\"}]'\n", n, n)
	}, true)},
	{"failing-operations-on-one-object", 50, failingPatches(func(n int) string {
		return fmt.Sprintf("- target: {kind: Deployment}\n  patch: '[{\"op\": \"remove\", \"path\": \"/spec/no%d\"}]'\n", n)
	}, false)},
	{"patches-without-an-object", 50, failingPatches(func(n int) string {
		return fmt.Sprintf("- patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: api-%d}}'\n", n)
	}, true)},
	{"flux-variables", 200, func(add func(string, string), size int) int {
		const kustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s, namespace: flux-system}
spec: {interval: 1m, prune: true, sourceRef: {kind: GitRepository, name: flux-system}, path: %s, postBuild: {substituteFrom: [%s]}}
`
		settings := func(name, key string) string {
			return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: flux-system}\ndata: {%s: text}\n", name, key)
		}
		add("cluster/sync.yaml", fmt.Sprintf(kustomization, "flux-system", "cluster", ""))
		add("cluster/common.yaml", settings("common", "SITE"))
		for n := range size {
			name := fmt.Sprint("app-", n)
			add("cluster/"+name+".yaml", fmt.Sprintf(kustomization, name, "apps/"+name, "{kind: ConfigMap, name: common}, {kind: ConfigMap, name: "+name+"-own}"))
			add("cluster/"+name+"-own.yaml", settings(name+"-own", "OWN"))
			add("apps/"+name+"/settings.yaml", settings(name+"-${SITE}-${OWN}", "key"))
		}
		return size + 1 // each file of Kustomizations has a note, since run turns off their table
	}},
	{"charts", 20, func(add func(string, string), size int) int {
		for n := range size {
			add(fmt.Sprintf("%d/Chart.yaml", n), fmt.Sprintf("apiVersion: v2\nname: web-%d\nversion: 1.0.0\n", n))
			add(fmt.Sprintf("%d/values.yaml", n), "name: web\n")
			add(fmt.Sprintf("%d/templates/web.yaml", n), strings.Replace(deployment, "NAME", "{{ .Values.name }}", 1))
		}
		return 0
	}},
	{"unread-values", 500, func(add func(string, string), size int) int {
		lines := func(format string) string {
			return repeated(size, func(n int) string { return fmt.Sprintf(format, n) })
		}
		add("web/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n")
		add("web/values.yaml", lines("key%dx: a\n"))
		add("web/values-prod.yaml", "key0x: b\n"+lines("other%dx: b\n"))
		add("web/templates/all.yaml", lines("# {{ .Values.key%dx }}\n"))
		return size
	}},
}

func BenchmarkRun(b *testing.B) {
	for _, workload := range workloads {
		for _, size := range []int{workload.size, 10 * workload.size} {
			b.Run(fmt.Sprintf("%s/%d", workload.name, size), func(b *testing.B) {
				files := fstest.MapFS{}
				want := workload.write(func(name, text string) { files[name] = &fstest.MapFile{Data: []byte(text)} }, size)
				dir := b.TempDir()
				if err := os.CopyFS(dir, files); err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					if got := len(run(b, os.DirFS(dir), engine.Options{})); got != want {
						b.Fatalf("got %d findings, want %d", got, want)
					}
				}
			})
		}
	}
}

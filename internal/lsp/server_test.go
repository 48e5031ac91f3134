package lsp

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/input/remote/remotetest"
)

const (
	base     = "base/web.yaml"
	patch    = "prod/patch.yaml"
	values   = "chart/values.yaml"
	template = "chart/templates/service.yaml"
)

var shop = map[string]string{
	"base/kustomization.yaml": "resources:\n  - web.yaml\n  - settings.yaml\n",
	base: `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: proxy
          image: proxy:1
        - name: web
          image: web:1
          envFrom:
            - configMapRef: {name: settings}
          resources:
            requests: {cpu: 1}
`,
	"base/settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n---\napiVersion: v1\nkind: Service\nmetadata: {name: web}\n" +
		"spec:\n  selector: {app: web}\n  ports: [{port: 80}]\n",
	"dev/kustomization.yaml": "resources: [../base]\n",
	"prod/kustomization.yaml": `resources:
  - ../base
patches:
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/image
        value: proxy:2
  - path: patch.yaml
`,
	patch: `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: web
          image: web:2
          resources:
            limits: {cpu: 2}
`,
	"chart/Chart.yaml": "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
	values:             "service:\n  port: 80\n  labels:\n    tier: front\n",
	template: `apiVersion: v1
kind: Service
metadata:
  name: chart
  labels: {{- toYaml .Values.service.labels | nindent 4 }}
spec:
  ports:
    - port: {{ .Values.service.port }}
`,
}

func with(name, old, replacement string) string {
	return strings.Replace(shop[name], old, replacement, 1)
}

func shopWith(further map[string]string) map[string]string {
	files := maps.Clone(shop)
	maps.Copy(files, further)
	return files
}

func TestFindingsFollowTheBuffer(t *testing.T) {
	e := startEditor(t, shop, capable)
	e.write(base, with(base, "image: web", "imag: web"))
	found := e.await(base, "16 unknown-field")[0]
	if found.Severity != 1 || !strings.Contains(found.Message, `did you mean "image"?`) || !strings.HasSuffix(found.CodeDescription.Href, "/rulesdocs/unknown-field.md") {
		t.Errorf("got %+v", found)
	}
	e.write(base, shop[base])
	e.await(base)

	// The template's line is a related place, or else a line of the message.
	e.write(values, with(values, "80", "http"))
	if got := e.await(values, "2 field-type")[0].Related; len(got) != 1 || got[0].Location.URI != e.uri(template) || got[0].Location.Range.Start.Line != 7 {
		t.Errorf("got %+v", got)
	}
	plain := startEditor(t, shop, object{})
	plain.write(values, with(values, "80", "http"))
	if got := plain.await(values, "2 field-type")[0]; len(got.Related) > 0 || !strings.Contains(got.Message, "\nnote: "+template+":8:") {
		t.Errorf("got %+v", got)
	}
}

func TestAnEditReachesOtherFiles(t *testing.T) {
	e := startEditor(t, shop, capable)
	renamed := with(base, "name: web", "name: shop")
	e.write(base, renamed)
	e.await(patch, "4 kustomize-build")
	e.close(base)
	e.await(patch)

	e.write(patch, shop[patch])
	e.await(patch)
	e.write(base, renamed)
	e.await(patch, "4 kustomize-build")
}

func TestTheNearestUnitComesFirstAndNothingFlickers(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a, lables: {}}\nspec:\n  containers: [{name: a}]\n"
	// Only dev gives the container an image.
	e := startEditor(t, map[string]string{
		base: pod, "base/kustomization.yaml": "resources: [web.yaml]\n", "prod/kustomization.yaml": "resources: [../base]\n",
		"dev/kustomization.yaml": "resources: [../base]\npatches:\n  - target: {kind: Pod}\n    patch: '- {op: add, path: /spec/containers/0/image, value: a}'\n",
	}, capable)
	e.write(base, pod)
	e.await(base, "3 unknown-field", "5 missing-field")
	e.write(base, "# A line more.\n"+pod)
	e.await(base, "4 unknown-field", "6 missing-field")

	e.mu.Lock()
	defer e.mu.Unlock()
	var got []string
	for _, published := range e.history[e.uri(base)][:3] {
		got = append(got, fmt.Sprint(*published.Version, summaries(published.Diagnostics)))
	}
	if want := []string{"1 [3 unknown-field]", "1 [3 unknown-field 5 missing-field]", "2 [4 unknown-field 6 missing-field]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAManifestIsJudgedAloneOnlyWhereThatAgrees(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: a}]\n  priority: 1\n"
	e := startEditor(t, map[string]string{
		base: pod, "base/kustomization.yaml": "resources: [web.yaml]\n",
		"prod/kustomization.yaml": "resources: [../base]\npatches:\n  - target: {kind: Pod}\n    patch: '- {op: remove, path: /spec/priority}'\n",
	}, capable)
	// firstAnswer returns the first diagnostics for a text, once its check is complete.
	firstAnswer := func(text string) []diagnostic {
		e.write(base, text)
		e.actions(base, "kind", kindQuickFix)
		e.actions(base, "kind", kindFixAll)
		e.mu.Lock()
		defer e.mu.Unlock()
		history := e.history[e.uri(base)]
		return history[slices.IndexFunc(history, func(p publishParams) bool { return *p.Version == e.versions[base] })].Diagnostics
	}
	firstAnswer(pod)
	// The new fault is found without a build, and the one that takes a build is kept.
	got := firstAnswer(pod + "  odd: 1\n")
	if !slices.Equal(summaries(got), []string{"5 missing-field", "7 unknown-field"}) || strings.Contains(got[1].Message, "found in") {
		t.Errorf("got %+v", got)
	}
	// The overlay removes this field, so its type is no fault.
	mended := strings.Replace(pod, "priority: 1", "priority: later", 1)
	firstAnswer(mended)
	e.await(base, "5 missing-field")
	if got := firstAnswer(mended + "# more\n"); !slices.Equal(summaries(got), []string{"5 missing-field"}) {
		t.Errorf("got %+v", got)
	}
}

func TestASupersededCheckIsDropped(t *testing.T) {
	reached, resume := make(chan struct{}), make(chan struct{})
	var jobs atomic.Int64
	e := startEditor(t, shop, capable, func(o *engine.Options) {
		o.Workers, o.Progress = 1, func(int, int) {
			if jobs.Add(1) == 1 {
				close(reached)
				<-resume
			}
		}
	})
	e.write(base, with(base, "name: web", "name: shop"))
	<-reached
	e.write(base, with(base, "image: web", "imag: web"))
	// The server has read the edit once it has refused this.
	if err := e.conn.Call(t.Context(), "nothing", nil, nil); err == nil {
		t.Fatal("an unknown method was answered")
	}
	close(resume)
	e.actions(base, "imag:")
	e.mu.Lock()
	defer e.mu.Unlock()
	if got := e.history[e.uri(patch)]; len(got) > 0 {
		t.Errorf("the check of the old text went on, and found %+v", got)
	}
}

func TestChangesOnDisk(t *testing.T) {
	e := startEditor(t, shop, capable)
	const root = "dev/kustomization.yaml"
	e.write(root, "resources:\n  - ../base\n  - more/extra.yaml\n")
	e.await(root, "3 kustomize-build")
	remotetest.WriteFiles(t, e.dir, map[string]string{"dev/more/extra.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: extra}\n"})
	e.await(root)

	e.write(patch, shop[patch])
	e.await(patch)
	remotetest.WriteFiles(t, e.dir, map[string]string{base: with(base, "name: web", "name: bew")})
	e.await(patch, "4 kustomize-build")
	remotetest.Must(t, os.RemoveAll(filepath.Join(e.dir, "dev/more")))
	e.await(root, "3 kustomize-build")
}

func TestOtherFilesGetNoNote(t *testing.T) {
	e := startEditor(t, shopWith(map[string]string{"ci.yaml": "on: push\n"}), capable)
	for name, text := range map[string]string{"ci.yaml": "on: push\n", "unsaved.json": "{}", "main.tf": "locals {}\n"} {
		e.write(name, text)
		// This completes the check.
		e.actions(name, text, kindFixAll)
		e.await(name)
	}
}

func TestPositions(t *testing.T) {
	const line = `{apiVersion: v1, kind: ConfigMap, metadata: {annotations: {a: "é😀"}, name: a, lables: {}}}`
	for offered, want := range map[encoding]int{"": 79, utf16Units: 79, codePoints: 78, utf8Bytes: 82} {
		e := startEditor(t, shop, object{"general": object{"positionEncodings": []encoding{"ebcdic", offered}}})
		for text, at := range map[string]position{
			line: {0, want}, "#\r\n" + line + "\r\n": {1, want}, byteOrderMark + line: {0, want + e.encoding.width(byteOrderMark)},
		} {
			e.write("a.yaml", text)
			got := e.await("a.yaml", fmt.Sprint(at.Line+1, " unknown-field"))[0].Range
			if got != (textRange{at, position{at.Line, at.Character + len("lables")}}) {
				t.Errorf("in %q, %q has it at %v, want %v", offered, text, got, at)
			}
		}
	}
}

func TestBrokenTextIsSurvived(t *testing.T) {
	e := startEditor(t, shop, capable)
	for _, name := range slices.Sorted(maps.Keys(shop)) {
		for end := 5; end < len(shop[name]); end += 23 {
			e.write(name, shop[name][:end]+"\x00[{{\t")
			e.actions(name, "[{{")
			e.call("textDocument/definition", e.at(name, "[{{"), nil)
		}
		e.write(name, shop[name])
	}
	for name := range shop {
		e.await(name)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if all := fmt.Sprint(e.history); strings.Contains(all, "internal-error") || !strings.Contains(all, "syntax") {
		t.Errorf("want syntax errors and no crash, got %s", all)
	}
}

func TestAPanicIsSurvived(t *testing.T) {
	var broken atomic.Bool
	broken.Store(true)
	// This is called on the engine's own goroutines.
	e := startEditor(t, shop, capable, func(o *engine.Options) {
		o.Progress = func(int, int) {
			if broken.Load() {
				panic("out of cheese")
			}
		}
	})
	e.write(base, shop[base])
	if got := e.await(base, "1 internal-error")[0].Message; !strings.HasSuffix(got, "out of cheese") {
		t.Errorf("got %q", got)
	}
	broken.Store(false)
	e.write(base, with(base, "name: web", "name: shop"))
	e.await(base)
	e.await(patch, "4 kustomize-build")
}

func TestMemoryStaysLevel(t *testing.T) {
	e := startEditor(t, shop, capable)
	e.mu.Lock()
	e.history = nil
	e.mu.Unlock()
	// The padding makes a leak of any text, or of what is made from it, stand out.
	padding := "# " + strings.Repeat("x", 2<<10) + "\n"
	heapAfter := func(from, to int) int64 {
		for i := from; i < to; i++ {
			name := []string{base, patch, template, values}[i%4]
			e.write(name, fmt.Sprintf("%s%s# %d\n", shop[name], padding, i))
			e.actions(name, "# ", kindFixAll)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	early := heapAfter(0, 100)
	grown := heapAfter(100, 1000) - early
	if t.Logf("the heap grew by %d KiB", grown>>10); grown > 300<<10 {
		t.Fail()
	}
}

func TestLifeCycle(t *testing.T) {
	codeOf := func(err error) int64 {
		coded, _ := errors.AsType[*jsonrpc2.Error](err)
		if coded == nil {
			t.Fatalf("got %v, want a refusal", err)
		}
		return coded.Code
	}
	reached, resume := make(chan struct{}), make(chan struct{})
	e := startEditor(t, shop, capable, func(*engine.Options) {
		close(reached)
		<-resume
	})
	e.write(base, shop[base])
	<-reached
	id := jsonrpc2.ID{Str: "slow", IsString: true}
	waiting, err := e.conn.DispatchCall(t.Context(), "textDocument/definition", e.at(base, "settings"), jsonrpc2.PickID(id))
	remotetest.Must(t, errors.Join(err, e.conn.Notify(t.Context(), "$/cancelRequest", object{"id": id})))
	unknown := codeOf(e.conn.Call(t.Context(), "textDocument/hover", nil, nil))
	close(resume)
	got := []int64{unknown, codeOf(waiting.Wait(t.Context(), nil)), codeOf(e.conn.Call(t.Context(), methodCodeAction, []int{1}, nil))}
	e.call("shutdown", nil, nil)
	got = append(got, codeOf(e.conn.Call(t.Context(), methodCodeAction, nil, nil)))
	if want := []int64{jsonrpc2.CodeMethodNotFound, codeCancelled, jsonrpc2.CodeInvalidParams, jsonrpc2.CodeInvalidRequest}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	remotetest.Must(t, errors.Join(e.conn.Notify(t.Context(), "exit", nil), <-e.ended))

	hasty := startEditor(t, shop, capable)
	if err := errors.Join(hasty.conn.Notify(t.Context(), "exit", nil), <-hasty.ended); !errors.Is(err, ErrNoShutdown) {
		t.Errorf("exit without shutdown gave %v", err)
	}
}

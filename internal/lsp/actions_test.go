package lsp

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func (e *editor) wantText(name, want string) {
	e.Helper()
	if e.texts[name] != want {
		e.Errorf("%s is\n%s\nwant\n%s", name, e.texts[name], want)
	}
}

func (e *editor) rendered(name string) (text string) {
	e.Helper()
	e.call("workspace/executeCommand", command{Command: commandRender, Arguments: []string{e.uri(name)}}, &text)
	return text
}

func TestQuickFixes(t *testing.T) {
	e := startEditor(t, shop, capable)
	const name = "a.yaml"
	clean := "apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: a, annotations: {a: 😀}, labels: {}}\r\ndata:\r\n  port: \"80\"\r\n"
	faulty := strings.NewReplacer("labels", "lables", `"`, "").Replace(clean)
	e.write(name, faulty)
	e.apply(e.actions(name, "lables"), `Change "lables" to "labels"`)
	e.apply(e.actions(name, "80"), "Put the value in quotes")
	e.wantText(name, clean)
	e.await(name)

	e.write(name, faulty)
	e.apply(e.actions(name, "kind", "source.fixAll"), "Fix all that kval-lint can")
	e.wantText(name, clean)
}

func TestAFixThatBreaksAnOverlayIsWithheld(t *testing.T) {
	const misspelt = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  lables: {a: b}\n"
	for operations, isSafe := range map[string]bool{"{op: add, path: /data, value: {}}": true, "{op: remove, path: /metadata/lables}": false} {
		e := startEditor(t, map[string]string{
			"base/a.yaml": misspelt, "base/kustomization.yaml": "resources: [a.yaml]\n", "dev/kustomization.yaml": "resources: [../base]\n",
			"prod/kustomization.yaml": "resources: [../base]\npatches:\n  - target: {kind: ConfigMap}\n    patch: |\n      - " + operations + "\n",
		}, capable)
		e.write("base/a.yaml", misspelt)
		actions := e.actions("base/a.yaml", "lables")
		if len(actions) == 0 || actions[0].IsPreferred != isSafe {
			t.Errorf("under %s, got %+v", operations, actions)
		}
		e.await("base/a.yaml", "5 unknown-field")
	}
}

func TestIgnoringHidesTheFindingAndChangesNoObject(t *testing.T) {
	const terraform = "resource \"helm_release\" \"a\" {\n  name = \"a\"\n  chart = \"./chart\"\n  values = [<<-EOT\n    service:\n      port: http\n  EOT\n  ]\n}\n"
	for _, test := range []struct{ name, text, at, finding string }{
		{base, with(base, "image: web", "odd: 1\n          image: web"), "odd", "16 unknown-field"},
		{template, with(template, "  ports:", "  odd: {{ .Chart.Name -}}\n  x\n  ports:"), "odd", "7 unknown-field"},
		{"prod/kustomization.yaml", with("prod/kustomization.yaml", "proxy:2", "2"), "value: 2", "8 field-type"},
		{"main.tf", terraform, "http", "6 field-type"},
	} {
		for _, where := range []string{"here", "in this file"} {
			e := startEditor(t, shop, capable)
			e.write(test.name, test.text)
			e.await(test.name, test.finding)
			before := e.rendered(test.name)
			e.apply(e.actions(test.name, test.at), fmt.Sprintf("Ignore %s %s", strings.Fields(test.finding)[1], where))
			// This completes the check, which would also report an idle comment.
			e.actions(test.name, test.at, kindFixAll)
			e.await(test.name)
			if after := e.rendered(test.name); after != before || !strings.Contains(after, "kind:") {
				t.Errorf("%s\nrenders as\n%s\nand did as\n%s", e.texts[test.name], after, before)
			}
		}
	}
}

func TestDefinition(t *testing.T) {
	files := shopWith(map[string]string{"sync.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: dev}\nspec:\n  path: ./dev\n"})
	e := startEditor(t, files, capable)
	for _, test := range []struct{ name, at, want string }{
		{"base/kustomization.yaml", "web.yaml", "base/web.yaml:1"},
		{"prod/kustomization.yaml", "../base", "base/kustomization.yaml:1"},
		{"prod/kustomization.yaml", "patch.yaml", "prod/patch.yaml:1"},
		{"sync.yaml", "./dev", "dev/kustomization.yaml:1"},
		{"prod/kustomization.yaml", "Deployment", "base/web.yaml:4"},
		{"prod/kustomization.yaml", "/spec/template", "base/web.yaml:14"},
		{patch, "name: web", "base/web.yaml:4"},
		{patch, "image", "base/web.yaml:16"},
		{patch, "limits", "base/web.yaml:19"},
		{values, "port", template + ":8"},
		{values, "tier", template + ":5"},
		{values, "service", template + ":5 " + template + ":8"},
		{template, "service.port", values + ":2"},
		{base, "settings", "base/settings.yaml:4"},
		{"base/settings.yaml", "app: web", "base/web.yaml:10"},
		{base, "proxy:1", ""},
	} {
		e.write(test.name, files[test.name])
		var locations []location
		e.call("textDocument/definition", e.at(test.name, test.at), &locations)
		var got []string
		for _, at := range locations {
			got = append(got, fmt.Sprintf("%s:%d", e.nameOf(at.URI), at.Range.Start.Line+1))
		}
		if !slices.Equal(got, strings.Fields(test.want)) {
			t.Errorf("%q in %s leads to %q, want %q", test.at, test.name, got, test.want)
		}
	}
}

func TestRenderedOutput(t *testing.T) {
	e := startEditor(t, shop, capable)
	for _, test := range []struct{ name, text, want string }{
		{patch, with(patch, "web:2", "web:unsaved"), "image: web:unsaved"},
		{values, with(values, "80", "8443"), "port: 8443"},
		{template, "{{ fail \"not today\" }}", "not today"},
		{"secret.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: hunter2}\n", "name: login"},
		{"ci.yaml", "on: push\n", "# ci.yaml is built into no objects."},
	} {
		e.write(test.name, test.text)
		if got := e.rendered(test.name); !strings.Contains(got, test.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s renders as\n%s", test.name, got)
		}
	}
}

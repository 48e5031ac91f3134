package catalog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kval-lint/kval-lint/internal/build/catalog"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

const (
	layout = "{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"
	widget = `{"properties": {"status": {"type": "string"}, "spec": {"additionalProperties": false, "required": ["size", "mode"], "properties": {
		"size": {"type": "integer", "minimum": 0, "exclusiveMinimum": true}, "mode": {"default": "fast"},
		"every": {"$ref": "shared.json#/definitions/every"}}}}}`
	shared = `{"definitions": {"every": {"type": "string", "format": "duration"}}}`
)

// cache records what it is asked for.
type cache struct {
	remote.Empty
	files map[string]string
	asked []string
}

func (c *cache) File(url string) ([]byte, bool) {
	c.asked = append(c.asked, url)
	content, cached := c.files[url]
	return []byte(content), cached
}

func open(t *testing.T, store remote.Store, locations ...catalog.Location) *catalog.Catalog {
	t.Helper()
	opened, err := catalog.New(locations, nil, store)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func check(schema target.Schema, body string, partial bool) string {
	document := source.Parse(source.NewFile("w.yaml", []byte("apiVersion: example.com/v1\nkind: Widget\n"+body)))[0]
	var lines []string
	for _, finding := range schema.Check(&model.Object{Data: document.Fields(), Origin: document, Partial: partial}) {
		lines = append(lines, fmt.Sprintf("%d %s: %s", finding.Span.From().Line, finding.Rule, finding.Message))
	}
	return strings.Join(lines, "\n")
}

func TestCheck(t *testing.T) {
	files := fstest.MapFS{"s/example.com/widget_v1.json": {Data: []byte("\ufeff" + widget)}, "s/example.com/shared.json": {Data: []byte(shared)}}
	schema, found := open(t, remote.Empty{}, catalog.Location{Template: "default"}, catalog.Location{Template: "./s/" + layout, FS: files}).Lookup("example.com/v1", "Widget")
	if !found {
		t.Fatal("no schema")
	}
	for _, test := range []struct {
		body    string
		partial bool
		want    string
	}{
		{body: "spec: {size: 1, every: 90s}\nstatus: {}"},
		{body: "spec: {size: 1, every: null}"},
		{body: "spec: {}", want: "3 missing-field: spec.size is required"},
		{body: "spec: {}", partial: true},
		{body: "spec:\n  size: big", partial: true, want: `4 field-type: spec.size must be an integer, but "big" is a string`},
		{body: "spec:\n  size: 0", want: "4 invalid-value: spec.size must be more than 0, but it is 0"},
		{body: "spec:\n  size: 1\n  every: often", want: `5 invalid-value: spec.every must have the format "duration", but it is "often"`},
		{body: "spec:\n  size: 1\n  evry: 1s", want: `5 catalog-unknown-field: unknown key "evry" in spec; did you mean "every"?`},
		{body: "spec:\n  size: ${N}", want: `4 unknown-value: depends on a value that is not known offline: spec.size must be an integer`},
		{body: "spec:\n  size: hunter2\nstringData: {}", want: "4 field-type: spec.size must be an integer, but it is a string"},
	} {
		if got := check(schema, test.body, test.partial); got != test.want {
			t.Errorf("%q:\n got %s\nwant %s", test.body, got, test.want)
		}
	}
}

func TestDefaultsAreFilledInBeforeAChoiceOfForms(t *testing.T) {
	files := fstest.MapFS{"example.com/widget_v1.json": {Data: []byte(`{"properties": {"addresses": {"items": {
		"properties": {"type": {"default": "IP"}},
		"oneOf": [{"properties": {"type": {"enum": ["IP"]}, "value": {"pattern": "^[0-9.]+$"}}}, {"properties": {"type": {"not": {"enum": ["IP"]}}}}]}}}}`)}}
	schema, _ := open(t, remote.Empty{}, catalog.Location{Template: layout, FS: files}).Lookup("example.com/v1", "Widget")
	if got := check(schema, "addresses: [{value: 10.0.0.1}]", false); got != "" {
		t.Errorf("an address with the default type: %s", got)
	}
	if got := check(schema, "addresses: [{value: web}]", false); !strings.Contains(got, "invalid-value") {
		t.Errorf("a name with the default type: %q", got)
	}
}

func TestStandardLayoutIsTriedOnce(t *testing.T) {
	store := &cache{}
	opened, err := catalog.New([]catalog.Location{{Template: "https://example.com/s/"}}, &api.Release{Minor: 30}, store)
	if err != nil {
		t.Fatal(err)
	}
	opened.Lookup("networking.k8s.io/v1", "Ingress")
	opened.Lookup("networking.k8s.io/v1", "Ingress")
	opened.Lookup("../v1", "Ingress")
	want := []string{
		"https://example.com/s/v1.30.0-standalone-strict/ingress-networking-v1.json",
		"https://example.com/s/v1.30.0-standalone/ingress-networking-v1.json",
	}
	if !slices.Equal(store.asked, want) {
		t.Errorf("asked for %q", store.asked)
	}
}

func TestUnusableSchemaGivesWayOrSaysWhy(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "widget.json"), []byte(`{"required":["spec"]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	const url = "https://me:hunter2@example.com/widget.json"
	hosted, local := catalog.Location{Template: url}, catalog.Location{Template: filepath.Join(dir, "{{.ResourceKind}}.json")}
	for want, files := range map[string]map[string]string{
		`missing-input: Widget was not checked against its schema, which has not been downloaded; run "kval-lint fetch"`: nil,
		"the schema https://example.com/widget.json, which cannot be used: it is not JSON":                               {url: "<html>"},
		`cannot be used: "type" must be one of`:                                                                          {url: `{"type":"map"}`},
	} {
		if schema, found := open(t, &cache{files: files}, hosted).Lookup("example.com/v1", "Widget"); found || !strings.Contains(check(schema, "", false), want) {
			t.Errorf("got %t, %s\nwant %s", found, check(schema, "", false), want)
		}
		if schema, found := open(t, &cache{files: files}, hosted, local).Lookup("example.com/v1", "Widget"); !found || !strings.Contains(check(schema, "", false), "spec is required") {
			t.Errorf("the second location was not used in place of: %s", want)
		}
	}
	if schema, found := open(t, &cache{files: map[string]string{url: ""}}, hosted).Lookup("example.com/v1", "Widget"); found || schema != nil {
		t.Errorf("a file that the server lacks gave %v", schema)
	}
}

func TestBadLocations(t *testing.T) {
	for template, want := range map[string]string{
		"s/{{.Kind}}.json": "not a valid template", "s/{{.Group.json": "not a valid template", "": "not a valid template",
		"../s": "outside the repository", "/s/" + layout: "outside the repository",
	} {
		if _, err := catalog.New([]catalog.Location{{Template: template, FS: fstest.MapFS{}}}, nil, remote.Empty{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", template, err)
		}
	}
}

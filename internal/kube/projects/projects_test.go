package projects

import (
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

func TestEveryTableHasItsProject(t *testing.T) {
	byGroup()
	if files, _ := fs.Glob(tableFiles, "tables/*"); len(files) != len(all) {
		t.Errorf("there are %d tables for %d projects", len(files), len(all))
	}
	for _, project := range all {
		table := project.load()
		if groups := slices.Sorted(maps.Keys(table.kinds)); !slices.Equal(groups, slices.Sorted(slices.Values(project.groups))) || table.release == "" {
			t.Errorf("%s lists %v, but its table has %v", project, project.groups, groups)
		}
		for _, limits := range table.limits {
			for _, limit := range limits {
				if limit.Pattern != nil {
					limit.Pattern() // panics unless it compiles
				}
			}
		}
	}
}

func TestTypesWithAFormOfTheirOwn(t *testing.T) {
	for _, c := range []struct {
		apiVersion, kind string
		path             source.Path
		want             api.Shape
	}{
		{"networking.istio.io/v1", "VirtualService", source.Path{"spec", "http", 0, "timeout"}, api.String},
		{"networking.istio.io/v1", "VirtualService", source.Path{"spec", "http", 0, "mirror_percent"}, api.Int64},
		{"networking.istio.io/v1", "DestinationRule", source.Path{"spec", "trafficPolicy", "loadBalancer", "simple"}, api.String},
		{"monitoring.coreos.com/v1", "PrometheusRule", source.Path{"spec", "groups", 0, "rules", 0, "expr"}, api.IntOrString},
		{"helm.toolkit.fluxcd.io/v2", "HelmRelease", source.Path{"spec", "values"}, api.Any},
		{"argoproj.io/v1alpha1", "Application", source.Path{"spec", "source", "helm", "valuesObject"}, api.Any},
		{"argoproj.io/v1alpha1", "Rollout", source.Path{"spec", "template", "spec", "containers", 0, "resources", "limits", "cpu"}, api.Quantity},
	} {
		if got := api.Newest().TypeAt(Find(c.apiVersion, c.kind).Type, c.path); got == nil || got.Shape != c.want {
			t.Errorf("%s of %s is %+v, want shape %d", c.path, c.kind, got, c.want)
		}
	}
}

func TestPins(t *testing.T) {
	exact := Pins{Releases: []string{"1.14.2"}}
	for _, c := range []struct {
		name, text string
		want       Pins
	}{
		{"release.yaml", "spec: {chart: {spec: {chart: cert-manager, version: v1.14.2, sourceRef: {name: jetstack}}}}", exact},
		{"oci.yaml", "spec: {url: 'oci://quay.io/jetstack/charts/cert-manager', ref: {tag: v1.14.2}}", exact},
		{"application.yaml", "spec: {source: {repoURL: 'https://charts.jetstack.io', chart: cert-manager, targetRevision: 1.14.2}}", exact},
		{"Chart.yaml", "dependencies: [{name: cert-manager, repository: 'https://charts.jetstack.io', version: 1.14.2}]", exact},
		{"helmfile.yaml", "releases: [{name: certs, chart: jetstack/cert-manager, version: 1.14.2}]", exact},
		{"kustomization.yaml", "resources: ['https://github.com/cert-manager/cert-manager/releases/download/v1.14.2/cert-manager.yaml']", exact},
		{"kustomization.yaml", "resources: ['github.com/cert-manager/cert-manager/deploy?ref=v1.14.2']", exact},
		{"pod.yaml", "containers: [{image: 'quay.io/jetstack/cert-manager-controller:v1.14.2@sha256:00'}]", exact},
		{"main.tf", "resource \"helm_release\" \"c\" {\r\n  repository = \"https://charts.jetstack.io\"\r\n  chart = \"cert-manager\"\r\n  version = \"v1.14.2\"\r\n}\r\n", exact},
		{"newer.yaml", "{chart: jetstack/cert-manager, version: 9.0.0}", Pins{Releases: []string{"9.0.0"}, MayBeNewer: true}},
		{"range.yaml", "{chart: jetstack/cert-manager, version: '>=1.14'}", Pins{Loose: true, MayBeNewer: true}},
		{"old-range.yaml", "{chart: jetstack/cert-manager, version: 1.14.x}", Pins{Loose: true}},
		{"other-chart.yaml", "{chart: bitnami/cert-manager, version: 1.4.0}", Pins{Loose: true}},
		{"own-chart.yaml", "{name: cert-manager, repository: 'file://../jetstack', version: 1.0.0}", Pins{Loose: true}},
		{"labels.yaml", "metadata: {labels: {chart: jetstack/cert-manager, version: 1.0.0}}", Pins{}},
		{"repositories.yaml", "repositories: [{name: cert-manager, url: 'https://charts.jetstack.io'}]", Pins{}},
		{"comment.yaml", "# https://github.com/cert-manager/cert-manager/blob/v1.0.0/README.md\na: b", Pins{}},
		{"neighbour.yaml", "resources: ['https://github.com/cert-manager/cert-manager-olm/x?ref=v1.0.0']", Pins{}},
	} {
		got := Defining("cert-manager.io", "Issuer").PinsIn([]*source.File{source.NewFile(c.name, []byte(c.text))})
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestTheManualListsEveryTable(t *testing.T) {
	byGroup()
	page, err := os.ReadFile("../../../docs/custom-resources.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, project := range all {
		if row := "| `" + project.ID() + "` | " + project.Release() + " |"; !strings.Contains(string(page), row) {
			t.Errorf("the page lacks the row %s", row)
		}
	}
}

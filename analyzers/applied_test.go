package analyzers_test

import (
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// deployedUnits returns the units that an object asks for.
func deployedUnits(t *testing.T, files fs.FS) (units []*model.Unit) {
	t.Helper()
	collect := &analysis.Analyzer{Name: "collect", Doc: "keep the deployed units", Requires: []*analysis.Analyzer{objects.Analyzer},
		Run: func(pass *analysis.Pass) (any, error) {
			if unit := scope.Of(pass).Unit; unit.Owner != nil {
				units = append(units, unit)
			}
			return nil, nil
		}}
	if _, err := engine.Run(t.Context(), engine.Options{FS: files, Analyzers: []*analysis.Analyzer{collect}, Workers: 1}); err != nil {
		t.Fatal(err)
	}
	return units
}

func TestUnitsSayHowTheyAreApplied(t *testing.T) {
	const (
		kustomization = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a, namespace: flux}\n" +
			"spec: {sourceRef: {kind: GitRepository, name: flux-system}, path: plain, %s}"
		release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a, namespace: flux}\n" +
			"spec: {chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: flux-system}}}, %s}"
		application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n" +
			"spec: {destination: {name: edge, namespace: shop}, source: {repoURL: 'https://example.com/a.git', path: %s}, %s}"
		controller = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{image: 'ghcr.io/fluxcd/helm-controller:%s'}]}"
		instance   = "apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\nspec: {distribution: {version: %s}}"
		argo       = "resources: ['https://raw.githubusercontent.com/argoproj/argo-cd/%s/manifests/install.yaml']"
		argoChart  = "dependencies: [{name: argo-cd, repository: 'https://argoproj.github.io/argo-helm', version: %s}]"
	)
	type facts struct {
		cluster, namespace string
		apply              model.Apply
		helm               model.HelmMajor
	}
	f := fmt.Sprintf
	clientSide, serverSide := model.Apply{Method: model.ClientSide, Release: true, Prune: true}, model.Apply{Method: model.ServerSide, Release: true, Prune: true}
	synced := model.Apply{Method: model.ClientSide}
	for _, c := range []struct {
		deployer, installed string
		want                facts
	}{
		{f(kustomization, "targetNamespace: shop, prune: true"), "", facts{cluster: "top/*", apply: model.Apply{Method: model.ServerSide, Prune: true}}},
		{f(kustomization, "force: true, kubeConfig: {secretRef: {name: edge}}"), "", facts{cluster: "top/* > flux/edge", apply: model.Apply{Method: model.ServerSide, Force: true}}},
		{f(release, ""), "", facts{"top/*", "flux", clientSide, model.EitherHelm}},
		{f(release, "targetNamespace: shop"), f(controller, "v1.4.5"), facts{"top/*", "shop", clientSide, model.Helm3}},
		{f(release, ""), f(controller, "v1.5.0"), facts{"top/*", "flux", serverSide, model.Helm4}},
		{f(release, ""), f(controller, "v1.5.0") + "\n---\n" + f(controller, "v1.4.5"), facts{"top/*", "flux", clientSide, model.EitherHelm}},
		{f(release, "install: {serverSideApply: false}"), f(instance, "2.8.x"), facts{"top/*", "flux", clientSide, model.Helm4}},
		{f(release, ""), f(instance, "2.x"), facts{"top/*", "flux", clientSide, model.EitherHelm}},
		{f(application, "chart", ""), f(argo, "v3.4.2"), facts{"top/* > edge", "shop", synced, model.Helm3}},
		{f(application, "chart", ""), f(argo, "v3.5.0"), facts{"top/* > edge", "shop", synced, model.Helm4}},
		{f(application, "chart", ""), f(argo, "stable"), facts{"top/* > edge", "shop", synced, model.EitherHelm}},
		{f(application, "chart", ""), f(argoChart, "9.2.2"), facts{"top/* > edge", "shop", synced, model.Helm3}},
		{f(application, "chart", ""), f(argoChart, "10.1.1"), facts{"top/* > edge", "shop", synced, model.EitherHelm}},
		{f(application, "plain", "syncPolicy: {automated: {prune: true}, syncOptions: [ServerSideApply=true]}"), "",
			facts{cluster: "top/* > edge", namespace: "shop", apply: model.Apply{Method: model.ServerSide, Prune: true}}},
		{f(application, "plain", "syncPolicy: {syncOptions: [Replace=true, Force=true]}"), "", facts{cluster: "top/* > edge", namespace: "shop", apply: model.Apply{Force: true}}},
	} {
		const object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}"
		units := deployedUnits(t, fstest.MapFS{
			"top/a.yaml": {Data: []byte(c.deployer)}, "installed/a.yaml": {Data: []byte(c.installed)}, "plain/a.yaml": {Data: []byte(object)},
			"chart/Chart.yaml": {Data: []byte("{apiVersion: v2, name: a, version: 1.0.0}")}, "chart/templates/a.yaml": {Data: []byte(object)},
		})
		if len(units) != 1 || len(units[0].Objects) != 1 {
			t.Fatalf("%s\ndeploys %d units, or not one object", c.deployer, len(units))
		}
		got := facts{cluster: units[0].Cluster, namespace: units[0].Namespace, apply: units[0].Apply}
		if render, isChart := model.StageOf[*helm.Render](units[0]); isChart {
			got.helm = render.Release.Helm
		}
		if got != c.want {
			t.Errorf("%s\nbeside %q\n got %+v\nwant %+v", c.deployer, c.installed, got, c.want)
		}
	}
}

func TestAnObjectBesideItsRootIsFollowedOnce(t *testing.T) {
	const application = "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %[1]s}\n" +
		"spec: {source: {repoURL: 'https://example.com/a.git', path: %[1]s}}\n"
	units := deployedUnits(t, fstest.MapFS{
		"apps/all.yaml": {Data: []byte(fmt.Sprintf(application, "apps") + fmt.Sprintf(application, "web"))},
		"web/a.yaml":    {Data: []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}")},
	})
	if len(units) != 2 || units[0].Cluster != "apps" || units[1].Cluster != "apps" {
		t.Errorf("got %d units, want two in the cluster apps", len(units))
	}
}

// So many resources are built in batches, which must not hide a name that two of them share.
func TestALongListOfResourcesIsBuiltAsAWhole(t *testing.T) {
	const count = 200
	object := func(n int) string {
		return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: map-%d, namespace: default}\n", n)
	}
	files := fstest.MapFS{
		"sync.yaml":     {Data: []byte("apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\nspec: {sourceRef: {kind: GitRepository, name: flux-system}, path: maps}")},
		"maps/all.yaml": {Data: []byte(repeated(count, object))},
	}
	unit := deployedUnits(t, files)[0]
	if len(unit.Objects) != count || len(unit.Problems) > 0 {
		t.Fatalf("got %d objects and %q", len(unit.Objects), describe(unit.Problems))
	}
	for n, built := range unit.Objects {
		if built.Name() != fmt.Sprint("map-", n) {
			t.Fatalf("object %d is %s", n, built)
		}
	}
	files["maps/more.yaml"] = &fstest.MapFile{Data: []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map-0}")}
	if problems := deployedUnits(t, files)[0].Problems; len(problems) != 1 || problems[0].Rule.ID != "kustomize-build" {
		t.Errorf("a repeated name gives %q", describe(problems))
	}
}

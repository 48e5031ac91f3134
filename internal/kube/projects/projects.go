// Package projects describes the custom resources of popular projects, from tables
// that `make tables` generates, and knows where each project publishes its CRDs.
package projects

import (
	"slices"
	"strings"
	"sync"
)

// A Project publishes some kinds under one series of version numbers.
type Project struct {
	Name string
	// outdated is set when the table is well behind the releases that people run.
	outdated bool

	table  string
	groups []string
	// repository is OWNER/NAME on GitHub.
	repository string
	// crds are the files of a release that hold its CRDs, below the repository's
	// address. VERSION stands for the release without its "v".
	crds []string
	// charts are those whose version is the project's, if they come from a place
	// that has the publisher in its name.
	charts    []string
	publisher string
	// image is run by the project's controller, and for nothing else.
	image string

	load func() *table
}

const asset, inTree = "releases/download/vVERSION/", "raw/vVERSION/"

func flux(controller, group string) *Project {
	name := controller + "-controller"
	return &Project{
		Name: "Flux's " + name, table: "flux-" + controller, groups: []string{group + ".toolkit.fluxcd.io"},
		repository: "fluxcd/" + name, crds: []string{asset + name + ".crds.yaml"}, image: "fluxcd/" + name,
	}
}

var all = []*Project{
	{
		Name: "Argo CD", table: "argo-cd", groups: []string{"argoproj.io"}, repository: "argoproj/argo-cd",
		crds: []string{inTree + "manifests/crds/application-crd.yaml", inTree + "manifests/crds/applicationset-crd.yaml", inTree + "manifests/crds/appproject-crd.yaml"},
	},
	{
		Name: "Argo Rollouts", table: "argo-rollouts", groups: []string{"argoproj.io"},
		repository: "argoproj/argo-rollouts", crds: []string{inTree + "manifests/install.yaml"}, image: "argoproj/argo-rollouts",
	},
	{
		Name: "cert-manager", table: "cert-manager", groups: []string{"cert-manager.io", "acme.cert-manager.io"},
		repository: "cert-manager/cert-manager", crds: []string{asset + "cert-manager.crds.yaml"},
		charts: []string{"cert-manager"}, publisher: "jetstack", image: "jetstack/cert-manager-controller",
	},
	{Name: "Cilium", table: "cilium", groups: []string{"cilium.io"}, repository: "cilium/cilium", charts: []string{"cilium"}, publisher: "cilium"},
	{
		Name: "CloudNativePG", table: "cloudnative-pg", groups: []string{"postgresql.cnpg.io"},
		repository: "cloudnative-pg/cloudnative-pg", crds: []string{inTree + "releases/cnpg-VERSION.yaml"}, image: "cloudnative-pg/cloudnative-pg",
	},
	{
		Name: "external-secrets", outdated: true, table: "external-secrets", groups: []string{"external-secrets.io", "generators.external-secrets.io"},
		repository: "external-secrets/external-secrets", crds: []string{inTree + "deploy/crds/bundle.yaml"},
		charts: []string{"external-secrets"}, publisher: "external-secrets", image: "external-secrets/external-secrets",
	},
	flux("helm", "helm"), flux("image-automation", "image"), flux("image-reflector", "image"),
	flux("kustomize", "kustomize"), flux("notification", "notification"), flux("source", "source"),
	{
		Name: "Gateway API", table: "gateway-api", groups: []string{"gateway.networking.k8s.io", "gateway.networking.x-k8s.io"},
		repository: "kubernetes-sigs/gateway-api", crds: []string{asset + "standard-install.yaml", asset + "experimental-install.yaml"},
	},
	{
		Name: "Istio", table: "istio", groups: []string{"networking.istio.io", "security.istio.io", "telemetry.istio.io", "extensions.istio.io"},
		repository: "istio/api", crds: []string{inTree + "kubernetes/customresourcedefinitions.gen.yaml"},
		charts: []string{"istiod"}, publisher: "istio", image: "istio/pilot",
	},
	{
		Name: "KEDA", table: "keda", groups: []string{"keda.sh", "eventing.keda.sh"},
		repository: "kedacore/keda", crds: []string{asset + "keda-VERSION-crds.yaml"}, charts: []string{"keda"}, publisher: "kedacore", image: "kedacore/keda",
	},
	{
		Name: "Kueue", outdated: true, table: "kueue", groups: []string{"kueue.x-k8s.io"},
		repository: "kubernetes-sigs/kueue", crds: []string{asset + "manifests.yaml"}, charts: []string{"kueue"}, publisher: "kueue", image: "kueue/kueue",
	},
	{
		Name: "Kyverno", table: "kyverno", groups: []string{"kyverno.io"},
		repository: "kyverno/kyverno", crds: []string{asset + "install.yaml"}, image: "kyverno/kyverno",
	},
	{Name: "the API of OLM", table: "olm", groups: []string{"operators.coreos.com"}},
	{
		Name: "OpenShift", outdated: true, table: "openshift",
		groups: []string{
			"apps.openshift.io", "build.openshift.io", "console.openshift.io", "image.openshift.io", "project.openshift.io",
			"quota.openshift.io", "route.openshift.io", "security.openshift.io", "user.openshift.io",
		},
	},
	{
		Name: "the Prometheus operator", table: "prometheus-operator", groups: []string{"monitoring.coreos.com"},
		repository: "prometheus-operator/prometheus-operator", crds: []string{asset + "stripped-down-crds.yaml"}, image: "prometheus-operator/prometheus-operator",
	},
	{
		Name: "Sealed Secrets", table: "sealed-secrets", groups: []string{"bitnami.com"}, repository: "bitnami-labs/sealed-secrets",
		crds: []string{inTree + "helm/sealed-secrets/crds/bitnami.com_sealedsecrets.yaml"}, image: "bitnami/sealed-secrets-controller",
	},
	{
		Name: "the Secrets Store CSI driver", table: "secrets-store-csi-driver", groups: []string{"secrets-store.csi.x-k8s.io"},
		repository: "kubernetes-sigs/secrets-store-csi-driver", charts: []string{"secrets-store-csi-driver"}, publisher: "secrets-store-csi-driver",
	},
	{Name: "Tekton Pipelines", table: "tekton", groups: []string{"tekton.dev"}, repository: "tektoncd/pipeline"},
	{
		Name: "Traefik", table: "traefik", groups: []string{"traefik.io"}, repository: "traefik/traefik",
		crds: []string{inTree + "docs/content/reference/dynamic-configuration/kubernetes-crd-definition-v1.yml"},
	},
}

var byGroup = sync.OnceValue(func() map[string][]*Project {
	index := map[string][]*Project{}
	for _, project := range all {
		project.load = sync.OnceValue(project.readTable)
		for _, group := range project.groups {
			index[group] = append(index[group], project)
		}
	}
	return index
})

// Kinds lists every version of every kind that the tables have for an API group.
// Only the tables of that group are read.
func Kinds(group string) (kinds []*Kind) {
	for _, project := range byGroup()[group] {
		kinds = append(kinds, project.load().kinds[group]...)
	}
	return kinds
}

// Find returns one version of a kind, or nil.
func Find(apiVersion, name string) *Kind {
	group, _, _ := strings.Cut(apiVersion, "/")
	for _, project := range byGroup()[group] {
		kinds := project.load().kinds[group]
		if at := slices.IndexFunc(kinds, func(k *Kind) bool { return k.Name == name && k.APIVersion == apiVersion }); at >= 0 {
			return kinds[at]
		}
	}
	return nil
}

// Defining returns the project that has a kind, or nil. A kind that is newer than
// the table still belongs to the only project of its group.
func Defining(group, name string) *Project {
	for _, kind := range Kinds(group) {
		if kind.Name == name {
			return kind.Project
		}
	}
	if only := byGroup()[group]; len(only) == 1 {
		return only[0]
	}
	return nil
}

// Off is the setting that turns a project's table and CRDs off.
const Off = "off"

// ID is what the settings call the project.
func (p *Project) ID() string { return p.table }

// IDs lists those of all projects.
func IDs() (ids []string) {
	for _, project := range all {
		ids = append(ids, project.ID())
	}
	return ids
}

// Release names the newest release that the table was made from.
func (p *Project) Release() string { return p.load().release }

// String names the project and that release.
func (p *Project) String() string { return p.Name + " " + p.Release() }

// CRDFiles returns the paths of a release's CRDs on GitHub, or on a mirror of it.
func (p *Project) CRDFiles(release string) (paths []string) {
	for _, file := range p.crds {
		paths = append(paths, p.repository+"/"+strings.ReplaceAll(file, "VERSION", release))
	}
	return paths
}

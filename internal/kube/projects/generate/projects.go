package main

import "cmp"

// A project says where a table's types are.
type project struct {
	table, module string
	// releases are versions of the module, newest first. The table takes what any of them takes.
	releases []string
	// release names the newest one, where the module's version does not.
	release string
	license string
	// groups gives, for each API group, the folder that holds a package for each version.
	groups map[string]string
	// kinds is set where only some of the groups' kinds are wanted.
	kinds []string
	// instead names modules to read at another version than the project's go.mod asks for.
	instead []string

	// The rest records where the real CRDs differ from what the types say.

	// forms gives the JSON form of a package's types, of PACKAGE.Type, or of Type.field.
	forms map[string]string
	// moreWords gives, for Type.field, the words that another project adds to the CRD.
	moreWords map[string][]string
	// plain lists the types that have a decoder of their own, but the usual form.
	plain []string
	// optional lists, as Type.field, what may be left out after all.
	optional []string
	// typesOnly is set where the project's own server or webhook fills fields in and
	// corrects words, so that the markers promise less than it takes.
	typesOnly bool
}

func (p *project) licenseName() string { return cmp.Or(p.license, "Apache-2.0") }
func (p *project) releaseName() string { return cmp.Or(p.release, p.releases[0]) }

type groups = map[string]string

func flux(controller, group string, releases ...string) project {
	return project{
		table: "flux-" + controller, module: "github.com/fluxcd/" + controller + "-controller/api",
		releases: releases, groups: groups{group + ".toolkit.fluxcd.io": "."},
	}
}

// withFluxOperator allows the kinds that the Flux Operator patches into the CRDs that it installs.
func withFluxOperator(p project) project {
	kinds := []string{"FluxInstance", "ResourceSet", "ResourceSetInputProvider"}
	p.moreWords = map[string][]string{"CrossNamespaceObjectReference.kind": kinds, "ReceiverResource.kind": kinds}
	return p
}

var projects = []project{
	{
		table: "argo-cd", module: "github.com/argoproj/argo-cd/v3", releases: []string{"v3.6.7"},
		groups: groups{"argoproj.io": "pkg/apis/application"},
	},
	{
		table: "argo-rollouts", module: "github.com/argoproj/argo-rollouts", releases: []string{"v1.11.0", "v1.9.0"},
		groups: groups{"argoproj.io": "pkg/apis/rollouts"},
	},
	{
		table: "cert-manager", module: "github.com/cert-manager/cert-manager", releases: []string{"v1.21.3"},
		groups: groups{"cert-manager.io": "pkg/apis/certmanager", "acme.cert-manager.io": "pkg/apis/acme"},
	},
	{
		table: "cilium", module: "github.com/cilium/cilium", releases: []string{"v1.20.5", "v1.17.18"},
		groups: groups{"cilium.io": "pkg/k8s/apis/cilium.io"},
		forms:  map[string]string{"github.com/cilium/cilium/pkg/ip": "string"}, plain: []string{"Rule", "EndpointSelector", "ServiceSelector"},
	},
	{
		table: "cloudnative-pg", module: "github.com/cloudnative-pg/cloudnative-pg", releases: []string{"v1.30.2"},
		groups: groups{"postgresql.cnpg.io": "api"},
	},
	{
		table: "external-secrets", module: "github.com/external-secrets/external-secrets", releases: []string{"v0.16.2"},
		groups: groups{"external-secrets.io": "apis/externalsecrets", "generators.external-secrets.io": "apis/generators"},
		// Later releases keep their types in another module. This is what they have loosened.
		forms: map[string]string{"TemplateFrom.target": "string", "SecretStoreSpec.refreshInterval": "int-or-string"},
		optional: []string{
			"DopplerAuth.secretRef", "PulumiProvider.accessToken", "SecretServerProvider.password", "SecretServerProvider.username", "WebhookProvider.result",
		},
	},
	flux("helm", "helm", "v1.7.3", "v1.3.0"),
	flux("image-automation", "image", "v1.3.0", "v0.41.2"),
	flux("image-reflector", "image", "v1.3.0", "v0.35.2"),
	flux("kustomize", "kustomize", "v1.10.3", "v1.6.1"),
	withFluxOperator(flux("notification", "notification", "v1.10.2", "v1.6.0")),
	flux("source", "source", "v1.10.3", "v1.6.2"),
	{
		table: "gateway-api", module: "sigs.k8s.io/gateway-api", releases: []string{"v1.7.0", "v1.4.1"},
		groups: groups{"gateway.networking.k8s.io": "apis", "gateway.networking.x-k8s.io": "apisx"},
	},
	{
		table: "istio", module: "istio.io/client-go", releases: []string{"v1.32.0"}, instead: []string{"istio.io/api@v1.32.0"},
		groups: groups{
			"networking.istio.io": "pkg/apis/networking", "security.istio.io": "pkg/apis/security",
			"telemetry.istio.io": "pkg/apis/telemetry", "extensions.istio.io": "pkg/apis/extensions",
		},
	},
	{
		table: "keda", module: "github.com/kedacore/keda/v2", releases: []string{"v2.20.2", "v2.15.1"},
		groups: groups{"keda.sh": "apis/keda", "eventing.keda.sh": "apis/eventing"},
		kinds:  []string{"ScaledObject", "ScaledJob", "TriggerAuthentication", "ClusterTriggerAuthentication", "CloudEventSource", "ClusterCloudEventSource"},
	},
	{
		table: "kueue", module: "sigs.k8s.io/kueue", releases: []string{"v0.17.0"},
		groups: groups{"kueue.x-k8s.io": "apis/kueue"},
	},
	{
		table: "kyverno", module: "github.com/kyverno/kyverno", releases: []string{"v1.19.1", "v1.13.4"},
		groups: groups{"kyverno.io": "api/kyverno"},
	},
	{
		table: "olm", module: "github.com/operator-framework/api", releases: []string{"v0.47.1", "v0.30.0"},
		groups: groups{"operators.coreos.com": "pkg/operators"},
	},
	{
		table: "openshift", module: "github.com/openshift/api", releases: []string{"v0.0.0-20260213204242-d34f11c515b3"}, release: "of February 2026",
		groups: groups{
			"apps.openshift.io": "apps", "build.openshift.io": "build", "console.openshift.io": "console", "image.openshift.io": "image",
			"project.openshift.io": "project", "quota.openshift.io": "quota", "route.openshift.io": "route",
			"security.openshift.io": "security", "user.openshift.io": "user",
		},
		typesOnly: true,
	},
	{
		table: "prometheus-operator", module: "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring", releases: []string{"v0.95.2", "v0.92.1"},
		groups: groups{"monitoring.coreos.com": "."},
	},
	{
		table: "sealed-secrets", module: "github.com/bitnami-labs/sealed-secrets", releases: []string{"v0.40.0", "v0.27.1"},
		groups: groups{"bitnami.com": "pkg/apis/sealedsecrets"},
	},
	{
		table: "secrets-store-csi-driver", module: "sigs.k8s.io/secrets-store-csi-driver", releases: []string{"v1.6.0"},
		groups: groups{"secrets-store.csi.x-k8s.io": "apis"},
	},
	{
		table: "tekton", module: "github.com/tektoncd/pipeline", releases: []string{"v1.19.0"},
		groups: groups{"tekton.dev": "pkg/apis/pipeline"}, typesOnly: true,
	},
	{
		table: "traefik", module: "github.com/traefik/traefik/v3", releases: []string{"v3.8.3", "v3.6.12"}, license: "MIT",
		groups: groups{"traefik.io": "pkg/provider/kubernetes/crd/traefikio"},
	},
}

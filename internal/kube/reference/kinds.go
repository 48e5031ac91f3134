package reference

import (
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// A Kind is a kind of object, in any version.
type Kind struct{ Group, Name string }

// KindOf returns an object's kind.
func KindOf(object *model.Object) Kind { return Kind{object.Group(), object.Kind()} }

const (
	rbac        = "rbac.authorization.k8s.io"
	gatewayAPI  = "gateway.networking.k8s.io"
	certManager = "cert-manager.io"
	eso         = "external-secrets.io"
	fluxSource  = "source.toolkit.fluxcd.io"
	fluxImage   = "image.toolkit.fluxcd.io"
	fluxNotify  = "notification.toolkit.fluxcd.io"
	monitoring  = "monitoring.coreos.com"
	admission   = "admissionregistration.k8s.io"
)

// The kinds that rules treat apart.
var (
	ConfigMap      = Kind{"", "ConfigMap"}
	Secret         = Kind{"", "Secret"}
	Service        = Kind{"", "Service"}
	ServiceAccount = Kind{"", "ServiceAccount"}
	Role           = Kind{rbac, "Role"}
	ClusterRole    = Kind{rbac, "ClusterRole"}
	Kustomization  = Kind{"kustomize.toolkit.fluxcd.io", "Kustomization"}
	HelmRelease    = Kind{"helm.toolkit.fluxcd.io", "HelmRelease"}
)

var (
	claim          = Kind{"", "PersistentVolumeClaim"}
	deployment     = Kind{"apps", "Deployment"}
	statefulSet    = Kind{"apps", "StatefulSet"}
	ingress        = Kind{"networking.k8s.io", "Ingress"}
	gateway        = Kind{gatewayAPI, "Gateway"}
	certificate    = Kind{certManager, "Certificate"}
	issuer         = Kind{certManager, "Issuer"}
	clusterIssuer  = Kind{certManager, "ClusterIssuer"}
	externalSecret = Kind{eso, "ExternalSecret"}
	store          = Kind{eso, "SecretStore"}
	clusterStore   = Kind{eso, "ClusterSecretStore"}
	helmChart      = Kind{fluxSource, "HelmChart"}

	workloads = append(kindsIn("apps", "Deployment StatefulSet DaemonSet ReplicaSet"), Kind{"argoproj.io", "Rollout"})
	roles     = []Kind{Role, ClusterRole}
	issuers   = []Kind{issuer, clusterIssuer}
	stores    = []Kind{store, clusterStore}
	data      = []Kind{ConfigMap, Secret}
	sources   = kindsIn(fluxSource, "GitRepository OCIRepository HelmRepository Bucket HelmChart")
	routes    = kindsIn(gatewayAPI, "HTTPRoute GRPCRoute TLSRoute TCPRoute UDPRoute")
	bindings  = kindsIn(rbac, "RoleBinding ClusterRoleBinding")

	// families hold the kinds that people take for one another.
	families = [][]Kind{workloads, roles, issuers, stores, data, sources, {Kustomization, HelmRelease}}
)

func kindsIn(group, names string) (kinds []Kind) {
	for name := range strings.FieldsSeq(names) {
		kinds = append(kinds, Kind{group, name})
	}
	return kinds
}

// Family returns the kinds that may be meant where k is written, k among them.
func (k Kind) Family() []Kind {
	if i := slices.IndexFunc(families, func(family []Kind) bool { return slices.Contains(family, k) }); i >= 0 {
		return families[i]
	}
	return []Kind{k}
}

// IsFlux reports whether one of Flux's controllers serves the kind.
func (k Kind) IsFlux() bool { return strings.HasSuffix(k.Group, ".toolkit.fluxcd.io") }

// IsShared reports whether a cluster has few objects of the kind, which serve many.
func (k Kind) IsShared() bool { return k == gateway || k == clusterIssuer || k == clusterStore }

// IsOnlyNamed reports whether an object of the kind does nothing unless one of the
// references that are known here names it.
func (k Kind) IsOnlyNamed() bool { return k == Role || slices.Contains(sources, k) }

// IsWorkload reports whether the kind's pods are just as its template has them.
func (k Kind) IsWorkload() bool {
	return slices.Contains(workloads, k) || k.Group == "batch" || k == Kind{"", "Pod"} || k == Kind{"", "ReplicationController"}
}

// MayMakeAnything reports whether an operator that the tables do not describe acts
// on the kind.
func (k Kind) MayMakeAnything() bool {
	switch {
	case !strings.Contains(k.Group, "."), k.IsFlux(), k.IsWorkload():
		return false
	case k == gateway:
		return true // its controller makes a Service and pods
	case len(rowsByKind[k])+len(makersByKind[k]) > 0, len(k.Family()) > 1:
		return false
	case k.Group == monitoring:
		return !strings.HasSuffix(k.Name, "Monitor") && k.Name != "PrometheusRule"
	case k.Group == "argoproj.io":
		return !strings.HasPrefix(k.Name, "App")
	}
	return !strings.HasSuffix(k.Group, ".k8s.io") && !strings.HasSuffix(k.Name, "Policy")
}

// A Place is a namespace, or the whole cluster for the zero value. One that is not
// known is the same only for objects that are applied together.
type Place struct {
	// Namespace is as it is written, so it may be empty or hold a placeholder.
	Namespace string
	within    string
}

// IsKnown reports whether the place is surely none of the other known ones.
func (p Place) IsKnown() bool { return p.within == "" }

// PlaceIn returns the place that a namespace stands for in a unit.
func PlaceIn(unit *model.Unit, namespace string) Place {
	// A release whose namespace is not known is rendered for "default".
	if unit.Apply.Release && unit.Namespace == "" && namespace == "default" {
		namespace = ""
	}
	if namespace == "" || model.Placeholder(namespace) != "" {
		return Place{namespace, Batch(unit)}
	}
	return Place{Namespace: namespace}
}

// PlaceOf returns the place of a namespaced object.
func PlaceOf(m model.Member) Place { return PlaceIn(m.Unit, m.Namespace()) }

// Batch is the same for the units of a cluster that are applied at one go: a unit,
// or the plain files of a folder.
func Batch(unit *model.Unit) string {
	if unit.Deployer == "" {
		return "."
	}
	return unit.ID
}

// In returns the ID of the same name under another kind, as seen from a place.
func (id ID) In(kind Kind, place Place) ID {
	if kind == ClusterRole || kind == clusterIssuer || kind == clusterStore {
		place = Place{}
	}
	return ID{kind, place, id.Name}
}

func idIn(unit *model.Unit, kind Kind, namespace, name string) ID {
	return ID{Name: name}.In(kind, PlaceIn(unit, namespace))
}

// IDOf returns the ID by which references name an object.
func IDOf(m model.Member) ID { return idIn(m.Unit, KindOf(m.Object), m.Namespace(), m.Name()) }

package reference

import (
	"maps"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Target is an object that will be in the cluster. Its Member is that object, or
// the one from which a controller makes it.
type Target struct {
	model.Member
	ID ID
	// Path leads to the name.
	Path source.Path
	// Everywhere is set when it is copied into namespaces that are not known.
	Everywhere bool

	maker *maker
}

var ownName = source.Path{"metadata", "name"}

// A maker describes the objects that a controller makes from one kind.
type maker struct {
	from, makes Kind
	// at are patterns of the name. The first that matches counts.
	at []string
	// onlyWith, if set, starts an annotation without which nothing is made.
	onlyWith   string
	everywhere bool
	use        Use
	// keys is nil if they are never known.
	keys func(*model.Object) (keys []Part, isAll bool)
}

var makers = []maker{
	{from: externalSecret, makes: Secret, at: []string{"spec.target.name", "metadata.name"}, keys: externalKeys},
	{from: Kind{"bitnami.com", "SealedSecret"}, makes: Secret, at: []string{"spec.template.metadata.name", "metadata.name"}, keys: sealedKeys},
	{from: certificate, makes: Secret, at: []string{"spec.secretName"}, use: TLS},
	{from: ingress, makes: Secret, at: []string{"spec.tls[].secretName"}, onlyWith: certManager + "/", use: TLS},
	{from: ingress, makes: Secret, at: []string{"spec.tls[].secretName"}, onlyWith: "kubernetes.io/tls-acme", use: TLS},
	{from: gateway, makes: Secret, at: []string{"spec.listeners[].tls.certificateRefs[].name"}, onlyWith: certManager + "/", use: TLS},
	{from: Kind{eso, "ClusterExternalSecret"}, makes: Secret, at: []string{"spec.externalSecretSpec.target.name", "spec.externalSecretName", "metadata.name"}, everywhere: true},
	{from: Kind{"trust.cert-manager.io", "Bundle"}, makes: ConfigMap, at: []string{"metadata.name"}, everywhere: true},
	{from: Kind{"trust.cert-manager.io", "Bundle"}, makes: Secret, at: []string{"metadata.name"}, everywhere: true},
	{from: Kind{"kyverno.io", "ClusterPolicy"}, makes: Secret, at: []string{"spec.rules[].generate.name"}, everywhere: true},
	{from: Kind{"kyverno.io", "ClusterPolicy"}, makes: ConfigMap, at: []string{"spec.rules[].generate.name"}, everywhere: true},
	{from: Kind{"secrets-store.csi.x-k8s.io", "SecretProviderClass"}, makes: Secret, at: []string{"spec.secretObjects[].secretName"}},
}

var makersByKind = func() map[Kind][]*maker {
	byKind := map[Kind][]*maker{}
	for i, m := range makers {
		byKind[m.from] = append(byKind[m.from], &makers[i])
	}
	return byKind
}()

// TargetsOf returns an object itself, and what controllers make from it.
func TargetsOf(m model.Member) []*Target {
	copied := isCopied(m.Object)
	targets := []*Target{{Member: m, ID: IDOf(m), Path: ownName, Everywhere: copied}}
	for _, maker := range makersByKind[KindOf(m.Object)] {
		if maker.onlyWith != "" && !hasKeyWith(m.Data, source.Path{"metadata", "annotations"}, maker.onlyWith) {
			continue
		}
		before := len(targets)
		for i := 0; i < len(maker.at) && len(targets) == before; i++ {
			Each(m.Data, nil, maker.at[i], func(path source.Path, value any) {
				if name, _ := value.(string); name != "" {
					id := ID{maker.makes, PlaceOf(m), name}
					targets = append(targets, &Target{Member: m, ID: id, Path: path, Everywhere: copied || maker.everywhere, maker: maker})
				}
			})
		}
	}
	return targets
}

// annotationsOfProducts are where an object has its own annotations, or those of what it makes.
var annotationsOfProducts = []source.Path{
	{"metadata", "annotations"}, {"spec", "secretTemplate", "annotations"},
	{"spec", "target", "template", "metadata", "annotations"}, {"spec", "template", "metadata", "annotations"},
}

func isCopied(object *model.Object) bool {
	return slices.ContainsFunc(annotationsOfProducts, func(at source.Path) bool {
		return hasKeyWith(object.Data, at, "reflector.", "replicator.", "kubed.")
	})
}

func hasKeyWith(data map[string]any, at source.Path, words ...string) bool {
	for key := range source.Get[map[string]any](data, at...) {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(key, word) }) {
			return true
		}
	}
	return false
}

// IsMade reports whether a controller makes the target from its Member.
func (t *Target) IsMade() bool { return t.maker != nil }

// Suits reports whether nothing in a Secret's type speaks against a use.
func (t *Target) Suits(use Use) bool {
	typed := source.Get[string](t.Data, "type") + source.Get[string](t.Data, "spec", "target", "template", "type")
	switch use {
	case TLS:
		return typed == "kubernetes.io/tls" || t.IsMade() && t.maker.use == TLS
	case Pull:
		return strings.HasPrefix(typed, "kubernetes.io/docker")
	default:
		return true
	}
}

var partsByKind = map[Kind][]partField{
	Service: {{PortNumber, "spec.ports[].port"}, {PortName, "spec.ports[].name"}},
	gateway: {{Listener, "spec.listeners[].name"}, {ListenerPort, "spec.listeners[].port"}},
}

// Parts returns the target's keys, ports or listeners, and whether it has no others.
func (t *Target) Parts() (parts []Part, isAll bool) {
	switch {
	case t.IsMade() && t.maker.keys == nil:
	case t.IsMade():
		parts, isAll = t.maker.keys(t.Object)
	case slices.Contains(data, t.ID.Kind):
		parts, isAll = keysIn(t.Data, source.Path{"data"}, source.Path{"stringData"}, source.Path{"binaryData"}), !isFilledLater(t.Object)
	default:
		for _, field := range partsByKind[t.ID.Kind] {
			parts = append(parts, field.read(t.Data, nil)...)
		}
		isAll = source.Get[string](t.Data, "spec", "type") != "ExternalName"
	}
	// An empty object is there for something else to fill.
	return parts, isAll && len(parts) > 0 && !t.Partial && !t.MayBePatch &&
		!slices.ContainsFunc(parts, func(part Part) bool { return model.Placeholder(part.Name) != "" })
}

// fillers are in the labels and annotations that ask a controller to add keys, or a
// deployer to leave those of others alone.
var fillers = []string{"copyFrom", "replicat", "reflect", "inject", "generat", "sealedsecrets.", "fluxcd.io/ssa", "kubernetes.io/service-account"}

func isFilledLater(object *model.Object) bool {
	return hasKeyWith(object.Data, source.Path{"metadata", "annotations"}, fillers...) || hasKeyWith(object.Data, source.Path{"metadata", "labels"}, fillers...)
}

func keysIn(data map[string]any, fields ...source.Path) (keys []Part) {
	for _, field := range fields {
		for _, key := range slices.Sorted(maps.Keys(source.Get[map[string]any](data, field...))) {
			keys = append(keys, Part{Key, key, field.Child(key)})
		}
	}
	return keys
}

func sealedKeys(object *model.Object) ([]Part, bool) {
	return keysIn(object.Data, source.Path{"spec", "encryptedData"}, source.Path{"spec", "template", "data"}), true
}

// externalKeys follows the operator: a template's keys replace those that are fetched.
func externalKeys(object *model.Object) (keys []Part, isAll bool) {
	target := source.Get[map[string]any](object.Data, "spec", "target")
	keys = keysIn(object.Data, source.Path{"spec", "target", "template", "data"})
	isAll = target["creationPolicy"] != "Merge" && target["creationPolicy"] != "None" && source.IsEmpty(source.Get[any](target, "template", "templateFrom"))
	if len(keys) > 0 && source.Get[string](target, "template", "mergePolicy") != "Merge" {
		return keys, isAll
	}
	keys = append(keys, partField{Key, "spec.data[].secretKey"}.read(object.Data, nil)...)
	return keys, isAll && source.IsEmpty(source.Get[any](object.Data, "spec", "dataFrom"))
}

package admit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/projects"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

// A Request creates an object of the repository, or one that a controller makes from
// a template in it. It serves one goroutine.
type Request struct {
	// From is the repository's object.
	From model.Member
	// Sent is what the server receives. It has no Origin.
	Sent *model.Object

	cluster *Cluster
	// template is the path in From of what a controller sends, and else nil.
	template source.Path
	// mayBeAddedTo is set when that controller may complete the template.
	mayBeAddedTo bool
	resource     *Resource
	seen         map[string]any
}

// IsInstalled is false for a chart's tests and for the settings of tools.
func IsInstalled(object *model.Object) bool {
	events := strings.Split(object.Annotation("helm.sh/hook"), ",")
	return kube.IsForServer(object) && slices.ContainsFunc(events, func(event string) bool { return !strings.HasPrefix(strings.TrimSpace(event), "test") })
}

// Requests returns the request for an object, and then those for its pods and claims.
// There are none for an object that is not whole, or not installed.
func (c *Cluster) Requests(member model.Member) []*Request {
	if member.Partial || member.MayBePatch || !IsInstalled(member.Object) {
		return nil
	}
	own := &Request{From: member, cluster: c, Sent: &model.Object{Data: maps.Clone(member.Data)}}
	delete(own.Sent.Data, "sops")
	labels, annotations := deployersMarks(member)
	own.Sent.Data["metadata"] = marked(member.Data["metadata"], labels, annotations)
	return append([]*Request{own}, own.fromTemplates()...)
}

// IsMade reports whether a controller sends the request, once the object is stored.
func (r *Request) IsMade() bool { return r.template != nil }

// Subject names what is refused, as in "the pods of this Deployment".
func (r *Request) Subject() string {
	switch {
	case !r.IsMade():
		return "this " + r.From.Kind()
	case r.IsPod():
		return "the pods of this " + r.From.Kind()
	}
	return "the claims of this " + r.From.Kind()
}

// IsPod reports whether the request creates a pod.
func (r *Request) IsPod() bool { return r.Sent.APIVersion() == "v1" && r.Sent.Kind() == "Pod" }

// Namespace returns the name of the request's namespace, if it is known.
func (r *Request) Namespace() (name string, known bool) {
	name = r.From.Namespace()
	return name, name != "" && model.Placeholder(name) == ""
}

// Writes reports whether the repository's text sets a field of the request.
func (r *Request) Writes(path source.Path) bool {
	value, _ := r.template.Child(path...).Lookup(r.From.Data)
	return value != nil
}

// Decode returns a built-in object as its version's Go type, with its defaults, or nil.
func (r *Request) Decode() runtime.Object { return decodeWith(server.Decode, r.builtIn(), r.Sent.Data) }

// DecodeInternal is Decode for the internal type.
func (r *Request) DecodeInternal() runtime.Object {
	return decodeWith(server.DecodeInternal, r.builtIn(), r.Sent.Data)
}

func (r *Request) builtIn() *api.Kind {
	return r.cluster.server.API.Kind(r.Sent.APIVersion(), r.Sent.Kind())
}

// A Resource is how the server knows a kind.
type Resource struct {
	schema.GroupVersionResource
	Namespaced bool
	// Guessed is set when nothing at hand defines the kind.
	Guessed bool

	crd *model.Object
}

// Resource may have to build the units that define CRDs, so ask for it late.
func (r *Request) Resource() Resource {
	if r.resource == nil {
		found := r.cluster.ResourceOf(r.Sent)
		r.resource = &found
	}
	return *r.resource
}

// ResourceOf returns how the server knows an object's kind.
func (c *Cluster) ResourceOf(object *model.Object) Resource {
	version := schema.GroupVersion{Group: object.Group(), Version: object.Version()}
	if kind := api.AnyKind(object.APIVersion(), object.Kind()); kind != nil {
		return Resource{GroupVersionResource: version.WithResource(kind.Resource), Namespaced: kind.Namespaced}
	}
	if crds := c.server.CRDs(version.Group, object.Kind()); len(crds) > 0 {
		plural := source.Get[string](crds[0].Data, "spec", "names", "plural")
		return Resource{GroupVersionResource: version.WithResource(plural), Namespaced: source.Get[string](crds[0].Data, "spec", "scope") != "Cluster", crd: crds[0]}
	}
	guessed, _ := meta.UnsafeGuessKindToResource(version.WithKind(object.Kind()))
	if name := strings.ToLower(object.Kind()); strings.HasSuffix(name, "ay") || strings.HasSuffix(name, "ey") {
		guessed.Resource = name + "s" // and not "gatewaies"
	}
	if kind := projects.Find(object.APIVersion(), object.Kind()); kind != nil {
		return Resource{GroupVersionResource: guessed, Namespaced: kind.Namespaced}
	}
	return Resource{GroupVersionResource: guessed, Namespaced: !strings.HasPrefix(object.Kind(), "Cluster"), Guessed: true}
}

// namespaceSent stands in for a namespace that is not known. A Namespace is its own.
func (r *Request) namespaceSent() string {
	switch {
	case r.isNamespace():
		return r.Sent.Name()
	case !r.Resource().Namespaced:
		return ""
	}
	return cmp.Or(r.From.Namespace(), "default")
}

func (r *Request) isNamespace() bool {
	return r.Sent.APIVersion() == "v1" && r.Sent.Kind() == "Namespace"
}

// deployersMarks returns the labels and annotations that a deployer adds as it applies.
func deployersMarks(member model.Member) (labels, annotations map[string]string) {
	labels, annotations = map[string]string{}, map[string]string{}
	unit, owner := member.Unit, cmp.Or(member.Unit.Owner, &model.Object{})
	if unit.Apply.Release {
		labels["app.kubernetes.io/managed-by"] = "Helm"
		annotations["meta.helm.sh/release-name"], annotations["meta.helm.sh/release-namespace"] = owner.Name(), unit.Namespace
	}
	switch unit.Deployer {
	case model.Flux:
		labels[owner.Group()+"/name"], labels[owner.Group()+"/namespace"] = owner.Name(), owner.Namespace()
	case model.ArgoCD:
		annotations["argocd.argoproj.io/tracking-id"] = owner.Name() + ":" + member.Group() + "/" + member.Kind() + ":" + member.Namespace() + "/" + member.Name()
	}
	return labels, annotations
}

// marked returns a copy of some metadata with further labels and annotations.
func marked(metadata any, labels, annotations map[string]string) map[string]any {
	copied := map[string]any{}
	maps.Copy(copied, source.Get[map[string]any](metadata))
	for field, marks := range map[string]map[string]string{"labels": labels, "annotations": annotations} {
		if len(marks) == 0 {
			continue
		}
		all := map[string]any{}
		for key, value := range marks {
			all[key] = value
		}
		maps.Copy(all, source.Get[map[string]any](metadata, field))
		copied[field] = all
	}
	return copied
}

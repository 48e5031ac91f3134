package admit

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

// Seen returns the object as a validating policy sees it, or nil if it does not decode.
func (r *Request) Seen() map[string]any {
	if r.seen != nil {
		return r.seen
	}
	data, metadata := maps.Clone(r.Sent.Data), marked(r.Sent.Data["metadata"], nil, nil)
	data["metadata"] = metadata
	if delete(metadata, "namespace"); r.Resource().Namespaced {
		metadata["namespace"] = r.namespaceSent()
	}
	if prefix := source.Get[string](metadata, "generateName"); r.Sent.Name() == "" {
		metadata["name"] = prefix + "xxxxx"
	}
	if api.IsBuiltInGroup(r.Sent.Group()) {
		r.seen = r.seenBuiltIn(data)
	} else if definition := r.definition(); definition == nil {
		r.seen = data
	} else if decoded, _, failure := definition.Decode(data, r.From.Unit.MethodOf(r.From.Object)); failure == nil {
		r.seen = decoded.Object
	}
	return r.seen
}

func (r *Request) seenBuiltIn(data map[string]any) map[string]any {
	kind := r.builtIn()
	object := decodeWith(server.DecodeInternal, kind, data)
	if object == nil {
		return nil
	}
	if pod, isPod := object.(*core.Pod); isPod {
		r.cluster.Limits(r.From).Default(pod)
		pod.Spec.ServiceAccountName = cmp.Or(pod.Spec.ServiceAccountName, "default")
	}
	prepared, _ := server.Prepare(kind, object) // nil says that it failed
	return prepared
}

func (r *Request) definition() *server.Definition {
	if crd := r.Resource().crd; crd != nil {
		return kube.DefinitionOf(r.cluster.server, crd, r.Sent.Version())
	}
	return nil
}

// filledIn lists, by kind, what other plugins and the allocators may set from the cluster's state.
var filledIn = map[string][]any{
	"Pod":                   {"tolerations", "priority", "priorityClassName", "preemptionPolicy", "overhead", "nodeSelector", "affinity", "imagePullSecrets", "volumes", "volumeMounts", "hostname", "subdomain"},
	"PersistentVolumeClaim": {"storageClassName", "finalizers"},
	"Ingress":               {"ingressClassName"},
	"Service":               {"clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "nodePort", "healthCheckNodePort"},
}

// mayBeFilledIn reports whether the server may set a field that is not written.
func (r *Request) mayBeFilledIn(path source.Path) bool {
	switch {
	case r.Writes(path) || len(path) == 0:
		return false
	case path[0] == "metadata":
		return path.Key() == "managedFields" || path.Key() == "generation" && !api.IsBuiltInGroup(r.Sent.Group())
	case !api.IsBuiltInGroup(r.Sent.Group()):
		return r.definition() == nil // whose defaults are not known
	}
	return slices.Contains(filledIn[r.Sent.Kind()], path[len(path)-1])
}

// namespaceObject returns nil for a request that has none.
func (r *Request) namespaceObject() (object *corev1.Namespace, known bool) {
	if !r.Resource().Namespaced {
		return nil, true
	}
	name := r.From.Namespace()
	namespace := r.cluster.Namespace(name)
	if namespace == nil || namespace.Unsure {
		return nil, false
	}
	object = &corev1.Namespace{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: namespace.Labels, Annotations: namespace.Annotations},
		Spec:       corev1.NamespaceSpec{Finalizers: []corev1.FinalizerName{corev1.FinalizerKubernetes}},
		Status:     corev1.NamespaceStatus{Phase: corev1.NamespaceActive},
	}
	for _, definition := range namespace.definitions {
		if HasPlaceholder(definition.Data["metadata"]) {
			return object, false
		}
	}
	return object, true
}

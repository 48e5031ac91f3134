package admit

import (
	"cmp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// A controller is the kind that owns a workload's pods, and the labels that it adds.
type controller struct {
	apiVersion, kind string
	labels           []string
}

var (
	byReplicaSet = controller{"apps/v1", "ReplicaSet", []string{"pod-template-hash"}}
	byJob        = controller{"batch/v1", "Job", []string{"job-name", "controller-uid", "batch.kubernetes.io/job-name", "batch.kubernetes.io/controller-uid"}}
	controllers  = map[string]controller{
		"Deployment": byReplicaSet, "Rollout": byReplicaSet, "Job": byJob, "CronJob": byJob, "ScaledJob": byJob,
		"DaemonSet":   {"apps/v1", "DaemonSet", []string{"controller-revision-hash", "pod-template-generation"}},
		"StatefulSet": {"apps/v1", "StatefulSet", []string{"controller-revision-hash", "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index"}},
	}
)

func (r *Request) fromTemplates() (made []*Request) {
	object := r.From.Object
	isBuiltIn := api.IsBuiltInGroup(object.Group())
	// A policy's templates are patterns, and those of a kind without a namespace run elsewhere.
	if object.Kind() == "Pod" || object.Kind() == "PodTemplate" || strings.HasSuffix(object.Kind(), "Policy") || strings.HasPrefix(object.Kind(), "Cluster") {
		return nil
	}
	for _, spec := range object.PodSpecs() {
		if template := spec.Parent(); strings.Contains(strings.ToLower(template.Key()), "template") && !isInManifest(object, template) {
			pod := r.made("Pod", template)
			pod.mayBeAddedTo = !isBuiltIn && !kube.UsesTemplateAsWritten(object)
			made = append(made, pod)
		}
	}
	if isBuiltIn && object.Kind() == "StatefulSet" {
		for i := range source.Get[[]any](object.Data, "spec", "volumeClaimTemplates") {
			claim := r.made("PersistentVolumeClaim", source.Path{"spec", "volumeClaimTemplates", i})
			claim.Sent.Data["metadata"] = marked(claim.Sent.Data["metadata"], Texts(object.Data, "spec", "selector", "matchLabels"), nil)
			made = append(made, claim)
		}
	}
	return made
}

// isInManifest reports whether a path leads into a whole manifest that an object
// carries, which may be meant for any cluster or namespace.
func isInManifest(object *model.Object, path source.Path) bool {
	for ; len(path) > 0; path = path.Parent() {
		if source.Get[string](object.Data, path.Child("apiVersion")...) != "" {
			return true
		}
	}
	return false
}

func (r *Request) made(kind string, template source.Path) *Request {
	written := source.Get[map[string]any](r.From.Data, template...)
	name, labels := cmp.Or(r.From.Name(), "generated"), map[string]string{}
	by := controller{apiVersion: r.From.APIVersion(), kind: r.From.Kind()}
	if known, has := controllers[by.kind]; has && kind == "Pod" {
		by = known
	}
	for _, label := range by.labels {
		labels[label] = "0"
	}
	metadata := marked(written["metadata"], labels, nil)
	metadata["name"], metadata["generateName"] = name+"-xxxxx", name+"-"
	if kind == "Pod" {
		metadata["ownerReferences"] = []any{map[string]any{"apiVersion": by.apiVersion, "kind": by.kind, "name": name, "uid": "0", "controller": true}}
	}
	sent := &model.Object{Data: map[string]any{"apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": written["spec"]}}
	return &Request{From: r.From, Sent: sent, cluster: r.cluster, template: template}
}

package trace

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// conflicts returns the fields that cannot stand beside the one at a path. The
// API server names only one of such a pair, and after a merge it is often the
// one that the base had right.
func conflicts(data map[string]any, path source.Path) []source.Path {
	parent, key := path.Parent(), path.Key()
	siblings := source.Get[map[string]any](data, parent...)
	var keys []string
	switch {
	case key == "valueFrom" && steps.TextAt(siblings, "value") != "":
		keys = []string{"value"}
	case key == "rollingUpdate" && (siblings["type"] == "Recreate" || siblings["type"] == "OnDelete"):
		keys = []string{"type"}
	case key == "nodePort" && steps.TextAt(data, "spec", "type") == "ClusterIP",
		key == "clusterIP" && siblings[key] == "None" && siblings["type"] != nil && siblings["type"] != "ClusterIP":
		return []source.Path{{"spec", "type"}}
	case key == "spec" && data["kind"] == "PodDisruptionBudget":
		if spec := source.Get[map[string]any](data, key); spec["minAvailable"] != nil && spec["maxUnavailable"] != nil {
			return []source.Path{path.Child("minAvailable"), path.Child("maxUnavailable")}
		}
	case source.IsCollection(siblings[key]) && isOneOf(parent):
		keys = slices.DeleteFunc(steps.SortedKeys(siblings), func(other string) bool { return other == key || !source.IsCollection(siblings[other]) })
	case key == "requests" || parent.Key() == "requests":
		return overLimit(data, path)
	case path.String() == "spec.template.metadata.labels" || path.String() == "spec.selector" || path.String() == "spec.selector.matchLabels":
		return unselected(data)
	}
	var paths []source.Path
	for _, key := range keys {
		paths = append(paths, parent.Child(key))
	}
	return paths
}

// isOneOf reports a volume, probe or hook, which takes just one source or action.
func isOneOf(path source.Path) bool {
	key := path.Key()
	return key == "" && path.Parent().Key() == "volumes" || strings.HasSuffix(key, "Probe") || key == "postStart" || key == "preStop" || key == "valueFrom"
}

// overLimit returns the requests that exceed their limits, and those limits.
func overLimit(data map[string]any, path source.Path) []source.Path {
	requests, names := path, steps.SortedKeys(source.Get[map[string]any](data, path...))
	if path.Key() != "requests" {
		requests, names = path.Parent(), []string{path.Key()}
	}
	var paths []source.Path
	for _, name := range names {
		request, limit := requests.Child(name), requests.Parent().Child("limits", name)
		requested, requestErr := resource.ParseQuantity(steps.TextAt(data, request...))
		allowed, limitErr := resource.ParseQuantity(steps.TextAt(data, limit...))
		if requestErr == nil && limitErr == nil && requested.AsApproximateFloat64() > allowed.AsApproximateFloat64() {
			paths = append(paths, request, limit)
		}
	}
	return paths
}

// unselected returns the labels in which a workload's selector and pods differ.
func unselected(data map[string]any) []source.Path {
	selector, pods := source.Path{"spec", "selector", "matchLabels"}, source.Path{"spec", "template", "metadata", "labels"}
	var paths []source.Path
	for _, label := range steps.SortedKeys(source.Get[map[string]any](data, selector...)) {
		if _, has := pods.Child(label).Lookup(data); !has {
			paths = append(paths, selector.Child(label))
		} else if steps.TextAt(data, pods.Child(label)...) != steps.TextAt(data, selector.Child(label)...) {
			paths = append(paths, selector.Child(label), pods.Child(label))
		}
	}
	return paths
}

package model

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// deepestPodSpec keeps the search out of the values and schemas that objects carry.
const deepestPodSpec = 7

// PodSpecs returns the paths of the object's pod specs. In a kind other than Pod,
// that is any "spec" with a list of containers, as a pod template has it.
func (o *Object) PodSpecs() (paths []source.Path) {
	// Every rule on pods asks for this, so the walk keeps one path and sorts only what it finds.
	var visit func(value any, path source.Path)
	visit = func(value any, path source.Path) {
		if len(path) > deepestPodSpec || path.Key() == "values" {
			return
		}
		switch value := value.(type) {
		case []any:
			for i, item := range value {
				if source.IsCollection(item) {
					visit(item, append(path, i))
				}
			}
		case map[string]any:
			if _, isPod := value["containers"].([]any); isPod && path.Key() == "spec" && (len(path) > 1 || o.Kind() == "Pod") {
				paths = append(paths, slices.Clip(slices.Clone(path)))
				return
			}
			for key, item := range value {
				if source.IsCollection(item) {
					visit(item, append(path, key))
				}
			}
		}
	}
	top := "spec"
	if o.Kind() == "PodTemplate" {
		top = "template"
	}
	if o.Kind() != CRDKind {
		visit(o.Data[top], append(make(source.Path, 0, deepestPodSpec+1), top))
	}
	slices.SortFunc(paths, source.Path.Compare)
	return paths
}

// Containers returns the paths of a pod spec's init containers and containers.
func (o *Object) Containers(spec source.Path) (paths []source.Path) {
	for _, list := range []string{"initContainers", "containers"} {
		for i := range source.Get[[]any](o.Data, spec.Child(list)...) {
			paths = append(paths, slices.Clip(spec.Child(list, i)))
		}
	}
	return paths
}

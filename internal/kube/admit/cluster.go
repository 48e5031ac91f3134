// Package admit makes the requests that a cluster's admission plugins would see, from
// what the cluster's part of the repository shows, and traces a refusal to its line.
package admit

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/kube/server"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// A Cluster indexes what bears on admission, each part when it is first asked for.
// It is safe for concurrent use.
type Cluster struct {
	whole      *model.Cluster
	server     *target.Server
	namespaces func() map[string]*Namespace
	mutators   func() []mutator
}

type clusterKey struct{}

// Of returns the index of a cluster.
func Of(whole *model.Cluster, cluster *target.Server) *Cluster {
	return model.Across(whole, clusterKey{}, func() *Cluster {
		c := &Cluster{whole: whole, server: cluster}
		c.namespaces, c.mutators = sync.OnceValue(c.findNamespaces), sync.OnceValue(c.findMutators)
		return c
	})
}

// Applied returns the objects of a kind that are meant to reach the cluster.
func (c *Cluster) Applied(group, kind string) (applied []model.Member) {
	for _, member := range c.whole.OfKind(kind) {
		if member.Group() == group && member.Unit.Purpose.Use.IsApplied() && IsInstalled(member.Object) {
			applied = append(applied, member)
		}
	}
	return applied
}

type byPlaceKey struct{ group, kind string }

// A place is a namespace. One that is not known is shared only by the objects of a unit.
type place struct{ namespace, unit string }

func placeOf(member model.Member) place {
	if namespace := member.Namespace(); namespace != "" && model.Placeholder(namespace) == "" {
		return place{namespace: namespace}
	}
	return place{member.Namespace(), member.Unit.ID}
}

// Beside is Applied for the namespace of another object.
func (c *Cluster) Beside(member model.Member, group, kind string) []model.Member {
	if len(c.whole.OfKind(kind)) == 0 {
		return nil
	}
	return model.Across(c.whole, byPlaceKey{group, kind}, func() map[place][]model.Member {
		byPlace := map[place][]model.Member{}
		for _, other := range c.Applied(group, kind) {
			byPlace[placeOf(other)] = append(byPlace[placeOf(other)], other)
		}
		return byPlace
	})[placeOf(member)]
}

// Typed decodes and defaults a built-in object as the stable version of its kind. It
// fails for one that is mistyped or not whole.
func Typed[T any](object *model.Object) (typed T, ok bool) {
	apiVersion := "v1"
	if object.Group() != "" {
		apiVersion = object.Group() + "/v1"
	}
	kind := api.AnyKind(apiVersion, object.Kind())
	if object.Partial {
		return typed, false
	}
	typed, ok = decodeWith(server.Decode, kind, object.Data).(T)
	return typed, ok
}

// decodeWith returns nil where a field is mistyped or misplaced, which has a finding of
// its own. The shape comes first, since the decoder never ends on some quantities.
func decodeWith(decode func(*api.Kind, map[string]any) (runtime.Object, error), kind *api.Kind, data map[string]any) runtime.Object {
	if kind == nil || kind.Type == nil {
		return nil
	}
	if shape := explain.CheckShape(api.Newest(), kind.Type, &model.Object{Data: data}); shape.IsWhole() {
		if decoded, err := decode(kind, shape.Repaired); err == nil {
			return decoded
		}
	}
	return nil
}

// A Namespace is what all the definitions of one say together.
type Namespace struct {
	Labels, Annotations map[string]string
	// Unsure is set when they contradict one another, or one is not whole.
	Unsure bool

	definitions []*model.Object
}

// LabelAt returns where a label is set.
func (n *Namespace) LabelAt(key string) source.Span {
	path := source.Path{"metadata", "labels", key}
	for _, definition := range n.definitions {
		if _, has := path.Lookup(definition.Data); has {
			return definition.Origin.Locate(path, source.Value).Span
		}
	}
	return source.Span{}
}

// Namespace returns nil for a namespace that the cluster's units do not define.
func (c *Cluster) Namespace(name string) *Namespace { return c.namespaces()[name] }

// A namespaceManager is a stage whose deployer makes the unit's namespace.
type namespaceManager interface {
	model.Stage
	ManagedNamespace() *model.Object
}

// ManagedNamespace returns the Namespace that a unit's deployer makes for it, or nil.
// A manifest of the unit's own takes its place.
func ManagedNamespace(unit *model.Unit) *model.Object {
	manager, has := model.StageOf[namespaceManager](unit)
	if !has {
		return nil
	}
	managed := manager.ManagedNamespace()
	if managed == nil || slices.ContainsFunc(unit.Objects, func(o *model.Object) bool { return o.Kind() == "Namespace" && o.Name() == managed.Name() }) {
		return nil
	}
	return managed
}

func (c *Cluster) findNamespaces() map[string]*Namespace {
	members := c.Applied("", "Namespace")
	for _, unit := range c.whole.Units {
		if managed := ManagedNamespace(unit); managed != nil && unit.Purpose.Use.IsApplied() {
			members = append(members, model.Member{Object: managed, Unit: unit})
		}
	}
	namespaces := map[string]*Namespace{}
	for _, member := range members {
		name := member.Name()
		if name == "" || model.Placeholder(name) != "" {
			continue
		}
		if namespaces[name] == nil {
			labels, annotations := deployersMarks(member)
			namespaces[name] = &Namespace{Labels: labels, Annotations: annotations}
		}
		n := namespaces[name]
		n.definitions = append(n.definitions, member.Object)
		for key, value := range Texts(member.Data, "metadata", "labels") {
			earlier, has := n.Labels[key]
			n.Labels[key], n.Unsure = value, n.Unsure || has && earlier != value || model.Placeholder(key) != ""
		}
		maps.Copy(n.Annotations, Texts(member.Data, "metadata", "annotations"))
		n.Labels[nameLabel], n.Unsure = name, n.Unsure || member.Partial
	}
	return namespaces
}

// Texts returns the strings in the map at a path, such as an object's labels.
func Texts(data any, path ...any) map[string]string {
	texts := map[string]string{}
	for key, value := range source.Get[map[string]any](data, path...) {
		if text, isText := value.(string); isText {
			texts[key] = text
		}
	}
	return texts
}

// HasPlaceholder reports whether a value holds text that is filled in later.
func HasPlaceholder(data any) bool {
	switch data := data.(type) {
	case string:
		return model.Placeholder(data) != ""
	case []any:
		return slices.ContainsFunc(data, HasPlaceholder)
	case map[string]any:
		for key, value := range data {
			if model.Placeholder(key) != "" || HasPlaceholder(value) {
				return true
			}
		}
	}
	return false
}

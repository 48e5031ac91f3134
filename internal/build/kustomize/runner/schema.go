package runner

import (
	"strings"
	"sync"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A builtinSchema is what kustomize knows of Kubernetes' own kinds. It never changes.
type builtinSchema struct {
	root  spec.Schema
	kinds map[resid.Gvk]builtinKind
}

type builtinKind struct {
	// gvk differs from the kind's key in knowing whether it has a namespace.
	gvk    resid.Gvk
	schema *spec.Schema
}

var builtin = sync.OnceValue(func() *builtinSchema {
	b := &builtinSchema{root: *openapi.Schema(), kinds: map[resid.Gvk]builtinKind{}}
	for _, definition := range b.root.Definitions {
		for _, name := range source.Get[[]any](definition.Extensions["x-kubernetes-group-version-kind"]) {
			key := resid.Gvk{Group: source.Get[string](name, "group"), Version: source.Get[string](name, "version"), Kind: source.Get[string](name, "kind")}
			b.kinds[key] = builtinKind{gvk: resid.NewGvk(key.Group, key.Version, key.Kind), schema: &definition}
		}
	}
	return b
})

// kindOf returns a kind, which has no schema unless it is built in.
func kindOf(apiVersion, kind string) builtinKind {
	group, version := resid.ParseGroupVersion(apiVersion)
	key := resid.Gvk{Group: group, Version: version, Kind: kind}
	if known, isBuiltin := builtin().kinds[key]; isBuiltin {
		return known
	}
	return builtinKind{gvk: key}
}

// KindOf returns a kind as kustomize names it, which includes whether it has a namespace.
func KindOf(apiVersion, kind string) resid.Gvk { return kindOf(apiVersion, kind).gvk }

// HasSchema reports whether kustomize knows how to merge any list of an object.
func HasSchema(object map[string]any) bool { return schemaOf(object) != nil }

func schemaOf(object map[string]any) *spec.Schema {
	return kindOf(source.Get[string](object, "apiVersion"), source.Get[string](object, "kind")).schema
}

// MergeKeys returns the keys by which kustomize merges the list at a path of an
// object. merges is false for a list that a patch replaces.
func MergeKeys(object map[string]any, list source.Path) (keys []string, merges bool) {
	schema := schemaOf(object)
	for i := 0; i < len(list) && schema != nil; i++ {
		schema = builtin().below(schema, list[i])
	}
	if schema == nil {
		return nil, false
	}
	strategy, keys := (&openapi.ResourceSchema{Schema: schema}).PatchStrategyAndKeyList()
	return keys, strings.Contains(strategy, "merge")
}

// below returns the schema of a field or list item, or nil. kyaml's own Lookup
// would follow references in the process-wide schema.
func (b *builtinSchema) below(parent *spec.Schema, part any) *spec.Schema {
	var child *spec.Schema
	key, isKey := part.(string)
	switch property, isProperty := parent.Properties[key]; {
	case isProperty:
		child = &property
	case isKey && parent.AdditionalProperties != nil:
		child = parent.AdditionalProperties.Schema
	case !isKey && parent.Items != nil:
		child = parent.Items.Schema
	}
	for child != nil && child.Ref.String() != "" {
		child, _ = openapi.Resolve(&child.Ref, &b.root) // nil where it leads nowhere
	}
	return child
}

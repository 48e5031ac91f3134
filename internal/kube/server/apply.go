package server

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// OriginApply is the Origin of the errors that only server-side apply gives.
const OriginApply = "server-side apply"

var mergeSchemas = sync.OnceValue(func() managedfields.TypeConverter { return applyconfigurations.NewTypeConverter(legacyscheme.Scheme) })

// CheckApply returns what server-side apply refuses before it goes on as a create:
// an item that is null or repeated, in a list that it merges by key. For a custom
// resource that leaves the metadata, as a create checks its other lists.
func CheckApply(data map[string]any) field.ErrorList {
	var rejections field.ErrorList
	if source.Get[[]any](data, "metadata", "managedFields") != nil {
		rejections = append(rejections, field.Forbidden(field.NewPath("metadata", "managedFields"), "server-side apply refuses an object that brings its own"))
	}
	strategies() // installs the last groups, which must not happen while the scheme is read
	header := &unstructured.Unstructured{Object: map[string]any{"apiVersion": data["apiVersion"], "kind": data["kind"]}}
	if gvk := header.GroupVersionKind(); !legacyscheme.Scheme.Recognizes(gvk) || gvk.Group == "apiextensions.k8s.io" || gvk.Group == "apiregistration.k8s.io" {
		// The schemas lack these, and any kind's will do for the metadata.
		header.Object, data = map[string]any{"apiVersion": "v1", "kind": "Namespace"}, map[string]any{"metadata": data["metadata"]}
	}
	if mayRepeat("", data) {
		if root, err := mergeSchemas().ObjectToTyped(header); err == nil {
			rejections = append(rejections, checkLists(root.Schema(), root.TypeRef(), data, nil)...)
		}
	}
	for _, rejection := range rejections {
		rejection.Origin = OriginApply
	}
	return rejections
}

// checkLists has structured-merge-diff name each item of each merged list. Its own
// errors would not say which item they mean.
func checkLists(schemas *schema.Schema, of schema.TypeRef, data any, path *field.Path) (rejections field.ErrorList) {
	atom, _ := schemas.Resolve(of)
	if fields, isMap := data.(map[string]any); isMap && atom.Map != nil {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if declared, found := atom.FindField(name); found && name != "status" {
				rejections = append(rejections, checkLists(schemas, declared.Type, fields[name], path.Child(name))...)
			}
		}
	}
	items, _ := data.([]any)
	if atom.List == nil {
		return rejections
	}
	seen := fieldpath.MakePathElementSet(len(items))
	for i, item := range items {
		rejections = append(rejections, checkLists(schemas, atom.List.ElementType, item, path.Index(i))...)
		if atom.List.ElementRelationship != schema.Associative {
			continue
		}
		if item == nil {
			rejections = append(rejections, field.Required(path.Index(i), "server-side apply refuses a null item"))
			continue
		}
		//nolint:staticcheck // Validating would hide a repeated key behind any other fault of its item.
		alone, err := typed.AsTypedUnvalidated(value.NewValueInterface([]any{item}), schemas, of).ToFieldSet()
		if err != nil {
			continue // a wrong type, which decoding reports
		}
		alone.Members.Iterate(func(identity fieldpath.PathElement) {
			if identity.Key == nil && identity.Value == nil {
				return // it lacks its key, which validation reports
			}
			if seen.Has(identity) {
				rejections = append(rejections, repeated(path.Index(i), item, atom.Keys))
			}
			seen.Insert(identity)
		})
	}
	return rejections
}

func repeated(path *field.Path, item any, keys []string) *field.Error {
	if len(keys) > 0 {
		path, item = path.Child(keys[0]), source.Get[any](item, keys[0])
	}
	rejection := field.Duplicate(path, item)
	rejection.Detail = "server-side apply refuses a list that has it twice"
	return rejection
}

// listKeys holds a key of each list that built-in kinds merge. Of those that an
// item has, the first counts.
var listKeys = []string{"mountPath", "devicePath", "containerPort", "port", "ip", "topologyKey", "name"}

// mayRepeat is true of all that checkLists refuses, and of little else. It saves
// most runs the reading of the schemas, which takes longer than a small check.
func mayRepeat(name string, data any) bool {
	switch data := data.(type) {
	case map[string]any:
		for key, inner := range data {
			if source.IsCollection(inner) && mayRepeat(key, inner) {
				return true
			}
		}
	case []any:
		if name == "args" || name == "command" {
			return false
		}
		if name == "ownerReferences" && len(data) > 1 {
			return true // their key is the uid, which other items have beside theirs
		}
		seen := map[any]bool{}
		for _, item := range data {
			identity := item
			if fields, isMap := item.(map[string]any); isMap {
				identity = fields["name"]
				if at := slices.IndexFunc(listKeys, func(key string) bool { return fields[key] != nil }); at >= 0 {
					identity = fields[listKeys[at]]
				} else if len(fields) == 0 {
					identity = "" // the default of a name
				}
			}
			if item == nil || mayRepeat("", item) || !source.IsCollection(identity) && seen[identity] {
				return true
			}
			if identity != nil && !source.IsCollection(identity) {
				seen[identity] = true
			}
		}
	}
	return false
}

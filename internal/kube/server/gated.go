package server

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-base/featuregate"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// A Drop is a field that the server leaves out without a word, since a gate is off.
type Drop struct {
	Path source.Path
	Gate string
}

// blameGates finds what in an answer comes of a feature gate that is off. It
// creates the object with all such gates on, and then with each in turn off again.
func (a *Answer) blameGates(kind *api.Kind, data map[string]any) {
	try := func(except featuregate.Feature) (tried Answer, opened []featuregate.Feature) {
		opened = gates.withAllOn(except, func() { tried = createBuiltIn(kind, data) })
		return tried, opened
	}
	open, opened := try("")
	if len(opened) == 0 {
		return
	}
	var allowed field.ErrorList
	// Gates that only trade one rejection for another allow nothing.
	if refused := refusedFields(a.Rejections); !slices.ContainsFunc(open.Rejections, func(err *field.Error) bool { return !refused[err.Field] }) {
		still := refusedFields(open.Rejections)
		allowed = slices.DeleteFunc(slices.Clone(a.Rejections), func(err *field.Error) bool { return still[err.Field] })
	}
	var whole map[string]any
	var dropped []source.Path
	if a.altered {
		whole = asWritten(kind, open.Stored)
		dropped = lacking(data, whole, asWritten(kind, a.Stored), nil)
	}
	a.AllowedBy = map[*field.Error]string{}
	for i := 0; i < len(opened) && len(allowed)+len(dropped) > 0; i++ {
		gate := opened[i]
		without, _ := try(gate)
		refused := refusedFields(without.Rejections)
		allowed = slices.DeleteFunc(allowed, func(err *field.Error) bool {
			// A gate called Relaxed... adds no feature. It stages a later release's looser
			// syntax, and a name that needs it is far likelier a slip.
			if refused[err.Field] && !gates.state(gate).named && !strings.HasPrefix(string(gate), "Relaxed") {
				a.AllowedBy[err] = string(gate)
			}
			return refused[err.Field]
		})
		if len(dropped) == 0 {
			continue
		}
		for _, path := range lacking(data, whole, asWritten(kind, without.Stored), nil) {
			if at := slices.IndexFunc(dropped, func(other source.Path) bool { return slices.Equal(other, path) }); at >= 0 {
				a.Dropped, dropped = append(a.Dropped, Drop{path, string(gate)}), slices.Delete(dropped, at, at+1)
			}
		}
	}
}

func refusedFields(rejections field.ErrorList) map[string]bool {
	fields := map[string]bool{}
	for _, err := range rejections {
		fields[err.Field] = true
	}
	return fields
}

// asWritten turns a stored object back into data of the kind's version, or nil.
func asWritten(kind *api.Kind, stored runtime.Object) map[string]any {
	if stored == nil {
		return nil
	}
	versioned, err := legacyscheme.Scheme.ConvertToVersion(stored, groupVersionKind(kind).GroupVersion())
	if err != nil {
		return nil
	}
	data, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(versioned)
	return data
}

// lacking lists the written fields that whole has, and that kept lacks or has reset.
func lacking(written, whole, kept any, path source.Path) (paths []source.Path) {
	if source.IsEmpty(written) || reflect.DeepEqual(whole, kept) {
		return nil
	}
	switch whole := whole.(type) {
	case nil:
		return nil
	case map[string]any:
		if kept == nil {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(whole)) {
			paths = append(paths, lacking(source.Get[any](written, key), whole[key], source.Get[any](kept, key), path.Child(key))...)
		}
		return paths
	case []any:
		items, _ := kept.([]any)
		if len(items) == 0 && source.Get[string](whole, 0, "name") == "" {
			break
		}
		next := 0
		for i, item := range whole {
			// Whole items go too, such as a volume and its mounts.
			var same any
			if next < len(items) && (len(items) == len(whole) || isSameItem(item, items[next])) {
				same, next = items[next], next+1
			}
			paths = append(paths, lacking(source.Get[any](written, i), item, same, path.Child(i))...)
		}
		return paths
	}
	return []source.Path{path}
}

func isSameItem(a, b any) bool {
	name := source.Get[string](a, "name")
	return name != "" && name == source.Get[string](b, "name") || reflect.DeepEqual(a, b)
}

// isAltered reports whether anything that was set in an internal object has since
// been cleared or changed. It spares nearly every valid object a trial.
func isAltered(before, after reflect.Value) bool {
	switch before.Kind() {
	case reflect.Pointer:
		return !before.IsNil() && (after.IsNil() || isAltered(before.Elem(), after.Elem()))
	case reflect.Struct:
		for i := range before.NumField() {
			// The server sets the status and the generation whatever the gates are.
			if isAltered(before.Field(i), after.Field(i)) && before.Type().Field(i).Name != "Status" && before.Type().Field(i).Name != "ObjectMeta" {
				return true
			}
		}
		return false
	case reflect.Slice:
		if before.Len() != after.Len() || before.Type().Elem().Kind() == reflect.Uint8 {
			return before.Len() > after.Len()
		}
		for i := range before.Len() {
			if isAltered(before.Index(i), after.Index(i)) {
				return true
			}
		}
		return false
	case reflect.Map:
		return before.Len() > after.Len()
	case reflect.Interface:
		return !before.IsNil() && after.IsNil()
	}
	return !before.IsZero() && !before.Equal(after)
}

package valuesschema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// example is the string, and the key, in made-up values.
const example = "example"

// isMeaningfulWhenEmpty reports whether {} is a real value of a type. In a CRD
// it often is, as a switch or a selector, so only the familiar fields are known.
func isMeaningfulWhenEmpty(kind *api.Type) bool {
	if kind.Custom {
		return !slices.Contains([]string{"affinity", "resources"}, kind.Name)
	}
	return slices.Contains([]string{"core.v1.EmptyDirVolumeSource", "meta.v1.LabelSelector"}, kind.Name)
}

// A conflict is a part of a value for which the schema and Kubernetes have
// nothing in common.
type conflict struct {
	// below leads from the value to that part.
	below   source.Path
	keyword source.Path
	kind    *api.Type
	// allowed are the JSON types that the schema takes. It is nil when the type
	// is right, and the schema allows none of the keys.
	allowed []string
}

// compare finds the conflicts between a schema and a Kubernetes type. A schema
// that is only narrower has none.
func compare(release *api.Release, outline jsonschema.Outline, kind *api.Type, below source.Path) []conflict {
	const deepest = 12 // both the schema and the type may be recursive
	needed, allowed := jsonTypes(kind), outline.Types()
	if outline.IsOpen() || needed == nil || len(allowed) == 0 || len(below) > deepest {
		return nil
	}
	if !slices.ContainsFunc(needed, func(name string) bool { return slices.Contains(allowed, name) }) {
		keyword, _ := outline.Refuses(needed[0])
		return []conflict{{below, keyword, kind, allowed}}
	}
	if kind.Shape == api.List {
		return compare(release, outline.Item(), kind.Elem, below.Child(usage.Any))
	}
	if needed[0] != "object" {
		return nil
	}
	return compareKeys(release, outline, kind, below)
}

func compareKeys(release *api.Release, outline jsonschema.Outline, kind *api.Type, below source.Path) []conflict {
	keys, patterned := outline.Keys()
	keys = slices.DeleteFunc(keys, func(key string) bool { return release.TypeAt(kind, source.Path{key}) == nil })
	keyword, closed := outline.Omits(example)
	if closed && len(keys) == 0 && !patterned && !source.IsEmpty(sample(release, kind)) && !isMeaningfulWhenEmpty(kind) {
		return []conflict{{below, keyword, kind, nil}}
	}
	if kind.Shape == api.Map && !slices.Contains(keys, example) {
		keys = append(keys, example)
	}
	var conflicts []conflict
	for _, key := range keys {
		if key == "status" && release.TypeAt(kind, source.Path{"spec"}) != nil {
			continue // of an embedded object, which nobody sets
		}
		conflicts = append(conflicts, compare(release, outline.Key(key), release.TypeAt(kind, source.Path{key}), below.Child(key))...)
	}
	return conflicts
}

// words returns the message and the help for a conflict in the named value.
func (c conflict) words(name string) (message, help string) {
	name = strings.ReplaceAll(name, "."+example+".", ".*.")
	if c.allowed == nil {
		return fmt.Sprintf("%s is closed and lists none of the keys that Kubernetes takes there, so nobody can set it", name),
			fmt.Sprintf(`remove %q: false, or list the keys under "properties"`, c.keyword.Key())
	}
	allowed, needed := slices.Clone(c.allowed), jsonTypes(c.kind)
	if slices.Contains(allowed, "number") {
		allowed = slices.DeleteFunc(allowed, func(name string) bool { return name == "integer" })
	}
	if parent, isValue := strings.CutSuffix(name, "."+example+`"`); isValue {
		name = "each value in " + parent + `"`
	}
	return fmt.Sprintf("%s is typed as %s, but Kubernetes needs %s", name, jsonschema.Describe(allowed...), jsonschema.Describe(needed...)),
		fmt.Sprintf("change the type to %q, or else the template; as written, Helm rejects every value that would work", needed[0])
}

// jsonTypes returns the JSON types of a Kubernetes type, or nil if it is free.
func jsonTypes(kind *api.Type) []string {
	switch kind.Shape {
	case api.Object, api.Map:
		return []string{"object"}
	case api.List:
		return []string{"array"}
	case api.String, api.Bytes, api.Time, api.MicroTime:
		return []string{"string"}
	case api.Bool:
		return []string{"boolean"}
	case api.Int32, api.Int64, api.Number:
		return []string{"integer"}
	case api.IntOrString, api.Quantity:
		return []string{"string", "integer"}
	default:
		return nil
	}
}

// plainSamples are values of each JSON type that are not empty.
var plainSamples = map[string]any{
	"object": map[string]any{example: example}, "array": []any{example},
	"string": example, "boolean": true, "integer": int64(1), "number": 1.5,
}

// sample returns a small value of a Kubernetes type that is not empty, if it has one.
func sample(release *api.Release, kind *api.Type) any {
	switch kind.Shape {
	case api.List:
		return []any{sample(release, kind.Elem)}
	case api.Map:
		return map[string]any{example: sample(release, kind.Elem)}
	case api.Object:
		names := release.FieldNames(kind)
		if len(names) == 0 {
			return map[string]any{}
		}
		// A scalar field keeps the value small, and a recursive type finite.
		name := names[max(0, slices.IndexFunc(names, func(name string) bool { return release.Field(kind, name).Shape >= api.String }))]
		return map[string]any{name: sample(release, release.Field(kind, name))}
	case api.Quantity:
		return "1m"
	}
	if types := jsonTypes(kind); types != nil {
		return plainSamples[types[0]]
	}
	return example
}

// fits reports whether a rendered value has a Kubernetes type, all the way down.
func fits(release *api.Release, kind *api.Type, value any) bool {
	if kind == nil {
		return false
	}
	types := jsonTypes(kind)
	if types == nil || value == nil {
		return true
	}
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if !fits(release, release.TypeAt(kind, source.Path{key}), field) {
				return false
			}
		}
	case []any:
		if slices.ContainsFunc(value, func(item any) bool { return !fits(release, kind.Elem, item) }) {
			return false
		}
	case float64:
		return kind.Shape == api.Number || kind.Shape == api.Quantity
	}
	return slices.Contains(types, jsonschema.TypeOf(value))
}

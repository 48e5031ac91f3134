package kustomize

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// A fieldChecker compares data with one of kustomize's Go types. kustomize stops
// at the first fault and gives no place; this finds them all, and repairs what
// it can so that the rest of the build is still checked.
type fieldChecker struct {
	// lenient is for configuration files, where kustomize ignores unknown fields
	// and takes any scalar for a string.
	lenient bool

	origin   source.Origin
	problems []model.Finding
	// lossy is set when something had to be left out.
	lossy bool
	// spelled maps a path, whose last key is the type's, to that key as written.
	spelled map[string]string
}

// checkFields returns the entry with only what fits T, and with keys spelled as
// in T: kustomize takes them in any letter case.
func checkFields[T any](c *fieldChecker, e steps.Entry) steps.Entry {
	c.origin, c.spelled = e.Origin, map[string]string{}
	value := c.check(e.Value, reflect.TypeFor[T](), nil)
	return steps.Entry{Field: e.Field, Value: value, Origin: source.OriginFunc(c.locate)}
}

func (c *fieldChecker) locate(path source.Path, part source.Part) source.Location {
	written := slices.Clone(path)
	for i := range path {
		if key, respelled := c.spelled[path[:i+1].String()]; respelled {
			written[i] = key
		}
	}
	return c.origin.Locate(written, part)
}

func (c *fieldChecker) check(value any, want reflect.Type, path source.Path) any {
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	if value == nil || want.Kind() == reflect.Interface {
		return value
	}
	fields, isMap := value.(map[string]any)
	items, isList := value.([]any)
	switch {
	case isMap && want.Kind() == reflect.Struct:
		return c.checkStruct(fields, want, path)
	case isMap && want.Kind() == reflect.Map:
		checked := map[string]any{}
		for _, key := range steps.SortedKeys(fields) {
			checked[key] = c.check(fields[key], want.Elem(), path.Child(key))
		}
		return checked
	case isList && want.Kind() == reflect.Slice:
		checked := make([]any, len(items))
		for i, item := range items {
			if item == nil && want.Elem().Kind() == reflect.String {
				item = ""
			}
			checked[i] = c.check(item, want.Elem(), path.Child(i))
		}
		return checked
	case reflect.TypeOf(value).Kind() == want.Kind() || reflect.TypeOf(value).Kind() == reflect.Int64 && want.Kind() == reflect.Int:
		return value
	}
	return c.mismatch(value, want, path)
}

func (c *fieldChecker) checkStruct(fields map[string]any, want reflect.Type, path source.Path) any {
	known := jsonFields(want)
	names := steps.SortedKeys(known)
	checked := map[string]any{}
	for _, key := range steps.SortedKeys(fields) {
		name := ""
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) }); i >= 0 {
			name = names[i]
		} else if !c.lenient {
			name = c.unknown(fields, key, names, path)
		}
		if name == "" {
			continue
		}
		if name != key {
			c.spelled[path.Child(name).String()] = key
		}
		checked[name] = c.check(fields[key], known[name], path.Child(name))
	}
	return checked
}

// unknown reports a key, and returns the field that it surely stands for, or "".
func (c *fieldChecker) unknown(fields map[string]any, key string, names []string, path source.Path) string {
	at := c.locate(path.Child(key), source.Key)
	message := fmt.Sprintf("unknown field %q in %s", key, cmp.Or(path.String(), "the kustomization"))
	match, found := suggest.Nearest(key, names)
	if found {
		message += fmt.Sprintf("; did you mean %q?", match.Name)
	}
	finding := model.At(at, model.RuleUnknownField, message)
	if _, taken := fields[match.Name]; taken || !match.Clear {
		c.problems, c.lossy = append(c.problems, finding), true
		return ""
	}
	finding.Edits = model.Respell(at, key, match.Name)
	c.problems = append(c.problems, finding)
	return match.Name
}

// mismatch reports a value of the wrong type, and returns what was meant, or nil.
func (c *fieldChecker) mismatch(value any, want reflect.Type, path source.Path) (meant any) {
	if want.Kind() == reflect.String && !source.IsCollection(value) {
		meant = fmt.Sprint(value)
		if c.lenient {
			return meant
		}
	}
	at := c.locate(path, source.Value)
	finding := model.At(at, model.RuleFieldType, fmt.Sprintf("%s must be %s, but it is %s", cmp.Or(path.String(), "this"), wanted(want), steps.Shape(value)))
	name, isString := value.(string)
	switch {
	case meant != nil:
		finding.Help, finding.Edits = "put the value in quotes", model.Quote(at)
	case isString && want == reflect.TypeFor[types.Patch]() && !strings.Contains(name, "\n"):
		finding.Help, meant = fmt.Sprintf("write it as %q", "- path: "+name), map[string]any{"path": name}
	default:
		c.lossy = true
	}
	c.problems = append(c.problems, finding)
	return meant
}

func wanted(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "a map"
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	default:
		return "an integer"
	}
}

var fieldTables once.Map[reflect.Type, map[string]reflect.Type]

func jsonFields(t reflect.Type) map[string]reflect.Type {
	return fieldTables.Get(t, func() map[string]reflect.Type {
		fields := map[string]reflect.Type{}
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				fields[name] = field.Type
			}
		}
		return fields
	})
}

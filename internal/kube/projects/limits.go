package projects

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// Walk visits each map of an object that has one of the kind's Object types, outer
// ones first, and goes into those for which visit returns true.
func (k *Kind) Walk(data map[string]any, visit func(path source.Path, fields map[string]any, of *api.Type) bool) {
	release := api.Newest()
	var walk func(value any, path source.Path, of *api.Type)
	walk = func(value any, path source.Path, of *api.Type) {
		switch value := value.(type) {
		case []any:
			for i := 0; i < len(value) && of.Shape == api.List; i++ {
				walk(value[i], append(path, i), of.Elem)
			}
		case map[string]any:
			if of.Shape != api.Map && (of.Shape != api.Object || !visit(slices.Clip(path), value, of)) {
				return
			}
			for key, inner := range value {
				innerType := of.Elem
				if of.Shape == api.Object {
					innerType = release.Field(of, key)
				}
				if innerType != nil && source.IsCollection(inner) {
					walk(inner, append(path, key), innerType)
				}
			}
		}
	}
	walk(data, make(source.Path, 0, 16), k.Type)
}

// A Breach is a field that is outside its Limit, in the form of the server's errors.
type Breach struct {
	*field.Error
	Path source.Path
}

// Breaches checks an object whose fields have the right types. The order is not fixed.
func (k *Kind) Breaches(data map[string]any) (breaches []Breach) {
	add := func(path source.Path, err *field.Error) {
		if err != nil {
			err.Field = printed(path)
			breaches = append(breaches, Breach{err, slices.Clone(path)})
		}
	}
	k.Walk(data, func(path source.Path, fields map[string]any, of *api.Type) bool {
		for _, limit := range k.Project.load().limits[of] {
			switch value := fields[limit.Field]; {
			case value != nil:
				eachScalar(value, path.Child(limit.Field), func(path source.Path, value any) { add(path, limit.check(value)) })
			case limit.Required:
				add(path.Child(limit.Field), field.Required(nil, ""))
			}
		}
		return true
	})
	return breaches
}

func eachScalar(value any, path source.Path, visit func(source.Path, any)) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			eachScalar(item, path.Child(i), visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if !source.IsCollection(value[key]) {
				visit(path.Child(key), value[key])
			}
		}
	default:
		visit(path, value)
	}
}

func printed(path source.Path) string {
	var at *field.Path
	for _, step := range path {
		if index, isIndex := step.(int); isIndex {
			at = at.Index(index)
		} else {
			at = at.Child(step.(string))
		}
	}
	return at.String()
}

// mostListed is the longest list of words that helps in a message.
const mostListed = 8

func (l *Limit) check(value any) *field.Error {
	switch value := value.(type) {
	case string:
		switch {
		case l.Words != nil && !slices.Contains(l.Words, value):
			if _, isNear := suggest.Nearest(value, l.Words); !isNear && len(l.Words) > mostListed {
				return field.NotSupported[string](nil, value, nil)
			}
			return field.NotSupported(nil, value, l.Words)
		case l.Pattern != nil && !l.Pattern().MatchString(value):
			return field.Invalid(nil, value, l.form())
		case l.Duration:
			if _, err := time.ParseDuration(value); err != nil {
				return field.Invalid(nil, value, "must be a duration such as 90s or 1h30m, with no unit above h")
			}
		}
	case int64:
		switch {
		case l.Least != nil && value < *l.Least:
			return field.Invalid(nil, value, fmt.Sprint("must be greater than or equal to ", *l.Least))
		case l.Most != nil && value > *l.Most:
			return field.Invalid(nil, value, fmt.Sprint("must be less than or equal to ", *l.Most))
		}
	}
	return nil
}

// forms are told apart by a text that a pattern takes, the widest first.
var forms = []struct{ example, name string }{
	{"Any text, really.", ""},
	{"example.com", "a lower case name such as example.com"},
	{"web-1", "a lower case name such as web-1"},
	{"Name1", "a word such as Name1"},
	{"1h30m", "a duration such as 90s or 1h30m"},
	{"10MB", "a size such as 10MB"},
	{"https://example.com", "a URL such as https://example.com"},
	{"oci://example.com/app", "a URL such as oci://example.com/app"},
}

// form says what a pattern asks for, as people cannot be expected to read one.
func (l *Limit) form() string {
	for _, form := range forms {
		if l.Pattern().MatchString(form.example) {
			if form.name == "" || l.Pattern().MatchString("Example.com") {
				break
			}
			return "must be " + form.name
		}
	}
	return "it does not have the form that this field takes"
}

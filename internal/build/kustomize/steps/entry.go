package steps

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// RuleBuild is for whatever makes "kustomize build" fail.
var RuleBuild = model.Documented("kustomize-build")

// An Entry is a piece of decoded data and the place where it was written.
type Entry struct {
	// Field is the kustomization field that the piece belongs to, or acts like.
	Field  string
	Value  any
	Origin source.Origin
	// Requested is set for what a deployment tool adds to the kustomization.
	Requested bool
}

// Child returns the piece at a path below the entry.
func (e Entry) Child(path ...any) Entry {
	value, _ := source.Path(path).Lookup(e.Value)
	return Entry{Field: e.Field, Value: value, Origin: source.Below(e.Origin, path...), Requested: e.Requested}
}

// As returns the entry as part of another field.
func (e Entry) As(field string) Entry {
	e.Field = field
	return e
}

// Items returns a list's items, or else the entry itself. Nulls are left out.
func (e Entry) Items() []Entry {
	list, isList := e.Value.([]any)
	if !isList && e.Value != nil {
		return []Entry{e}
	}
	var items []Entry
	for i, item := range list {
		if item != nil {
			items = append(items, e.Child(i))
		}
	}
	return items
}

// Text returns the scalar at a path as kustomize reads it, or "".
func (e Entry) Text(path ...any) string { return TextAt(e.Value, path...) }

// Fields returns a shallow copy of a map.
func (e Entry) Fields() map[string]any {
	fields := map[string]any{}
	maps.Copy(fields, source.Get[map[string]any](e.Value))
	return fields
}

// At locates the value at a path.
func (e Entry) At(path ...any) source.Location { return e.Origin.Locate(path, source.Value) }

// Finding reports a fault at the entry.
func (e Entry) Finding(rule *model.Rule, format string, args ...any) model.Finding {
	return model.At(e.At(), rule, fmt.Sprintf(format, args...))
}

// Decode converts checked data to one of kustomize's own types.
func Decode[T any](value any) T {
	var typed T
	_ = json.Unmarshal([]byte(Encode(value)), &typed) // checkFields has dropped what does not fit
	return typed
}

// Encode returns data as JSON, which kustomize reads as YAML.
func Encode(value any) string {
	text, _ := json.Marshal(value) // decoded data always has a JSON form
	return string(text)
}

// TextAt returns the scalar at a path as text, or "".
func TextAt(data any, path ...any) string {
	value, _ := source.Path(path).Lookup(data)
	if text, isText := value.(string); isText {
		return text
	}
	if value == nil || source.IsCollection(value) {
		return ""
	}
	return fmt.Sprint(value)
}

// Shape names a value's type for a message.
func Shape(value any) string {
	switch value.(type) {
	case map[string]any:
		return "a map"
	case []any:
		return "a list"
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case nil:
		return "null"
	}
	return "a number"
}

// SortedKeys returns a map's keys in order.
func SortedKeys[V any](fields map[string]V) []string { return slices.Sorted(maps.Keys(fields)) }

// LastKey returns the last map key on a path: the name of a field or of its list.
func LastKey(path source.Path) string {
	for len(path) > 0 && path.Key() == "" {
		path = path.Parent()
	}
	return path.Key()
}

// Related returns a note on the name of an object.
func Related(object *model.Object, message string) source.Related {
	return source.Related{Span: object.Origin.Locate(source.Path{"metadata", "name"}.Existing(object.Data), source.Value).Span, Message: message}
}

// FieldPath splits the path of a replacement's source or target.
func FieldPath(text string) []string {
	return utils.SmarterPathSplitter(cmp.Or(text, types.DefaultReplacementFieldPath), ".")
}

// Wanting returns where a map's key is misspelt or has no text, or else the map.
func Wanting(e Entry, key string) source.Location {
	if _, has := e.Fields()[key]; has {
		return e.At(key)
	}
	if typo := suggest.Misspelling(e.Fields(), key); typo != "" {
		return e.Origin.Locate(source.Path{typo}, source.Key)
	}
	return e.At()
}

// Pointer splits a JSON pointer into its unescaped parts.
func Pointer(text string) []string {
	parts := strings.Split(text, "/")[1:]
	for i, part := range parts {
		parts[i] = pointerEscapes.Replace(part)
	}
	return parts
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

package explain

import (
	"fmt"
	"maps"
	"slices"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// A Shape is the outcome of decoding an object strictly. The server's decoder
// stops at the first wrong type and names no list index, so this walks the
// release's tables instead, and repairs what it can so that validation can
// still run without reporting each slip a second time.
type Shape struct {
	Faults []Fault
	// Repaired decodes without error. It shares unchanged parts with the object.
	Repaired map[string]any
	// lost holds the paths whose value had to be dropped or guessed. Validation
	// there says nothing about what the author wrote.
	lost []source.Path

	release *api.Release
	// root is set for a built-in object, and schema for a custom resource.
	root   *api.Type
	schema *structural.Structural
	object *model.Object
	path   source.Path // of the value being visited
	moves  []move
	// dropped are the moves of fields that the server drops without a word. They are not made.
	dropped []move
}

// A move puts a misspelt or misplaced field where it was meant to be.
type move struct {
	from, to source.Path
	value    any
}

// CheckShape checks an object against a type of the release's tables.
func CheckShape(release *api.Release, root *api.Type, object *model.Object) *Shape {
	s := &Shape{release: release, root: root, object: object, path: make(source.Path, 0, 16)}
	repaired, _ := s.visit(object.Data, root)
	// Two fields may be meant for one place, and maps are visited in any order.
	slices.SortFunc(s.moves, func(a, b move) int { return a.from.Compare(b.from) })
	for _, move := range s.moves {
		// What is wrong inside is reported once the field has its right place.
		inner := &Shape{release: release, root: root, object: object, path: move.to}
		value, _ := inner.visit(move.value, release.TypeAt(root, move.to))
		repaired = withField(repaired, move.to, value)
		s.lost = append(s.lost, move.to)
	}
	s.Repaired = repaired.(map[string]any)
	slices.SortStableFunc(s.Faults, func(a, b Fault) int { return a.Path.Compare(b.Path) })
	return s
}

// IsWhole reports whether Repaired holds all that was written.
func (s *Shape) IsWhole() bool { return len(s.lost) == 0 }

// visit returns the value in a form that decodes as the wanted type.
func (s *Shape) visit(value any, want *api.Type) (repaired any, changed bool) {
	if value == nil || want == nil || want.Shape == api.Any {
		return value, false
	}
	fields, isMap := value.(map[string]any)
	items, isList := value.([]any)
	switch {
	case isMap && (want.Shape == api.Object || want.Shape == api.Map):
		return s.visitFields(fields, want)
	case isList && want.Shape == api.List:
		return s.visitItems(items, want.Elem)
	case want.Shape >= api.SchemaOrList:
		return s.visitSchemaUnion(value, want)
	}
	problem := checkScalar(value, want)
	if problem == nil {
		return value, false
	}
	path := slices.Clone(s.path)
	s.Faults = append(s.Faults, problem.fault(s.object, path, value))
	if problem.meant == nil {
		s.lost = append(s.lost, path)
	}
	return problem.meant, true
}

func (s *Shape) visitFields(fields map[string]any, want *api.Type) (any, bool) {
	var repaired map[string]any
	// Fault order is fixed afterwards; sorting here would slow every clean object.
	for name, value := range fields {
		fieldType := want.Elem
		if want.Shape == api.Object {
			fieldType = s.release.Field(want, name)
		}
		s.path = append(s.path, name)
		value, changed := s.visit(value, fieldType)
		if fieldType == nil {
			s.unknown(want, value)
			value, changed = nil, true
		}
		s.path = s.path[:len(s.path)-1]
		if !changed {
			continue
		}
		if repaired == nil {
			repaired = maps.Clone(fields)
		}
		if repaired[name] = value; value == nil {
			delete(repaired, name)
		}
	}
	if repaired == nil {
		return fields, false
	}
	return repaired, true
}

func (s *Shape) visitItems(items []any, want *api.Type) (any, bool) {
	var repaired []any
	for i, item := range items {
		s.path = append(s.path, i)
		item, changed := s.visit(item, want)
		s.path = s.path[:len(s.path)-1]
		if changed {
			if repaired == nil {
				repaired = slices.Clone(items)
			}
			repaired[i] = item
		}
	}
	if repaired == nil {
		return items, false
	}
	return repaired, true
}

// visitSchemaUnion follows the CRD fields that have decoders of their own.
// Those are not strict: the server drops an unknown key below them unasked.
func (s *Shape) visitSchemaUnion(value any, want *api.Type) (any, bool) {
	before := len(s.Faults)
	moves := len(s.moves)
	var changed bool
	switch typed := value.(type) {
	case map[string]any:
		value, changed = s.visitFields(typed, want.Elem)
	case []any:
		if want.Shape == api.SchemaOrBool {
			return s.visit(value, want.Elem)
		}
		if want.Shape == api.SchemaOrList {
			value, changed = s.visitItems(typed, want.Elem)
		}
	case bool:
	default:
		if want.Shape == api.SchemaOrBool {
			return s.visit(value, &api.Type{Shape: api.Bool})
		}
	}
	s.dropped, s.moves = append(s.dropped, s.moves[moves:]...), s.moves[:moves]
	for i := range s.Faults[before:] {
		if fault := &s.Faults[before+i]; fault.Class == UnknownField {
			fault.Class, fault.Help = Warning, "the server drops it here without a word"
		}
	}
	return value, changed
}

func (s *Shape) unknown(parent *api.Type, value any) {
	path := slices.Clone(s.path)
	if history := parent.History(path.Key()); len(history) > 0 {
		when := fmt.Sprintf("it was removed in Kubernetes 1.%d", history[len(history)-1].Present.Last+1)
		if later := slices.IndexFunc(history, func(f api.Field) bool { return f.Present.First > s.release.Minor }); later >= 0 {
			when = fmt.Sprintf("it needs Kubernetes 1.%d, not %s", history[later].Present.First, s.release)
		}
		s.Faults = append(s.Faults, Fault{Class: UnknownField, Path: path, Part: source.Key, Message: unknownField(s.object, path) + "; " + when})
		return
	}
	fault, meant := explainUnknown(s.object, path, s.fieldsAt)
	s.Faults = append(s.Faults, fault)
	if meant != nil {
		s.moves = append(s.moves, move{from: path, to: meant, value: value})
	} else if fault.Class == Unknowable {
		s.lost = append(s.lost, path.Parent())
	}
}

// withField returns a copy of data in which a vacant path holds value.
func withField(data any, path source.Path, value any) any {
	if len(path) == 0 {
		if data != nil {
			return data
		}
		return value
	}
	if index, isIndex := path[0].(int); isIndex {
		items, _ := data.([]any)
		if index >= len(items) {
			return data
		}
		items = slices.Clone(items)
		items[index] = withField(items[index], path[1:], value)
		return items
	}
	fields := map[string]any{}
	if existing, isMap := data.(map[string]any); isMap {
		maps.Copy(fields, existing)
	}
	key := path[0].(string)
	fields[key] = withField(fields[key], path[1:], value)
	return fields
}

// fieldsAt lists the names that the CRD or the release's tables allow at a path.
func (s *Shape) fieldsAt(path source.Path) []string {
	if s.schema != nil {
		if at := s.schemaAt(path); at != nil {
			return slices.Sorted(maps.Keys(at.Properties))
		}
		return nil
	}
	found := s.release.TypeAt(s.root, path)
	if found != nil && found.Shape >= api.SchemaOrList {
		found = found.Elem
	}
	if found == nil {
		return nil
	}
	return s.release.FieldNames(found)
}

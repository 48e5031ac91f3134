package explain

import (
	"maps"
	"slices"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// CheckCustomShape checks the metadata of a custom resource. The rest is for the
// server to prune and validate.
func CheckCustomShape(release *api.Release, schema *structural.Structural, object *model.Object) *Shape {
	s := &Shape{release: release, object: object, schema: schema}
	s.Repaired = s.withMetadataChecked(object.Data, nil, schema).(map[string]any)
	return s
}

// pruned reports a field that the server has pruned.
func (s *Shape) pruned(printed string) {
	path, _ := resolve(s.Repaired, printed)
	// Pruning also empties a value of the wrong type, which validation reports.
	if parent := s.schemaAt(path.Parent()); parent != nil && parent.Type != "" && parent.Type != "object" || s.inMistypedList(path) {
		return
	}
	fault, meant := explainUnknown(s.object, path, s.fieldsAt)
	s.Faults = append(s.Faults, fault)
	if meant != nil {
		s.lost = append(s.lost, meant)
	}
}

// withMetadataChecked returns a copy of a value in which the metadata of the
// resource, and of each one embedded in it, decodes. Faults go to the shape.
func (s *Shape) withMetadataChecked(value any, path source.Path, schema *structural.Structural) any {
	if schema == nil {
		return value
	}
	switch value := value.(type) {
	case []any:
		items := slices.Clone(value)
		for i, item := range items {
			if source.IsCollection(item) {
				items[i] = s.withMetadataChecked(item, path.Child(i), schema.Items)
			}
		}
		return items
	case map[string]any:
		fields := maps.Clone(value)
		for name, inner := range value {
			if name == "metadata" && (len(path) == 0 || schema.XEmbeddedResource) {
				if fields[name] = s.checkMetadata(inner, path); fields[name] == nil {
					delete(fields, name)
				}
			} else if source.IsCollection(inner) {
				fields[name] = s.withMetadataChecked(inner, path.Child(name), child(schema, name))
			}
		}
		return fields
	}
	return value
}

// checkMetadata checks the metadata of the resource at a path, and returns it repaired.
func (s *Shape) checkMetadata(metadata any, at source.Path) any {
	// Any kind's type will do for the metadata, which all of them share.
	header := &model.Object{Data: map[string]any{"metadata": metadata}, Partial: s.object.Partial}
	checked := CheckShape(s.release, api.NamedType("core.v1.Namespace"), header)
	for _, fault := range checked.Faults {
		fault.Path = at.Child(fault.Path...)
		s.Faults = append(s.Faults, fault)
	}
	for _, lost := range checked.lost {
		s.lost = append(s.lost, at.Child(lost...))
	}
	return checked.Repaired["metadata"]
}

// inMistypedList reports whether a path runs through a list that should not be one.
func (s *Shape) inMistypedList(path source.Path) bool {
	for i, step := range path {
		if _, isIndex := step.(int); isIndex {
			if holder := s.schemaAt(path[:i]); holder != nil && holder.Type != "" && holder.Type != "array" {
				return true
			}
		}
	}
	return false
}

func (s *Shape) schemaAt(path source.Path) *structural.Structural {
	at := s.schema
	for i := 0; i < len(path) && at != nil; i++ {
		at = child(at, path[i])
	}
	return at
}

// child returns the schema of a key or list item, or nil.
func child(parent *structural.Structural, step any) *structural.Structural {
	key, isKey := step.(string)
	if !isKey {
		return parent.Items
	}
	if property, declared := parent.Properties[key]; declared {
		return &property
	}
	if parent.AdditionalProperties != nil {
		return parent.AdditionalProperties.Structural
	}
	return nil
}

package kube

import (
	"maps"
	"slices"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// judge takes a custom resource through the server's steps: decode its
// metadata, prune, default, validate.
func (d *definition) judge(release *api.Release, object *model.Object) *Verdict {
	shape := &shape{release: release, object: object}
	written := shape.withMetadataChecked(object.Data, nil, d.schema).(map[string]any)
	data := runtime.DeepCopyJSON(written)

	unknown := pruning.PruneWithOptions(data, d.schema, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(data, d.schema)
	metadataErr := objectmeta.Coerce(nil, data, d.schema, false, false)
	for _, printed := range unknown {
		path, _ := resolve(written, printed)
		// Pruning also empties a value of the wrong type, which validation reports.
		if parent := d.schemaAt(path.Parent()); parent != nil && parent.Type != "" && parent.Type != "object" || d.inMistypedList(path) {
			continue
		}
		fault, meant := explainUnknown(object, path, d.fieldsAt)
		shape.faults = append(shape.faults, fault)
		if meant != nil {
			shape.lost = append(shape.lost, meant)
		}
	}

	var rejections field.ErrorList
	var warnings []string
	if metadataErr != nil {
		rejections = field.ErrorList{metadataErr}
	} else {
		defaulting.Default(data, d.schema)
		rejections, warnings = validate(d.strategy, d.gvk, "", &unstructured.Unstructured{Object: data})
	}
	shape.repaired = written
	wording := &wording{object: object, shape: shape, fieldsAt: d.fieldsAt, custom: true}
	return &Verdict{Basis: Definition, Deprecation: d.deprecation, Faults: append(shape.faults, wording.faults(rejections, warnings)...)}
}

// withMetadataChecked returns a copy of a value in which the metadata of the
// resource, and of each one embedded in it, decodes. Faults go to the shape.
func (s *shape) withMetadataChecked(value any, path source.Path, schema *structural.Structural) any {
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
func (s *shape) checkMetadata(metadata any, at source.Path) any {
	// Any kind's type will do for the metadata, which all of them share.
	header := &model.Object{Data: map[string]any{"metadata": metadata}, Partial: s.object.Partial}
	checked := checkShape(s.release, api.NamedType("core.v1.Namespace"), header)
	for _, fault := range checked.faults {
		fault.Path = at.Child(fault.Path...)
		s.faults = append(s.faults, fault)
	}
	for _, lost := range checked.lost {
		s.lost = append(s.lost, at.Child(lost...))
	}
	return checked.repaired["metadata"]
}

// inMistypedList reports whether a path runs through a list that should not be one.
func (d *definition) inMistypedList(path source.Path) bool {
	for i, step := range path {
		if _, isIndex := step.(int); isIndex {
			if holder := d.schemaAt(path[:i]); holder != nil && holder.Type != "" && holder.Type != "array" {
				return true
			}
		}
	}
	return false
}

func (d *definition) schemaAt(path source.Path) *structural.Structural {
	at := d.schema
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

func (d *definition) fieldsAt(path source.Path) []string {
	at := d.schemaAt(path)
	if at == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(at.Properties))
}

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

	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/source"
)

// judge takes a custom resource through the server's steps: decode its
// metadata, prune, default, validate.
func (d *definition) judge(release *api.Release, object *model.Object) *Verdict {
	// Any kind's type will do for the metadata, which all of them share.
	header := &model.Object{Data: map[string]any{"kind": object.Kind(), "metadata": object.Data["metadata"]}, Partial: object.Partial}
	shape := checkShape(release, api.NamedType("core.v1.Namespace"), header)
	data := maps.Clone(object.Data)
	if data["metadata"] = shape.repaired["metadata"]; data["metadata"] == nil {
		delete(data, "metadata")
	}
	written := data
	data = runtime.DeepCopyJSON(data)

	unknown := pruning.PruneWithOptions(data, d.schema, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(data, d.schema)
	metadataErr, unknownMetadata := objectmeta.CoerceWithOptions(nil, data, d.schema, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	for _, printed := range append(unknown, unknownMetadata...) {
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
	if object.Partial {
		rejections = slices.DeleteFunc(rejections, func(err *field.Error) bool { return err.Type != field.ErrorTypeTypeInvalid })
		warnings = nil
	}
	shape.repaired = written
	wording := &wording{object: object, shape: shape, fieldsAt: d.fieldsAt, custom: true}
	return &Verdict{Basis: Definition, Deprecation: d.deprecation, Faults: append(shape.faults, wording.faults(rejections, warnings)...)}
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
	for _, step := range path {
		key, isKey := step.(string)
		property, declared := at.Properties[key]
		switch {
		case !isKey:
			at = at.Items
		case declared:
			at = &property
		case at.AdditionalProperties != nil:
			at = at.AdditionalProperties.Structural
		default:
			return nil
		}
		if at == nil {
			return nil
		}
	}
	return at
}

func (d *definition) fieldsAt(path source.Path) []string {
	at := d.schemaAt(path)
	if at == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(at.Properties))
}

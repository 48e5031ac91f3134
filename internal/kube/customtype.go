package kube

import (
	"reflect"
	"slices"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/kube/server"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// CustomType returns the type that a CRD gives to a field of a custom resource.
// It returns nil unless every copy of the CRD agrees, and every other version
// that has the field too, since a chart may choose its version.
func CustomType(cluster *target.Server, object *model.Object, field source.Path) *api.Type {
	if object.Group() == "" {
		return nil
	}
	own := object.Version()
	var agreed *api.Type
	for _, crd := range cluster.CRDs(object.Group(), object.Kind()) {
		versions := servedVersions(crd)
		if !slices.Contains(versions, own) {
			continue
		}
		for _, version := range versions {
			compiled := DefinitionOf(cluster, crd, version)
			if compiled == nil {
				return nil
			}
			root := target.Memo(cluster, typeOfDefinition{compiled}, func() *api.Type { return typeOf("", compiled.Schema) })
			kind := cluster.API.TypeAt(root, field)
			if kind == nil && version != own {
				continue
			}
			if kind == nil || agreed != nil && !reflect.DeepEqual(kind, agreed) {
				return nil
			}
			agreed = kind
		}
	}
	return agreed
}

type typeOfDefinition struct{ *server.Definition }

// typeOf converts the schema of the field with a name.
func typeOf(name string, schema *structural.Structural) *api.Type {
	if schema == nil {
		return &api.Type{Shape: api.Any}
	}
	switch {
	case schema.Type == "string", schema.Type == "boolean", schema.Type == "integer", schema.Type == "number":
		return &api.Type{Shape: explain.SchemaShapes[schema.Type]}
	case schema.XIntOrString:
		return &api.Type{Shape: api.IntOrString}
	case schema.Type == "array":
		return &api.Type{Shape: api.List, Elem: typeOf(name, schema.Items)}
	case schema.Type != "object", schema.XPreserveUnknownFields, schema.XEmbeddedResource:
		return &api.Type{Shape: api.Any}
	case schema.AdditionalProperties != nil && len(schema.Properties) == 0:
		return &api.Type{Shape: api.Map, Elem: typeOf(name, schema.AdditionalProperties.Structural)}
	}
	fields := make(map[string]*api.Type, len(schema.Properties))
	for key, property := range schema.Properties {
		fields[key] = typeOf(key, &property)
	}
	return api.CustomObject(name, fields)
}

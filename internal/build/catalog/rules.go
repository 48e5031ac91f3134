package catalog

import (
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// kept are the keywords that decide which types and values a CEL rule sees, and the
// extensions that JSON Schema does not know.
var kept = []string{
	"type", "format", "default", "nullable", "x-kubernetes-validations", "x-kubernetes-list-type", "x-kubernetes-list-map-keys",
	"x-kubernetes-map-type", "x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource",
}

// definitionOf turns a catalog's schema back into as much of its CRD as the server
// needs to run the rules. It returns nil for a schema that has none.
func definitionOf(content []byte, apiVersion, kind string) *model.Object {
	text := string(content)
	if !strings.Contains(text, "x-kubernetes-validations") && !strings.Contains(text, "x-kubernetes-list-type") {
		return nil
	}
	// Numbers must have the types that they have in objects.
	documents := source.Parse(source.NewFile("schema.json", content))
	if len(documents) != 1 {
		return nil
	}
	root := structure(documents[0].Fields())
	root["type"] = "object"
	if properties, has := root["properties"].(map[string]any); has {
		properties["metadata"], properties["apiVersion"], properties["kind"] = typed("object"), typed("string"), typed("string")
	}
	group, version, _ := strings.Cut(apiVersion, "/")
	return &model.Object{Data: map[string]any{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": model.CRDKind,
		"spec": map[string]any{"group": group, "names": map[string]any{"kind": kind}, "versions": []any{map[string]any{
			"name": version, "schema": map[string]any{"openAPIV3Schema": root}, "subresources": map[string]any{"status": map[string]any{}},
		}}},
	}}
}

func typed(name string) map[string]any { return map[string]any{"type": name} }

// structure undoes what catalogs do to a CRD's schema: they close its maps, and
// spell out nullable and int-or-string.
func structure(schema map[string]any) map[string]any {
	out := map[string]any{}
	for _, keyword := range kept {
		if value, has := schema[keyword]; has {
			out[keyword] = value
		}
	}
	if names, isList := out["type"].([]any); isList {
		delete(out, "type")
		if len(names) == 2 && names[1] == "null" {
			out["type"] = names[0]
		}
	}
	switch {
	case schema["x-kubernetes-int-or-string"] == true:
		delete(out, "type")
		delete(out, "format")
		out["x-kubernetes-int-or-string"] = true
	case out["type"] == nil:
		out["x-kubernetes-preserve-unknown-fields"] = true
	case out["type"] == "array":
		out["items"] = structure(source.Get[map[string]any](schema, "items"))
	}
	if properties, has := schema["properties"].(map[string]any); has {
		inner := make(map[string]any, len(properties))
		for name := range properties {
			inner[name] = structure(source.Get[map[string]any](properties, name))
		}
		out["properties"] = inner
	} else if values, has := schema["additionalProperties"].(map[string]any); has {
		out["additionalProperties"] = structure(values)
	}
	return out
}

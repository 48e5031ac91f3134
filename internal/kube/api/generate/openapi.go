//go:build tables

package main

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"strings"
)

type groupVersionKind struct{ Group, Version, Kind string }

func (g groupVersionKind) key() [2]string { return [2]string{path.Join(g.Group, g.Version), g.Kind} }

type schema struct {
	Ref                  string `json:"$ref"`
	Type, Format         string
	Items                *schema
	AdditionalProperties *schema
	Properties           map[string]*schema
	Kinds                []groupVersionKind `json:"x-kubernetes-group-version-kind"`
}

type openAPI struct {
	Definitions map[string]*schema
	Paths       map[string]struct {
		Post *struct {
			Kind groupVersionKind `json:"x-kubernetes-group-version-kind"`
		}
	}
}

// customDecoders names the types whose JSON is not what their schema says.
var customDecoders = map[string]string{
	"api.resource.Quantity": "quantity", "util.intstr.IntOrString": "int-or-string",
	"meta.v1.Time": "time", "meta.v1.MicroTime": "micro-time",
	"meta.v1.FieldsV1": "any", "pkg.runtime.RawExtension": "any", "apiextensions.v1.JSON": "any",
	"apiextensions.v1.JSONSchemaPropsOrArray":       "schema-or-list",
	"apiextensions.v1.JSONSchemaPropsOrBool":        "schema-or-bool",
	"apiextensions.v1.JSONSchemaPropsOrStringArray": "schema-or-strings",
	"apiextensions.v1beta1.JSON":                    "any", "apiextensions.v1beta1.JSONSchemaProps": "any",
}

func readOpenAPI(release string) (*openAPI, error) {
	dir, err := download("k8s.io/kubernetes@v1." + release)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(dir + "/api/openapi-spec/swagger.json")
	if err != nil {
		return nil, err
	}
	spec := &openAPI{}
	return spec, json.Unmarshal(text, spec)
}

func (t *tables) addRelease(spec *openAPI, minor int) {
	for url, operations := range spec.Paths {
		// A collection can be created in; anything below a name is a subresource.
		if operations.Post == nil || strings.Contains(url, "{name}") {
			continue
		}
		key := operations.Post.Kind.key()
		if t.kinds[key] == nil {
			t.kinds[key] = &kindRow{resource: path.Base(url), scope: "cluster", first: minor}
		}
		t.kinds[key].last = minor
		if strings.Contains(url, "{namespace}") {
			t.kinds[key].scope = "namespaced"
		}
	}

	for name, definition := range spec.Definitions {
		for _, kind := range definition.Kinds {
			if served := t.kinds[kind.key()]; served != nil {
				served.typeName = shortName(name)
			}
		}
		for field, property := range definition.Properties {
			t.addField(fieldRow{parent: shortName(name), name: field, typeName: typeName(property), first: minor, last: minor})
		}
	}
}

// addRetired adds the types of the removed kinds that have none yet. Their
// fields count as present in every release, so that old files can be checked.
func (t *tables) addRetired(spec *openAPI) {
	known := map[string]bool{}
	for _, field := range t.fields {
		known[field.parent] = true
	}
	var add func(definition string)
	add = func(definition string) {
		if known[shortName(definition)] || customDecoders[shortName(definition)] != "" {
			return
		}
		known[shortName(definition)] = true
		for field, property := range spec.Definitions[definition].Properties {
			first, last := atoi(releases[0][:2]), atoi(releases[len(releases)-1][:2])
			t.addField(fieldRow{parent: shortName(definition), name: field, typeName: typeName(property), first: first, last: last})
			if ref := cmp.Or(property.Items, property.AdditionalProperties, property).Ref; ref != "" {
				add(path.Base(ref))
			}
		}
	}
	for name, definition := range spec.Definitions {
		for _, kind := range definition.Kinds {
			if retired := t.kinds[kind.key()]; retired != nil && retired.typeName == "" {
				retired.typeName = shortName(name)
				add(name)
			}
		}
	}
}

func (t *tables) addField(field fieldRow) {
	key := [2]string{field.parent, field.name}
	if earlier := t.latest[key]; earlier != nil && earlier.typeName == field.typeName && earlier.last == field.first-1 {
		earlier.last = field.last
		return
	}
	t.latest[key] = &field
	t.fields = append(t.fields, &field)
}

func typeName(s *schema) string {
	switch {
	case s.Ref != "":
		return cmp.Or(customDecoders[shortName(s.Ref)], shortName(s.Ref))
	case s.Type == "array":
		return "[]" + typeName(s.Items)
	case s.AdditionalProperties != nil:
		return "{}" + typeName(s.AdditionalProperties)
	case s.Type == "integer":
		return s.Format
	case s.Format == "byte":
		return "bytes"
	case s.Type == "boolean":
		return "bool"
	case s.Type == "object":
		return "any"
	}
	return s.Type
}

// shortName turns io.k8s.api.core.v1.Pod into core.v1.Pod.
func shortName(definition string) string {
	parts := strings.Split(definition, ".")
	return strings.Join(parts[len(parts)-3:], ".")
}

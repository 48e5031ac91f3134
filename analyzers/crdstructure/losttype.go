package crdstructure

import (
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// embedded are the Kubernetes types that CRDs copy, each with the field that no
// copy goes without.
var embedded = []struct{ typeName, noun, landmark string }{
	{"core.v1.PodSpec", "a pod spec", "containers"},
	{"core.v1.Container", "a container", "image"},
}

// fewestShared is how many of a type's fields a schema needs to count as a copy.
const fewestShared = 3

func reportLostTypes(pass *analysis.Pass, crd *model.Object) {
	for i, version := range source.Get[[]any](crd.Data, "spec", "versions") {
		w := &walker{pass: pass, crd: crd, release: scope.Of(pass).Server.API}
		w.path = source.Path{"spec", "versions", i, "schema"}
		w.visit(source.Get[map[string]any](version, "schema", "openAPIV3Schema"), "openAPIV3Schema")
	}
}

type walker struct {
	pass    *analysis.Pass
	crd     *model.Object
	release *api.Release
	path    source.Path
}

func (w *walker) visit(schema map[string]any, steps ...any) {
	if schema == nil {
		return
	}
	w.path = append(w.path, steps...)
	defer func() { w.path = w.path[:len(w.path)-len(steps)] }()

	properties, _ := schema["properties"].(map[string]any)
	copied, noun := w.copiedType(properties)
	for name, value := range properties {
		property, _ := value.(map[string]any)
		w.visit(property, "properties", name)
		if !isUntyped(property) || property["items"] != nil || copied == nil {
			continue
		}
		if field := w.release.Field(copied, name); field != nil && field.Shape == api.List {
			w.report(w.path.Child("properties", name), "in "+noun+" it is a list")
		}
	}
	if isUntyped(schema) && schema["items"] != nil {
		w.report(slices.Clone(w.path), "it describes the items of a list")
	}
	for _, key := range []string{"items", "additionalProperties"} {
		inner, _ := schema[key].(map[string]any)
		w.visit(inner, key)
	}
}

// isUntyped reports whether a schema has no type and is legal all the same.
// Without the extension, the server refuses it, which is another finding.
func isUntyped(schema map[string]any) bool {
	return schema["type"] == nil && schema["x-kubernetes-preserve-unknown-fields"] == true
}

// copiedType returns the Kubernetes type that nearly all the properties belong to.
func (w *walker) copiedType(properties map[string]any) (*api.Type, string) {
	for _, candidate := range embedded {
		if properties[candidate.landmark] == nil {
			continue
		}
		copied, shared := api.NamedType(candidate.typeName), 0
		for name := range properties {
			if len(copied.History(name)) > 0 {
				shared++
			}
		}
		if shared >= fewestShared && shared*5 >= len(properties)*4 {
			return copied, candidate.noun
		}
	}
	return nil, ""
}

func (w *walker) report(path source.Path, reason string) {
	message := fmt.Sprintf(`%q has no "type: array", although %s`, path.Key(), reason)
	finding := model.At(w.crd.Origin.Locate(path, source.Key), ruleLostType, message)
	finding.Help = "add the type and an items schema; as written, the server takes any value here"
	scope.Report(w.pass, finding)
}

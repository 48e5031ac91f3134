package model

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// An Object is one Kubernetes object as the API server would receive it.
type Object struct {
	// Data has the types that source.Document.Data has. It is shared between
	// analyzers and must not be changed.
	Data   map[string]any
	Origin source.Origin
	// Partial is set when something that is not at hand may complete the object,
	// as with a switched-off patch or a base whose overlay failed. Unknown fields
	// and wrong types are still faults; what is missing or inconsistent is not.
	Partial bool
	// MayBePatch is set for a file in a kustomization's folder that no build reads.
	MayBePatch bool
}

// Objects returns the objects in a decoded document: the items of a list, or
// else the document itself.
func Objects(data map[string]any, origin source.Origin) []*Object {
	kind := source.Get[string](data, "kind")
	items, hasItems := data["items"].([]any)
	if !strings.HasSuffix(kind, "List") || !hasItems && kind != "List" {
		return []*Object{{Data: data, Origin: origin}}
	}
	var objects []*Object
	for i, item := range items {
		fields, isMap := item.(map[string]any)
		if !isMap {
			continue
		}
		// The items of a typed list, such as PodList, may leave their type out.
		if kind != "List" && fields["kind"] == nil && fields["apiVersion"] == nil {
			fields = maps.Clone(fields)
			fields["kind"], fields["apiVersion"] = strings.TrimSuffix(kind, "List"), data["apiVersion"]
		}
		objects = append(objects, Objects(fields, source.Below(origin, "items", i))...)
	}
	return objects
}

// APIVersion returns the object's apiVersion, or "".
func (o *Object) APIVersion() string { return source.Get[string](o.Data, "apiVersion") }

// Group returns the API group, which is "" for the core group.
func (o *Object) Group() string {
	group, _, hasGroup := strings.Cut(o.APIVersion(), "/")
	if !hasGroup {
		return ""
	}
	return group
}

// Version returns the apiVersion without its group.
func (o *Object) Version() string { return strings.TrimPrefix(o.APIVersion(), o.Group()+"/") }

// Kind returns the object's kind, or "".
func (o *Object) Kind() string { return source.Get[string](o.Data, "kind") }

// Name returns metadata.name, or "".
func (o *Object) Name() string { return source.Get[string](o.Data, "metadata", "name") }

// Namespace returns metadata.namespace, or "".
func (o *Object) Namespace() string { return source.Get[string](o.Data, "metadata", "namespace") }

// Annotation returns the value of one of the object's annotations, or "".
func (o *Object) Annotation(key string) string {
	return source.Get[string](o.Data, "metadata", "annotations", key)
}

// String names the object for a message, as in Deployment "web".
func (o *Object) String() string {
	kind := cmp.Or(o.Kind(), "object")
	if o.Name() == "" {
		return kind
	}
	return fmt.Sprintf("%s %q", kind, o.Name())
}

// CRDKind is the kind of the objects that define other kinds.
const CRDKind = "CustomResourceDefinition"

// Defines returns the group and kind that the object defines, if it is a
// CustomResourceDefinition that names them.
func (o *Object) Defines() (group, kind string, isCRD bool) {
	if o.Kind() != CRDKind || o.Group() != "apiextensions.k8s.io" {
		return "", "", false
	}
	group, kind = source.Get[string](o.Data, "spec", "group"), source.Get[string](o.Data, "spec", "names", "kind")
	return group, kind, group != "" && kind != ""
}

// IsSecret reports whether the object itself shows that a field is secret. Its
// unit's Gate also knows where the value came from.
func (o *Object) IsSecret(path source.Path) bool { return secret.IsField(o.Data, path) }

package argocd

import (
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// ManagedNamespace returns the Namespace whose metadata the Application keeps, or nil.
func (s Sync) ManagedNamespace() *model.Object {
	managed, name := s.Spec.Get("syncPolicy", "managedNamespaceMetadata"), s.Spec.Get("destination", "namespace")
	if managed.Map() == nil || name.Text() == "" || !s.has(nil, "CreateNamespace", "true") {
		return nil
	}
	namespace := managed.MapOf(map[string]deploy.Field{
		"apiVersion": managed.Derive("v1"), "kind": managed.Derive("Namespace"),
		"metadata": managed.MapOf(map[string]deploy.Field{"name": name, "labels": managed.Get("labels"), "annotations": managed.Get("annotations")}),
	})
	return &model.Object{Data: namespace.Map(), Origin: namespace.Origin, Partial: s.Unsure}
}

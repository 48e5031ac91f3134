package kube

import (
	"cmp"
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// A definition is one version of a CRD, compiled as the server compiles it.
type definition struct {
	gvk         schema.GroupVersionKind
	schema      *structural.Structural
	strategy    rest.RESTCreateStrategy
	deprecation string
}

// servedVersions lists the versions that a CRD serves. An old v1beta1 CRD may
// name its only version elsewhere.
func servedVersions(crd *model.Object) []string {
	var names []string
	for _, version := range source.Get[[]any](crd.Data, "spec", "versions") {
		if served, _ := (source.Path{"served"}).Lookup(version); served != false {
			names = append(names, source.Get[string](version, "name"))
		}
	}
	if only := source.Get[string](crd.Data, "spec", "version"); only != "" {
		names = append(names, only)
	}
	return names
}

type (
	definitionOf struct {
		crd     *model.Object
		version string
	}
	definitionLike struct {
		spec    uint64
		version string
	}
)

// compileOnce compiles each distinct CRD version once. It returns nil for one
// that the server would not install, which says nothing about its resources.
func compileOnce(server *target.Server, crd *model.Object, version string) *definition {
	return target.Memo(server, definitionOf{crd, version}, func() *definition {
		return target.Memo(server, definitionLike{digest([]any{crd.APIVersion(), crd.Data["spec"]}), version}, func() *definition {
			for _, entry := range source.Get[[]any](crd.Data, "spec", "versions") {
				if source.Get[string](entry, "name") == version && crd.APIVersion() == apiextensionsv1.SchemeGroupVersion.String() {
					return compile(server.API, crd, entry.(map[string]any))
				}
			}
			return nil
		})
	})
}

func compile(release *api.Release, crd *model.Object, entry map[string]any) *definition {
	shape := checkShape(release, api.NamedType("apiextensions.v1.CustomResourceDefinitionVersion"), &model.Object{Data: entry})
	var version apiextensionsv1.CustomResourceDefinitionVersion
	if (&Verdict{Faults: shape.faults}).Rejected() || runtime.DefaultUnstructuredConverter.FromUnstructured(shape.repaired, &version) != nil {
		return nil
	}
	var internal apiextensions.CustomResourceDefinitionVersion
	err := apiextensionsv1.Convert_v1_CustomResourceDefinitionVersion_To_apiextensions_CustomResourceDefinitionVersion(&version, &internal, nil)
	if err != nil || internal.Schema == nil || internal.Schema.OpenAPIV3Schema == nil {
		return nil
	}
	root, err := structural.NewStructural(internal.Schema.OpenAPIV3Schema)
	if err != nil || len(structural.ValidateStructural(nil, root)) > 0 {
		return nil
	}
	validator, _, err := validation.NewSchemaValidator(internal.Schema.OpenAPIV3Schema)
	if root = root.DeepCopy(); cmp.Or(err, defaulting.PruneDefaults(root)) != nil {
		return nil
	}

	group, kind, _ := crd.Defines()
	d := &definition{gvk: schema.GroupVersionKind{Group: group, Version: version.Name, Kind: kind}, schema: root}
	subresources := cmp.Or(internal.Subresources, &apiextensions.CustomResourceSubresources{})
	namespaced := source.Get[string](crd.Data, "spec", "scope") != string(apiextensions.ClusterScoped)
	d.strategy = customresource.NewStrategy(crdserverscheme.NewUnstructuredObjectTyper(), namespaced, d.gvk,
		validator, nil, root, subresources.Status, subresources.Scale, nil)
	if version.Deprecated {
		d.deprecation = fmt.Sprintf("%s %s is deprecated", d.gvk.GroupVersion(), kind)
		if version.DeprecationWarning != nil {
			d.deprecation += ": " + *version.DeprecationWarning
		}
	}
	return d
}

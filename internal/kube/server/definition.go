package server

import (
	"cmp"
	"fmt"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Definition is one version of a CRD, compiled as the server compiles it.
type Definition struct {
	Schema *structural.Structural
	// Strategy returns the server's own, whose CEL rules no Budget bounds.
	Strategy func() Strategy
	// Deprecation is the CRD's warning for this version.
	Deprecation string

	gvk schema.GroupVersionKind
	// written is the schema as data.
	written map[string]any
	// withoutRules and rules are the two halves of the strategy.
	withoutRules Strategy
	rules        *cel.Validator
}

// Compile compiles an entry of a CRD's versions. It returns nil for one that the
// server would not install, or that is past the bound on compiling.
func Compile(crd *model.Object, entry map[string]any) *Definition {
	var version apiextensionsv1.CustomResourceDefinitionVersion
	if isTooCostly(entry) || runtime.DefaultUnstructuredConverter.FromUnstructured(entry, &version) != nil {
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
	d := &Definition{gvk: schema.GroupVersionKind{Group: group, Version: version.Name, Kind: kind}, Schema: root}
	subresources := cmp.Or(internal.Subresources, &apiextensions.CustomResourceSubresources{})
	namespaced := source.Get[string](crd.Data, "spec", "scope") != string(apiextensions.ClusterScoped)
	strategy := func(of *structural.Structural) Strategy {
		return customresource.NewStrategy(crdserverscheme.NewUnstructuredObjectTyper(), namespaced, d.gvk,
			validator, nil, of, subresources.Status, subresources.Scale, nil)
	}
	d.Strategy = sync.OnceValue(func() Strategy { return strategy(root) })
	d.written, d.rules = source.Get[map[string]any](entry, "schema", "openAPIV3Schema"), cel.NewValidator(root, true, celconfig.PerCallLimit)
	ruleless := root
	if d.rules != nil {
		ruleless = root.DeepCopy()
		(&structural.Visitor{Structural: func(s *structural.Structural) bool { s.XValidations = nil; return true }}).Visit(ruleless)
	}
	d.withoutRules = strategy(ruleless)
	if version.Deprecated {
		d.Deprecation = fmt.Sprintf("%s %s is deprecated", d.gvk.GroupVersion(), kind)
		if version.DeprecationWarning != nil {
			d.Deprecation += ": " + *version.DeprecationWarning
		}
	}
	return d
}

// Decode returns a pruned and defaulted copy of a custom resource, and the paths
// of the fields that were pruned. It fails if embedded metadata does not decode.
func (d *Definition) Decode(data map[string]any, method model.Method) (object *unstructured.Unstructured, unknown []string, failure *field.Error) {
	data = runtime.DeepCopyJSON(data)
	unknown = pruning.PruneWithOptions(data, d.Schema, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	// An apply is merged into the object, and so gets past the decoder that does this.
	if method != model.ServerSide {
		defaulting.PruneNonNullableNullsWithoutDefaults(data, d.Schema)
	}
	if failure = objectmeta.Coerce(nil, data, d.Schema, false, false); failure != nil {
		return nil, unknown, failure
	}
	defaulting.Default(data, d.Schema)
	return &unstructured.Unstructured{Object: data}, unknown, nil
}

// Create decodes and validates a custom resource.
func (d *Definition) Create(data map[string]any, method model.Method, budget *Budget) Answer {
	object, unknown, failure := d.Decode(data, method)
	if failure != nil {
		return Answer{Unknown: unknown, Rejections: field.ErrorList{failure}}
	}
	work := estimate{most: budget.left()}
	if work.validating(d.written, object.Object); work.isOver() {
		return Answer{Unknown: unknown, OverLimit: true}
	}
	budget.charge(work.steps)
	answer, strategy := Answer{Unknown: unknown}, &budgeted{Strategy: d.withoutRules, rules: d.rules, budget: budget}
	answer.create(strategy, d.gvk, "", object)
	answer.OverLimit = strategy.exhausted
	return answer
}

package server

import (
	"cmp"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// Update returns what the server refuses when one manifest of a built-in kind follows
// another, and would not refuse in a new object. The method Create replaces the object
// whole. There is no answer if the server would never have taken the first manifest.
func Update(kind *api.Kind, before, after map[string]any, method model.Method) field.ErrorList {
	strategy, gvk := StrategyOf(kind), groupVersionKind(kind)
	if strategy == nil || isTooCostly(before) || isTooCostly(after) {
		return nil
	}
	if gvk.Group == "apiextensions.k8s.io" || gvk.Group == "apiregistration.k8s.io" {
		method = model.Create // the merge schemas lack these, and the server fills in nothing that matters
	}
	wanted, err := DecodeInternal(kind, after)
	if err != nil {
		return nil
	}
	live := stored(kind, before, method)
	if live == nil {
		return nil
	}
	settle(live, wanted)
	sent := wanted
	switch method {
	case model.ServerSide:
		sent, err = applyServerSide(gvk, live.DeepCopyObject(), after)
	case model.ClientSide:
		sent, err = applyClientSide(kind, live, before, after)
	case model.Create:
	}
	if err != nil {
		return nil
	}
	if service, isService := sent.(*core.Service); isService {
		keepAllocated(service, live.(*core.Service))
	}
	rejections := update(strategy, gvk, kind.Resource, sent, live)
	if len(rejections) == 0 {
		return nil
	}
	return without(rejections, createBuiltIn(kind, after).Rejections)
}

// Update is the function Update for a custom resource. Every way of merging comes to
// the same there, since the server fills in only the schema's defaults.
func (d *Definition) Update(before, after map[string]any, budget *Budget) field.ErrorList {
	// The creates also show that the rules stay within the budget.
	first, second := d.Create(before, model.ClientSide, budget), d.Create(after, model.ClientSide, budget)
	if d.rules == nil || first.Stored == nil || second.Stored == nil || first.OverLimit || second.OverLimit || len(first.Rejections) > 0 {
		return nil
	}
	return without(update(d.Strategy(), d.gvk, "", second.Stored, first.Stored), second.Rejections)
}

// without leaves out what is wrong with the manifest whatever came before it. A create
// stops short of some checks when others fail, so the same field is enough.
func without(rejections, onCreate field.ErrorList) field.ErrorList {
	return slices.DeleteFunc(rejections, func(err *field.Error) bool {
		return slices.ContainsFunc(onCreate, func(other *field.Error) bool { return other.Field == err.Field }) ||
			len(onCreate) > 0 && err.Field == (*field.Path)(nil).String()
	})
}

// stored returns the object that the server makes of a first manifest, or nil.
func stored(kind *api.Kind, data map[string]any, method model.Method) runtime.Object {
	created := createBuiltIn(kind, data)
	if created.Stored == nil || len(created.Rejections) > 0 {
		return nil
	}
	if method != model.ServerSide {
		return created.Stored
	}
	// The next apply removes only the fields that this one owns.
	gvk := groupVersionKind(kind)
	empty, err := legacyscheme.Scheme.New(gvk)
	if err != nil {
		return nil
	}
	applied, err := applyServerSide(gvk, empty, data)
	if err != nil {
		return nil
	}
	from, errFrom := meta.Accessor(applied)
	to, errTo := meta.Accessor(created.Stored)
	if cmp.Or(errFrom, errTo) != nil {
		return nil
	}
	to.SetManagedFields(from.GetManagedFields())
	return created.Stored
}

func applyServerSide(gvk schema.GroupVersionKind, live runtime.Object, data map[string]any) (runtime.Object, error) {
	scheme, hub := legacyscheme.Scheme, schema.GroupVersion{Group: gvk.Group, Version: runtime.APIVersionInternal}
	manager, err := managedfields.NewDefaultFieldManager(mergeSchemas(), scheme, scheme, scheme, gvk, hub, "", nil)
	if err != nil {
		return nil, err
	}
	return manager.Apply(live, &unstructured.Unstructured{Object: runtime.DeepCopyJSON(data)}, "deployer", true)
}

// applyClientSide is the three-way patch of kubectl and of Helm 3.
func applyClientSide(kind *api.Kind, live runtime.Object, before, after map[string]any) (runtime.Object, error) {
	versioned, err := legacyscheme.Scheme.New(groupVersionKind(kind))
	if err != nil {
		return nil, err
	}
	strategies, err := strategicpatch.NewPatchMetaFromStruct(versioned)
	original, errOriginal := json.Marshal(before)
	modified, errModified := json.Marshal(after)
	current, errCurrent := json.Marshal(asWritten(kind, live))
	if err := cmp.Or(err, errOriginal, errModified, errCurrent); err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(original, modified, current, strategies, true)
	if err != nil {
		return nil, err
	}
	patched, err := strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, strategies)
	if err != nil {
		return nil, err
	}
	var merged unstructured.Unstructured
	if err := merged.UnmarshalJSON(patched); err != nil {
		return nil, err
	}
	return DecodeInternal(kind, merged.Object)
}

// update is rest.BeforeUpdate, which would give the rejections only as text.
func update(strategy Strategy, gvk schema.GroupVersionKind, resource string, sent, live runtime.Object) field.ErrorList {
	now, errNow := meta.Accessor(sent)
	was, errWas := meta.Accessor(live)
	if cmp.Or(errNow, errWas) != nil {
		return nil
	}
	// A manifest that was exported from a cluster may still have these.
	rest.WipeObjectMetaSystemFields(now)
	was.SetResourceVersion("1")
	now.SetResourceVersion("1")
	now.SetNamespace(was.GetNamespace())
	now.SetGeneration(was.GetGeneration())
	now.SetUID(was.GetUID())
	now.SetCreationTimestamp(was.GetCreationTimestamp())
	now.SetManagedFields(nil)
	ctx := requestContext("update", gvk, resource, was.GetNamespace())
	strategy.PrepareForUpdate(ctx, sent, live)
	return rest.ValidateUpdate(ctx, sent, live, strategy)
}

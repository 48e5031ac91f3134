package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"
	_ "time/tzdata" // a CronJob's time zone must not depend on the machine

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// An Answer is what the server says to one request.
type Answer struct {
	// Unknown holds the paths of the fields that a CRD's schema lacks.
	Unknown    []string
	Rejections field.ErrorList
	Warnings   []string
	// Stored is the internal form of the object as the server would keep it, if it
	// got as far as validation.
	Stored runtime.Object
	// AllowedBy names, for some Rejections, the feature gate that would lift them,
	// and that the cluster may have on.
	AllowedBy map[*field.Error]string
	Dropped   []Drop
	// OverLimit is set when validation was cut short at limits.CRDSteps.
	OverLimit bool

	// altered is set when the strategy cleared or changed something that was set.
	altered bool
}

// Create runs a built-in kind's defaulting and create validation on data that is
// known to decode. The answer is empty for a kind that people do not write, and
// where a field's type has changed since the release.
func Create(kind *api.Kind, data map[string]any) Answer {
	if group := kind.Group(); (group == "apiextensions.k8s.io" || group == "admissionregistration.k8s.io") && isTooCostly(data) {
		return Answer{OverLimit: true}
	}
	answer := createBuiltIn(kind, data)
	if answer.altered || len(answer.Rejections) > 0 {
		answer.blameGates(kind, data)
	}
	return answer
}

func createBuiltIn(kind *api.Kind, data map[string]any) Answer {
	strategy := StrategyOf(kind)
	if strategy == nil {
		return Answer{}
	}
	object, err := DecodeInternal(kind, data)
	if errors.Is(err, ErrNoType) {
		return Answer{}
	} else if err != nil {
		return Answer{Rejections: field.ErrorList{field.Invalid(nil, nil, err.Error())}}
	}
	var answer Answer
	if service, isService := object.(*core.Service); isService {
		allocate(service)
		answer.Rejections, answer.Warnings = checkAllocation(service)
	}
	sent := object.DeepCopyObject()
	answer.create(strategy, groupVersionKind(kind), kind.Resource, object)
	answer.altered = isAltered(reflect.ValueOf(sent), reflect.ValueOf(object))
	return answer
}

var administrator = request.WithUser(context.Background(), &user.DefaultInfo{Name: "admin", Groups: []string{user.SystemPrivilegedGroup}})

// requestContext is that of an administrator's request, such as "create".
func requestContext(verb string, gvk schema.GroupVersionKind, resource, namespace string) context.Context {
	return request.WithRequestInfo(request.WithNamespace(administrator, namespace), &request.RequestInfo{
		IsResourceRequest: true, Verb: verb, APIGroup: gvk.Group, APIVersion: gvk.Version, Resource: resource, Namespace: namespace,
	})
}

// create is the handler's steps and rest.BeforeCreate, except that it also asks for the warnings of
// an object that is rejected, and fills in nothing random.
func (a *Answer) create(strategy rest.RESTCreateStrategy, gvk schema.GroupVersionKind, resource string, object runtime.Object) {
	metadata, err := meta.Accessor(object)
	if err != nil {
		a.Rejections = append(a.Rejections, field.Invalid(field.NewPath("metadata"), nil, err.Error()))
		return
	}
	rest.WipeObjectMetaSystemFields(metadata)
	metadata.SetUID("00000000-0000-4000-8000-000000000000")
	metadata.SetCreationTimestamp(metav1.NewTime(time.Unix(1, 0)))
	metadata.SetManagedFields(nil) // the server rebuilds them
	if prefix := metadata.GetGenerateName(); prefix != "" && metadata.GetName() == "" {
		metadata.SetName(prefix[:min(len(prefix), names.MaxGeneratedNameLength)] + "xxxxx")
	}
	namespace := ""
	if strategy.NamespaceScoped() {
		namespace = cmp.Or(metadata.GetNamespace(), metav1.NamespaceDefault)
	}
	metadata.SetNamespace(namespace)
	a.dropRepeatedOwners(metadata)
	ctx := warning.WithWarningRecorder(requestContext("create", gvk, resource, namespace), a)

	strategy.PrepareForCreate(ctx, object)
	rejections := rest.ValidateCreate(ctx, object, strategy)
	a.Rejections = append(a.Rejections, rejections...)
	warnings := warningsOf(ctx, strategy, object, len(rejections) > 0)
	a.Warnings = append(a.Warnings, warnings...)
	a.Stored = object
}

// AddWarning takes the warnings that a strategy gives through the request's context.
func (a *Answer) AddWarning(_, text string) { a.Warnings = append(a.Warnings, text) }

// dropRepeatedOwners does what the request handler does before it calls a strategy.
func (a *Answer) dropRepeatedOwners(metadata metav1.Object) {
	owners := metadata.GetOwnerReferences()
	var kept []metav1.OwnerReference
	first := map[types.UID]metav1.OwnerReference{}
	for i, owner := range owners {
		earlier, seen := first[owner.UID]
		if seen && reflect.DeepEqual(earlier, owner) {
			a.AddWarning("", fmt.Sprintf("metadata.ownerReferences[%d]: repeats an earlier owner, so the server drops it", i))
			continue
		}
		if kept = append(kept, owner); !seen {
			first[owner.UID] = owner
		}
	}
	if len(kept) < len(owners) {
		metadata.SetOwnerReferences(kept)
	}
}

func warningsOf(ctx context.Context, strategy rest.RESTCreateStrategy, object runtime.Object, rejected bool) []string {
	if rejected {
		// The server never asks this of an invalid object, so it may not cope.
		defer func() { _ = recover() }()
	}
	return strategy.WarningsOnCreate(ctx, object)
}

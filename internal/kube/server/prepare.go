package server

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// Prepare returns a built-in object as validating admission sees it on a create:
// with its defaults, and with what its strategy sets and clears.
func Prepare(kind *api.Kind, object runtime.Object) (map[string]any, error) {
	metadata, err := meta.Accessor(object)
	if err != nil {
		return nil, err
	}
	rest.WipeObjectMetaSystemFields(metadata)
	metadata.SetUID("00000000-0000-4000-8000-000000000000")
	metadata.SetCreationTimestamp(metav1.NewTime(time.Unix(1, 0)))
	gvk := groupVersionKind(kind)
	if strategy := StrategyOf(kind); strategy != nil {
		strategy.PrepareForCreate(requestContext("create", gvk, kind.Resource, metadata.GetNamespace()), object)
	}
	versioned, err := legacyscheme.Scheme.ConvertToVersion(object, gvk.GroupVersion())
	if err != nil {
		return nil, err
	}
	return runtime.DefaultUnstructuredConverter.ToUnstructured(versioned)
}

// CanCompile reports whether the CEL in a policy is within limits.CRDSteps.
func CanCompile(policy map[string]any) bool { return !isTooCostly(policy) }

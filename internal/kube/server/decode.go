package server

import (
	"errors"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// ErrNoType means that the linked Kubernetes has no Go type that takes an object:
// its version is gone, a field's type has changed, or the data is mistyped.
var ErrNoType = errors.New("no Go type takes this object")

// Decode returns a built-in object as its version's Go type, such as
// *appsv1.Deployment, with the server's defaults. Unknown fields are left out.
func Decode(kind *api.Kind, data map[string]any) (runtime.Object, error) {
	strategies() // installs the last groups
	versioned, err := legacyscheme.Scheme.New(groupVersionKind(kind))
	if err != nil || toTyped(data, versioned) != nil {
		return nil, ErrNoType
	}
	legacyscheme.Scheme.Default(versioned)
	return versioned, nil
}

// DecodeInternal is Decode for the internal type, such as *apps.Deployment, which
// is what strategies and admission plugins take.
func DecodeInternal(kind *api.Kind, data map[string]any) (runtime.Object, error) {
	versioned, err := Decode(kind, data)
	if err != nil {
		return nil, err
	}
	return legacyscheme.Scheme.UnsafeConvertToVersion(versioned, runtime.InternalGroupVersioner)
}

func groupVersionKind(kind *api.Kind) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(kind.APIVersion, kind.Name)
}

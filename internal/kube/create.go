package kube

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"
	_ "time/tzdata" // a CronJob's time zone must not depend on the machine

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/feature"
	basecompatibility "k8s.io/component-base/compatibility"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/kval-lint/kval-lint/internal/kube/api"
)

var emulated struct {
	sync.Mutex
	minor int
}

// Emulate sets the feature gates and CEL libraries to a release's defaults.
// Kubernetes keeps them process-wide.
func Emulate(release *api.Release) error {
	emulated.Lock()
	defer emulated.Unlock()
	if emulated.minor == release.Minor {
		return nil
	}
	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
	target := version.MajorMinor(1, uint(release.Minor))
	effective, _ := compatibility.DefaultComponentGlobalsRegistry.ComponentGlobalsOrRegister(
		basecompatibility.DefaultKubeComponent, compatibility.DefaultBuildEffectiveVersion(), feature.DefaultMutableFeatureGate)
	effective.SetEmulationVersion(target)
	// New CEL expressions may use only what the release before also has.
	effective.SetMinCompatibilityVersion(target.SubtractMinor(1))
	if err := feature.DefaultMutableFeatureGate.SetEmulationVersion(target); err != nil {
		return fmt.Errorf("setting the feature gates of Kubernetes %s: %w", release, err)
	}
	emulated.minor = release.Minor
	return nil
}

// create runs a built-in kind's defaulting and create validation on data that
// is known to decode. Kinds that people do not write have no strategy here.
func create(kind *api.Kind, data map[string]any) (rejections field.ErrorList, warnings []string) {
	strategy := strategies()[groupKind{kind.Group(), kind.Name}]
	gvk := schema.FromAPIVersionAndKind(kind.APIVersion, kind.Name)
	versioned, err := legacyscheme.Scheme.New(gvk)
	if strategy == nil || err != nil {
		return nil, nil
	}
	// A field whose type has changed since the release leaves only its shape checked.
	if toTyped(data, versioned) != nil {
		return nil, nil
	}
	legacyscheme.Scheme.Default(versioned)
	object, err := legacyscheme.Scheme.UnsafeConvertToVersion(versioned, runtime.InternalGroupVersioner)
	if err != nil {
		return field.ErrorList{field.Invalid(nil, nil, err.Error())}, nil
	}
	if service, isService := object.(*core.Service); isService {
		allocate(service)
		rejections, warnings = checkAllocation(service)
	}
	moreRejections, moreWarnings := validate(strategy, gvk, kind.Resource, object)
	return append(rejections, moreRejections...), append(warnings, moreWarnings...)
}

var administrator = request.WithUser(context.Background(), &user.DefaultInfo{Name: "admin", Groups: []string{user.SystemPrivilegedGroup}})

// validate is rest.BeforeCreate, except that it also asks for the warnings of
// an object that is rejected, and fills in nothing random.
func validate(strategy rest.RESTCreateStrategy, gvk schema.GroupVersionKind, resource string, object runtime.Object) (field.ErrorList, []string) {
	metadata, err := meta.Accessor(object)
	if err != nil {
		return field.ErrorList{field.Invalid(field.NewPath("metadata"), nil, err.Error())}, nil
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
	ctx := request.WithRequestInfo(request.WithNamespace(administrator, namespace), &request.RequestInfo{
		IsResourceRequest: true, Verb: "create", APIGroup: gvk.Group, APIVersion: gvk.Version, Resource: resource, Namespace: namespace,
	})

	strategy.PrepareForCreate(ctx, object)
	rejections := rest.ValidateCreate(ctx, object, strategy)
	return rejections, warningsOf(ctx, strategy, object, len(rejections) > 0)
}

func warningsOf(ctx context.Context, strategy rest.RESTCreateStrategy, object runtime.Object, rejected bool) []string {
	if rejected {
		// The server never asks this of an invalid object, so it may not cope.
		defer func() { _ = recover() }()
	}
	return strategy.WarningsOnCreate(ctx, object)
}

package kube

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

type policySpec struct {
	kind *api.Kind
	spec uint64
}

// createSharingCEL is create, but validates each distinct admission policy spec
// once. Setting up CEL for one costs as much as a hundred other objects, and
// overlays and releases repeat a policy under many names.
func createSharingCEL(server *target.Server, kind *api.Kind, data map[string]any) (field.ErrorList, []string) {
	if !strings.HasSuffix(kind.Name, "AdmissionPolicy") {
		return create(kind, data)
	}
	only := func(name string) (field.ErrorList, []string) {
		rejections, warnings := create(kind, map[string]any{name: data[name]})
		return slices.DeleteFunc(rejections, func(err *field.Error) bool { return !strings.HasPrefix(err.Field, name) }), warnings
	}
	inSpec := target.Memo(server, policySpec{kind, digest(data["spec"])}, func() field.ErrorList {
		rejections, _ := only("spec") // policies have no warnings of their own
		return rejections
	})
	inMetadata, warnings := only("metadata")
	return slices.Concat(inMetadata, inSpec), warnings
}

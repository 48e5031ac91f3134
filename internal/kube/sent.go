package kube

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// IsForServer reports whether an object is a resource, and not the settings of a tool.
func IsForServer(object *model.Object) bool {
	return object.APIVersion() != "" && object.Kind() != "" && basisOfUndefined(object) != OtherTool
}

// UsesTemplateAsWritten reports whether a custom resource's controller is known to add
// nothing of its own to a pod template.
func UsesTemplateAsWritten(object *model.Object) bool {
	return slices.Contains(wholeTemplates[object.Group()], object.Kind()) && source.Get[any](object.Data, "spec", "workloadRef") == nil
}

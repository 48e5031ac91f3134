package kube

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/server"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

type policySpec struct {
	release api.Release
	kind    *api.Kind
	spec    uint64
}

// createSharingCEL is server.Create, but validates each distinct admission policy
// spec once. Setting up CEL for one costs as much as a hundred other objects, and
// overlays and releases repeat a policy under many names. The parts only ever
// show that a policy is valid; a fault is always found in the whole object.
func createSharingCEL(cluster *target.Server, kind *api.Kind, data map[string]any) server.Answer {
	if !strings.HasSuffix(kind.Name, "AdmissionPolicy") {
		return server.Create(kind, data)
	}
	specIsValid := target.Memo(cluster, policySpec{*cluster.API, kind, digest(data["spec"])}, func() bool {
		answer := server.Create(kind, map[string]any{"metadata": map[string]any{"name": "any"}, "spec": data["spec"]})
		return len(answer.Rejections)+len(answer.Warnings) == 0 && !answer.OverLimit
	})
	header := server.Create(kind, map[string]any{"metadata": data["metadata"]})
	if specIsValid && !slices.ContainsFunc(header.Rejections, func(err *field.Error) bool { return !strings.HasPrefix(err.Field, "spec") }) {
		return server.Answer{Warnings: header.Warnings}
	}
	return server.Create(kind, data)
}

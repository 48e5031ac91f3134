package kube

import (
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/kube/server"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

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
		release api.Release
		crd     *model.Object
		version string
	}
	definitionLike struct {
		release api.Release
		spec    uint64
		version string
	}
)

// DefinitionOf compiles each distinct CRD version once. It returns nil for one
// that the server would not install, which says nothing about its resources.
func DefinitionOf(cluster *target.Server, crd *model.Object, version string) *server.Definition {
	return target.Memo(cluster, definitionOf{*cluster.API, crd, version}, func() *server.Definition {
		return target.Memo(cluster, definitionLike{*cluster.API, digest([]any{crd.APIVersion(), crd.Data["spec"]}), version}, func() *server.Definition {
			if entry := versionEntry(crd, version); entry != nil && crd.APIVersion() == "apiextensions.k8s.io/v1" {
				return compile(cluster.API, crd, entry)
			}
			return nil
		})
	})
}

func compile(release *api.Release, crd *model.Object, entry map[string]any) *server.Definition {
	shape := explain.CheckShape(release, api.NamedType("apiextensions.v1.CustomResourceDefinitionVersion"), &model.Object{Data: entry})
	if (&Verdict{Faults: shape.Faults}).Rejected() {
		return nil
	}
	return server.Compile(crd, shape.Repaired)
}

func versionEntry(crd *model.Object, version string) map[string]any {
	for _, entry := range source.Get[[]any](crd.Data, "spec", "versions") {
		if source.Get[string](entry, "name") == version {
			return source.Get[map[string]any](entry)
		}
	}
	return nil
}

// judgeDefined takes a custom resource through the server's steps.
func (j *Judge) judgeDefined(definition *server.Definition, object *model.Object) *Verdict {
	shape := explain.CheckCustomShape(j.server.API, definition.Schema, object)
	sent := j.sending(object)
	answer := sent.add(definition.Create(shape.Repaired, sent.method, &j.budget), shape.Repaired)
	return &Verdict{Basis: Definition, Deprecation: definition.Deprecation, Faults: shape.Explain(answer)}
}

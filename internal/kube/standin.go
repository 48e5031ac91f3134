package kube

import (
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/kube/server"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// judgeWithoutCRD judges a custom resource by what stands in for its CRD. A catalog's
// JSON Schema is left to the analyzer, and comes before a table only if the user named it.
func (j *Judge) judgeWithoutCRD(object *model.Object) *Verdict {
	verdict := &Verdict{Basis: NoSchema}
	if model.AnyPlaceholder(object.APIVersion(), object.Kind()) {
		return verdict
	}
	kind := j.server.TableKind(object)
	// OpenShift serves its kinds itself, and has names such as system:admin.
	naming := server.Naming{AnyName: strings.HasSuffix(object.Group(), ".openshift.io"), ClusterScoped: kind != nil && !kind.Namespaced}
	shape := explain.CheckCustomShape(j.server.API, &structural.Structural{}, object)
	verdict.Faults = shape.Explain(j.sending(object).add(server.CreateMetadata(shape.Repaired["metadata"], naming), shape.Repaired))

	if _, named := j.server.NamedSchema(object); kind != nil && !named {
		verdict.Basis, verdict.Faults = Table, append(verdict.Faults, tableFaults(j.server, kind, object)...)
	} else if kind == nil {
		for i := range verdict.Faults {
			// Other programs read documents that look like objects, and have metadata of their own.
			fault := &verdict.Faults[i]
			fault.Doubtful = !j.shared && (fault.Class == explain.Missing || fault.Class == explain.UnknownField && fault.Guess == "" || fault.Path.Key() == "name")
		}
		if fault, misspelt := misspeltKind(j.server, object); misspelt {
			if _, listed := j.server.CatalogSchema(object); !listed {
				verdict.Faults, verdict.MisspeltKind = append(verdict.Faults, fault), true
			}
		}
	}
	return verdict
}

// judgeReleased returns nil unless the CRDs of every release that is pinned have been fetched.
func (j *Judge) judgeReleased(object *model.Object) *Verdict {
	crds, release := j.server.ReleasedCRDs(object.Group(), object.Kind())
	verdict := j.judgeByCopies(object, crds)
	if verdict != nil {
		for i := range verdict.Faults {
			verdict.Faults[i].Authority = "checked against the CRD of " + release
		}
	}
	return verdict
}

// JudgeByRules runs the CEL rules and list types of a CRD that was made from a
// catalog's schema. The object must fit the schema otherwise.
func JudgeByRules(cluster *target.Server, crd, object *model.Object) Judged {
	verdict := guarded(func() *Verdict {
		if compiled := DefinitionOf(cluster, crd, object.Version()); compiled != nil {
			return newJudge(cluster, &model.Unit{}).judgeDefined(compiled, object)
		}
		return &Verdict{Basis: NoSchema}
	})
	verdict.Faults = slices.DeleteFunc(verdict.Faults, func(fault explain.Fault) bool {
		return fault.Class == explain.UnknownField || inMetadata(fault)
	})
	return Judged{Object: object, Verdict: verdict}
}

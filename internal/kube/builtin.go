package kube

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/version"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
)

func (j *Judge) judgeBuiltIn(kind *api.Kind, object *model.Object) *Verdict {
	release := j.server.API
	verdict := &Verdict{Basis: BuiltIn, BuiltInKind: kind}
	if kind.Served.Has(release.Minor) {
		verdict.Faults = j.checkServed(kind, object)
		return verdict
	}

	// The fields are judged as the version that the author wrote for had them.
	// What only the successor dislikes is part of the move, not a further fault.
	verdict.Successor = Successor(release, kind.Name)
	data := object.Data
	if kind.Type != nil {
		written := release
		if kind.Served.First > 0 {
			written = &api.Release{Minor: min(max(release.Minor, kind.Served.First), kind.Served.Last)}
		}
		shape := explain.CheckShape(written, kind.Type, object)
		verdict.Faults, data = shape.Faults, shape.Repaired
		if !shape.IsWhole() {
			object = &model.Object{Data: object.Data, Partial: true}
		}
	}
	if verdict.Successor == nil {
		return verdict
	}
	moved := &model.Object{Data: maps.Clone(data), Partial: object.Partial}
	moved.Data["apiVersion"] = verdict.Successor.APIVersion
	for _, fault := range j.checkServed(verdict.Successor, moved) {
		_, written := fault.Path.Lookup(object.Data)
		sameInEveryVersion := slices.Contains(fault.Path, "containers") || fault.Path.HasPrefix(source.Path{"metadata", "name"})
		if written && sameInEveryVersion {
			verdict.Faults = append(verdict.Faults, fault)
		} else if fault.Class < explain.Warning {
			verdict.Migration = append(verdict.Migration, fault)
		}
	}
	return verdict
}

// checkServed does what the server does on a create, but goes on after a field
// that does not decode, so that one run shows every fault.
func (j *Judge) checkServed(kind *api.Kind, object *model.Object) []explain.Fault {
	shape := explain.CheckShape(j.server.API, kind.Type, object)
	return shape.Explain(j.sending(object).add(createSharingCEL(j.server, kind, shape.Repaired), shape.Repaired))
}

// Successor returns the most stable version of a kind that a release serves.
func Successor(release *api.Release, name string) *api.Kind {
	var best *api.Kind
	for _, kind := range api.KindsNamed(name) {
		if kind.Served.Has(release.Minor) && (best == nil || version.CompareKubeAwareVersionStrings(kind.Version(), best.Version()) > 0) {
			best = kind
		}
	}
	return best
}

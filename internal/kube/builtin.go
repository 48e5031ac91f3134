package kube

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

func judgeBuiltIn(server *target.Server, kind *api.Kind, object *model.Object) *Verdict {
	release := server.API
	verdict := &Verdict{Basis: BuiltIn, BuiltInKind: kind}
	if kind.Served.Has(release.Minor) {
		verdict.Faults = checkServed(server, kind, object)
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
		shape := checkShape(written, kind.Type, object)
		verdict.Faults, data = shape.faults, shape.repaired
		if len(shape.lost) > 0 {
			object = &model.Object{Data: object.Data, Partial: true}
		}
	}
	if verdict.Successor == nil {
		return verdict
	}
	moved := &model.Object{Data: maps.Clone(data), Partial: object.Partial}
	moved.Data["apiVersion"] = verdict.Successor.APIVersion
	for _, fault := range checkServed(server, verdict.Successor, moved) {
		_, written := fault.Path.Lookup(object.Data)
		sameInEveryVersion := slices.Contains(fault.Path, "containers") || fault.Path.HasPrefix(source.Path{"metadata", "name"})
		if written && sameInEveryVersion {
			verdict.Faults = append(verdict.Faults, fault)
		} else if fault.Class < Warning {
			verdict.Migration = append(verdict.Migration, fault)
		}
	}
	return verdict
}

// checkServed does what the server does on a create, but goes on after a field
// that does not decode, so that one run shows every fault.
func checkServed(server *target.Server, kind *api.Kind, object *model.Object) []Fault {
	release := server.API
	shape := checkShape(release, kind.Type, object)
	rejections, warnings := createSharingCEL(server, kind, shape.repaired)
	// No feature gate covers this warning, which came with 1.36.
	if release.Minor < 36 {
		warnings = slices.DeleteFunc(slices.Clone(warnings), func(text string) bool { return strings.HasPrefix(text, "spec.externalIPs is deprecated") })
	}
	if len(rejections)+len(warnings) == 0 {
		return shape.faults
	}
	wording := &wording{object: object, shape: shape, fieldsAt: typeFields(release, kind.Type)}
	faults := wording.faults(rejections, warnings)
	if kind.Name == "StatefulSet" {
		excuseStatefulSet(release, faults)
	}
	return blameDropped(append(shape.faults, faults...), shape.dropped)
}

// excuseStatefulSet turns into warnings what older servers did not check yet.
// No feature gate covers these. The object is stored, but its pods never start.
func excuseStatefulSet(release *api.Release, faults []Fault) {
	checkedSince := map[string]int{"spec.template.spec": 34, "spec.volumeClaimTemplates": 34, "spec.serviceName": 33}
	for i := range faults {
		fault := &faults[i]
		// These two were always checked.
		if key := fault.Path.Key(); fault.Class >= Warning || len(fault.Path) == 4 && (key == "restartPolicy" || key == "activeDeadlineSeconds") {
			continue
		}
		for prefix, since := range checkedSince {
			if release.Minor < since && strings.HasPrefix(fault.Path.String(), prefix) {
				fault.Class, fault.Help = Warning, fmt.Sprintf("Kubernetes %s stores the StatefulSet, but cannot create its pods", release)
			}
		}
	}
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

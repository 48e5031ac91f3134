package kube

import (
	"maps"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/server"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// A Judge gives verdicts on the objects of one unit. It serves one goroutine.
type Judge struct {
	server *target.Server
	// shared is set for built units, where the same object comes up many times.
	shared bool
	own    map[groupKind][]*model.Object // the unit's CRDs
	unit   *model.Unit
	budget server.Budget
}

type groupKind struct{ group, kind string }

// newJudge returns a judge for a unit's objects, or objects like them.
func newJudge(cluster *target.Server, unit *model.Unit) *Judge {
	judge := &Judge{server: cluster, shared: len(unit.Stages) > 0, unit: unit}
	for _, object := range unit.Objects {
		if group, kind, isCRD := object.Defines(); isCRD {
			if judge.own == nil {
				judge.own = map[groupKind][]*model.Object{}
			}
			judge.own[groupKind{group, kind}] = append(judge.own[groupKind{group, kind}], object)
		}
	}
	return judge
}

// Verdict judges an object. It never panics.
func (j *Judge) Verdict(object *model.Object) *Verdict {
	if model.IsEncrypted(object.Data) {
		decrypted := &model.Object{Data: maps.Clone(object.Data), Partial: object.Partial}
		delete(decrypted.Data, "sops")
		object = decrypted
	}
	if kind := api.AnyKind(object.APIVersion(), object.Kind()); kind != nil {
		judge := func() *Verdict { return guarded(func() *Verdict { return j.judgeBuiltIn(kind, object) }) }
		if _, _, isCRD := object.Defines(); !j.shared && !isCRD {
			return judge()
		}
		return target.Memo(j.server, verdictKey{*j.server.API, j.sending(object), digest(object.Data), object.Partial}, judge)
	}
	if object.APIVersion() != "" && object.Kind() != "" && strings.Contains(object.Group(), ".") {
		if verdict := guarded(func() *Verdict { return j.judgeCustom(object) }); verdict != nil {
			return verdict
		}
	}
	return &Verdict{Basis: basisOfUndefined(object)}
}

type verdictKey struct {
	release api.Release
	sending sending
	object  uint64
	partial bool
}

// judgeCustom returns nil for a document that turns out to be no custom resource.
// The CRD in the same unit decides, then the others in reach, then what stands in for one.
func (j *Judge) judgeCustom(object *model.Object) *Verdict {
	crds := j.own[groupKind{object.Group(), object.Kind()}]
	if len(crds) == 0 {
		crds = j.server.CRDs(object.Group(), object.Kind())
	}
	verdict := j.judgeByCopies(object, crds)
	if verdict == nil && basisOfUndefined(object) == NoSchema {
		if verdict = j.judgeReleased(object); verdict == nil {
			verdict = j.judgeWithoutCRD(object)
		}
	}
	if verdict != nil && verdict.Basis != NotServed {
		verdict.Faults = append(verdict.Faults, j.podFaults(object, verdict)...)
	}
	return verdict
}

// judgeByCopies returns nil when none of the CRDs is usable. Nobody knows which is
// installed, so the object is wrong only if every one says so.
func (j *Judge) judgeByCopies(object *model.Object, crds []*model.Object) *Verdict {
	if len(crds) == 0 {
		return nil
	}
	serving := copiesServing(j.server, crds, object.Version())
	if len(serving.crds) == 0 && len(serving.served) > 0 && model.Placeholder(object.APIVersion()) == "" {
		return &Verdict{Basis: NotServed, ServedVersions: serving.served}
	}
	var best *Verdict
	for len(serving.crds) > 0 {
		verdict := &Verdict{}
		if definition := DefinitionOf(j.server, serving.crds[0], serving.version); definition != nil {
			if verdict = j.judgeDefined(definition, object); !verdict.Rejected() {
				return verdict
			}
			if best == nil || verdict.rejections() < best.rejections() {
				best = verdict
			}
		}
		serving = serving.unlikeFirst(j.server, verdict.Faults)
	}
	return best
}

// guarded turns a panic in Kubernetes' code into a verdict that says so.
func guarded(judge func() *Verdict) (verdict *Verdict) {
	defer func() {
		if cause := recover(); cause != nil {
			verdict = &Verdict{Basis: BuiltIn, crash: cause}
		}
	}()
	return judge()
}

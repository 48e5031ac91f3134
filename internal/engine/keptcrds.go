package engine

import (
	"context"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// Every cluster asks every other for its CRDs, so each would depend on the files of
// all. But a deployed CRD is nearly always just what a file spells out. The cluster then
// depends on that file alone, and on the job's giving the same answer, which is checked.

// keptDefinitions are the CRDs that a job has for a kind.
type keptDefinitions struct {
	Group, Kind string
	Written     []keptObject
}

// A keptObject is one of the objects of a file.
type keptObject struct {
	File  string
	Index int
}

// definitions returns a deployed job's CRDs, if they can be had without depending on it.
func (k *keeper) definitions(files *snapshot.Files, j *job.Job, of crdKey) (crds []*model.Object, isKept bool) {
	if k == nil || j.Above == nil {
		return nil, false
	}
	var found keptDefinitions
	if tree, isUnchanged := k.trees[j.Top().ID]; isUnchanged {
		found, isKept = definitionsOf(tree.Definitions[k.journal.StubID(j)], of)
	} else {
		found, isKept = k.define(j, of)
	}
	// Rules go by a CRD's data. One that asked who wrote it would need the job.
	nowhere := source.OriginFunc(func(source.Path, source.Part) source.Location {
		k.isOutdated.Store(true)
		return source.Location{}
	})
	for _, written := range found.Written {
		if objects := objectsIn(files, written.File); written.Index < len(objects) {
			crds = append(crds, &model.Object{Data: objects[written.Index].Data, Origin: nowhere})
		} else {
			k.isOutdated.Store(true)
		}
	}
	return crds, isKept
}

func definitionsOf(all []keptDefinitions, of crdKey) (_ keptDefinitions, found bool) {
	for _, each := range all {
		if each.Group == of.group && each.Kind == of.kind {
			return each, true
		}
	}
	return keptDefinitions{}, false
}

// define asks a job for its CRDs, and finds each in the job's files.
func (k *keeper) define(j *job.Job, of crdKey) (_ keptDefinitions, areWritten bool) {
	id := k.journal.StubID(j)
	k.mu.Lock()
	found, isKnown := definitionsOf(k.defined[id], of)
	if k.mu.Unlock(); isKnown {
		return found, true
	}
	found = keptDefinitions{Group: of.group, Kind: of.kind}
	for _, object := range j.MayDefine(k.ctx, of.kind) {
		if group, kind, _ := object.Defines(); group != of.group || kind != of.kind {
			continue
		}
		written, isWritten := k.whereWritten(j, object, of.kind)
		if !isWritten {
			return keptDefinitions{}, false
		}
		found.Written = append(found.Written, written)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.defined[id] = append(k.defined[id], found)
	return found, true
}

func (k *keeper) whereWritten(j *job.Job, crd *model.Object, kind string) (_ keptObject, isWritten bool) {
	if !setsOnly(*crd, "Data", "Origin") {
		return keptObject{}, false
	}
	withCRD := inventory.With(k.env.Repo, inventory.CRD)
	for _, name := range j.Files(k.env.Repo) {
		if _, has := slices.BinarySearch(withCRD, name); !has || !inventory.Of(k.env.Repo, name).Kinds().Mentioned[kind] {
			continue
		}
		// The tree must count as changed when the file has.
		index := slices.IndexFunc(objectsIn(j.Repo, name), func(written *model.Object) bool { return reflect.DeepEqual(written.Data, crd.Data) })
		if index >= 0 {
			return keptObject{name, index}, true
		}
	}
	return keptObject{}, false
}

// definitionsHold reports whether the jobs of changed trees define what they did.
func (k *keeper) definitionsHold(ctx context.Context) bool {
	var differ atomic.Bool
	jobs := k.Plan().Jobs
	k.env.InParallel(ctx, len(jobs), func(i int) {
		top := jobs[i].Top().ID
		if _, isUnchanged := k.trees[top]; isUnchanged {
			return
		}
		for _, before := range k.last.Trees[top].Definitions[k.journal.StubID(jobs[i])] {
			if now, areWritten := k.define(jobs[i], crdKey{before.Group, before.Kind}); !areWritten || !slices.Equal(now.Written, before.Written) {
				differ.Store(true)
			}
		}
	})
	return !differ.Load()
}

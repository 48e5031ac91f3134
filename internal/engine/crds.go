package engine

import (
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

type (
	crdKey    struct{ group, kind string }
	makersKey struct{}
	parsedKey string
)

func readCRDs(files []*source.File) (objects []*model.Object, err error) {
	for _, file := range files {
		for _, doc := range source.Parse(file) {
			if doc.Err != nil {
				return nil, fmt.Errorf("reading CRDs: %w", doc.Err)
			}
			objects = append(objects, model.Objects(doc.Fields(), doc)...)
		}
	}
	return objects, nil
}

// crds finds the CRDs for a kind, building only the jobs that may make one.
func (e *Engine) crds(files *snapshot.Files, group, kind string) []*model.Object {
	return snapshot.Memo(files, crdKey{group, kind}, func(files *snapshot.Files) (crds []*model.Object) {
		collect := func(objects []*model.Object) {
			for _, object := range objects {
				if definesGroup, definesKind, _ := object.Defines(); definesGroup == group && definesKind == kind {
					crds = append(crds, object)
				}
			}
		}
		mentions := func(name string) bool {
			mentioned := inventory.Of(files, name).Kinds().Mentioned
			return mentioned[kind] && mentioned[model.CRDKind]
		}
		collect(e.given)
		makers := snapshot.Memo(files, makersKey{}, e.crdMakers)
		for _, maker := range makers.jobs {
			if maker.opaque || slices.ContainsFunc(maker.files, mentions) {
				current := e.byID[maker.id]
				if kept, isKept := e.keeper.definitions(files, current, crdKey{group, kind}); isKept {
					collect(kept)
					continue
				}
				files.Use(current.Repo)
				collect(current.MayDefine(e.ctx, kind))
			}
		}
		if len(crds) > 0 {
			return crds
		}
		// A CRD that is switched off or whose build fails is still the best there is.
		for _, name := range makers.files {
			if mentions(name) {
				collect(objectsIn(files, name))
			}
		}
		return crds
	})
}

// crdMakers are the jobs that read a file which mentions a CRD, or that are
// opaque, and all such files.
type crdMakers struct {
	jobs  []crdMaker
	files []string
}

// A crdMaker names its job by ID, so that the list outlasts edits to the job's files.
type crdMaker struct {
	id     string
	opaque bool
	files  []string
}

func (e *Engine) crdMakers(files *snapshot.Files) (makers crdMakers) {
	files.Assume(deploy.Outline)
	withCRD, listed := inventory.With(files, inventory.CRD), map[string]bool{}
	for _, j := range e.plan.Jobs {
		maker := crdMaker{id: j.ID, opaque: j.Opaque}
		for _, name := range j.Files(files.Untracked()) {
			if _, has := slices.BinarySearch(withCRD, name); !has {
				continue
			}
			if maker.files = append(maker.files, name); !listed[name] {
				makers.files, listed[name] = append(makers.files, name), true
			}
		}
		if j.Opaque || len(maker.files) > 0 {
			makers.jobs = append(makers.jobs, maker)
		}
	}
	return makers
}

func byID(jobs []*job.Job) map[string]*job.Job {
	index := make(map[string]*job.Job, len(jobs))
	for _, j := range jobs {
		index[j.ID] = j
	}
	return index
}

func objectsIn(files *snapshot.Files, name string) []*model.Object {
	return snapshot.Memo(files, parsedKey(name), func(files *snapshot.Files) (objects []*model.Object) {
		if file, err := files.File(name); err == nil {
			for _, doc := range source.Parse(file) {
				objects = append(objects, model.Objects(doc.Fields(), doc)...)
			}
		}
		return objects
	})
}

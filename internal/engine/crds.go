package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A crdIndex finds the CRDs for a kind, building only the jobs that may make one.
type crdIndex struct {
	ctx   context.Context
	given []*model.Object
	// makers are the jobs that read a file which mentions a CRD, or that are opaque.
	makers []crdMaker
	// files are all such files, for the CRDs that no job makes.
	files []*crdFile
	found once.Map[string, []*model.Object] // by group/kind
}

type crdMaker struct {
	job   *model.Job
	files []*crdFile
}

type crdFile struct {
	kinds   func() map[string]bool
	objects func() []*model.Object
}

func newCRDIndex(ctx context.Context, plan *model.Plan, given []*source.File) (*crdIndex, error) {
	index := &crdIndex{ctx: ctx}
	for _, file := range given {
		for _, doc := range source.Parse(file) {
			if doc.Err != nil {
				return nil, fmt.Errorf("reading CRDs: %w", doc.Err)
			}
			index.given = append(index.given, model.Objects(doc.Fields(), doc)...)
		}
	}

	byName := map[string]*crdFile{}
	load := func(name string) *crdFile {
		known, seen := byName[name]
		if !seen && snapshot.IsData(name) {
			if file, err := plan.Repo.File(name); err == nil && strings.Contains(file.Text, model.CRDKind) {
				known = newCRDFile(file)
				byName[name], index.files = known, append(index.files, known)
			}
		}
		return known
	}
	for _, job := range plan.Jobs {
		maker := crdMaker{job: job}
		for _, name := range plan.Files(job) {
			if file := load(name); file != nil {
				maker.files = append(maker.files, file)
			}
		}
		if job.Opaque || len(maker.files) > 0 {
			index.makers = append(index.makers, maker)
		}
	}
	return index, nil
}

func newCRDFile(file *source.File) *crdFile {
	return &crdFile{
		kinds: sync.OnceValue(func() map[string]bool { return model.KindsIn(file.Text) }),
		objects: sync.OnceValue(func() []*model.Object {
			var objects []*model.Object
			for _, doc := range source.Parse(file) {
				objects = append(objects, model.Objects(doc.Fields(), doc)...)
			}
			return objects
		}),
	}
}

func (x *crdIndex) find(group, kind string) []*model.Object {
	return x.found.Get(group+"/"+kind, func() []*model.Object { return x.search(group, kind) })
}

func (x *crdIndex) search(group, kind string) []*model.Object {
	var crds []*model.Object
	collect := func(objects []*model.Object) {
		for _, object := range objects {
			if definesGroup, definesKind, _ := object.Defines(); definesGroup == group && definesKind == kind {
				crds = append(crds, object)
			}
		}
	}
	mentions := func(file *crdFile) bool { return file.kinds()[kind] && file.kinds()[model.CRDKind] }

	collect(x.given)
	for _, maker := range x.makers {
		if maker.job.Opaque || slices.ContainsFunc(maker.files, mentions) {
			collect(maker.job.MayDefine(x.ctx, kind))
		}
	}
	if len(crds) > 0 {
		return crds
	}
	// A CRD that is switched off or whose build fails is still the best there is.
	for _, file := range x.files {
		if mentions(file) {
			collect(file.objects())
		}
	}
	return crds
}

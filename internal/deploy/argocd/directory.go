package argocd

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// directory plans a folder of plain manifests. Argo CD changes nothing in them,
// so this repository's are left to their own jobs, but for their size.
func (s appSource) directory(tree deploy.Tree, dir string) *job.Job {
	files := s.manifests(tree, dir)
	deployment := s.app.Deploy(nil, func(context.Context) *model.Unit {
		objects := readObjects(tree, files)
		unit := &model.Unit{}
		s.app.checkSizes(unit, objects)
		if tree.Fetched {
			// Their CRDs check this repository's custom resources.
			unit.Name, unit.Objects = s.app.UnitName(), objects
		}
		return unit
	})
	deployment.Inputs = slices.Concat(deployment.Inputs, tree.Own(files...))
	return deployment
}

func (s appSource) manifests(tree deploy.Tree, dir string) []string {
	settings := s.Get("directory")
	include, includeKnown := settings.Get("include").Known()
	exclude, excludeKnown := settings.Get("exclude").Known()
	included, includeErr := glob.Compile(include)
	excluded, excludeErr := glob.Compile(exclude)
	if !includeKnown || !excludeKnown || includeErr != nil || excludeErr != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(tree.Below(dir)), func(name string) bool {
		relative := strings.TrimPrefix(name, dir+"/")
		return !snapshot.IsData(name) || path.Dir(name) != dir && settings.Get("recurse").Value != true ||
			exclude != "" && excluded.Match(relative) || include != "" && !included.Match(relative)
	})
}

func readObjects(tree deploy.Tree, files []string) []*model.Object {
	var objects []*model.Object
	for _, name := range files {
		file, err := tree.File(name)
		if err != nil || strings.Contains(file.Text, model.ArgoSkipMarker) {
			continue
		}
		for _, document := range source.Parse(file) {
			if source.Get[string](document.Data, "apiVersion") != "" && source.Get[string](document.Data, "kind") != "" {
				objects = append(objects, model.Objects(document.Fields(), document)...)
			}
		}
	}
	return objects
}

package argocd

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/build/plain"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// Select is the stage in which a directory source picks its files.
type Select struct {
	// Settings are the source's "directory".
	Settings deploy.Field
	// Offered are the files that it could take, and Taken those that its patterns
	// leave. Both are relative to its folder.
	Offered, Taken []string
	// MayBePlugins is set when the folder itself has a file by which a plugin may know it.
	MayBePlugins bool
}

// StageName implements model.Stage.
func (Select) StageName() string { return "select" }

// directory plans a folder of plain manifests, in place of their own jobs.
func (s appSource) directory(tree deploy.Tree, dir string) *job.Job {
	selected, known := s.selectFiles(tree, dir)
	if !known {
		return s.app.Report(s.Get("directory").Finding(model.RuleNotChecked, "which files these patterns select is not known offline"))
	}
	var files, scripts []string
	for _, name := range selected.Taken {
		if snapshot.IsData(name) {
			files = append(files, path.Join(dir, name))
		} else {
			scripts = append(scripts, name)
		}
	}
	read := &job.Job{Build: func(context.Context) *model.Unit { return plain.Together(tree.Files, files) }}
	deployment := s.app.Deploy(tree.Own(files...), func(ctx context.Context) *model.Unit {
		unit := read.Unit(ctx).Copy()
		unit.Name, unit.Stages = dir+" for "+s.app.String(), append(unit.Stages, selected)
		if len(scripts) > 0 {
			unit.Problems = append(unit.Problems, s.Get("path").Finding(model.RuleNotChecked, "Jsonnet is never run, so what "+scripts[0]+" makes is not checked"))
		}
		s.refuseKustomizations(unit)
		return unit
	})
	read.Home, deployment.Provides, deployment.Replaces, deployment.At = deployment.Home, read, tree.Own(files...), s.Get("path").Place()
	s.app.NameCluster(deployment, tree.Own(files...), dir)
	return deployment
}

func (s appSource) selectFiles(tree deploy.Tree, dir string) (_ Select, known bool) {
	selected := Select{Settings: s.Get("directory")}
	include, includeKnown := selected.Settings.Get("include").Known()
	exclude, excludeKnown := selected.Settings.Get("exclude").Known()
	included, includeErr := glob.Compile(include)
	excluded, excludeErr := glob.Compile(exclude)
	if !includeKnown || !excludeKnown || includeErr != nil || excludeErr != nil {
		return selected, false
	}
	for _, name := range tree.Below(dir) {
		if !snapshot.IsData(name) && path.Ext(name) != ".jsonnet" {
			selected.MayBePlugins = selected.MayBePlugins || path.Dir(name) == dir && path.Ext(name) != ".md" && len(s.toolTypes()) == 0
			continue
		}
		relative := strings.TrimPrefix(name, dir+"/")
		selected.Offered = append(selected.Offered, relative)
		if (path.Dir(name) == dir || selected.Settings.Get("recurse").Value == true) &&
			(exclude == "" || !excluded.Match(relative)) && (include == "" || included.Match(relative)) {
			selected.Taken = append(selected.Taken, relative)
		}
	}
	return selected, true
}

// refuseKustomizations reports those that a directory source sends to the server
// as objects. The files around them are then pieces of a build that never runs.
func (s appSource) refuseKustomizations(unit *model.Unit) {
	isKustomization := func(object *model.Object) bool { return object.Group() == "kustomize.config.k8s.io" }
	at := slices.IndexFunc(unit.Objects, isKustomization)
	if at < 0 {
		return
	}
	if !s.app.Unsure {
		named := s.Get("directory", "recurse").Or(s.Get("directory")).Or(s.Get("path"))
		finding := named.Finding(deploy.RuleNotManifest, "a directory source builds no kustomization: Argo CD applies the file as an object, which no cluster serves")
		finding.Notes = append(finding.Notes, source.Related{Span: deploy.FieldOf(unit.Objects[at]).Get("kind").At().Span, Message: "is one of its files"})
		finding.Help = `point "path" at the kustomization's folder and remove "directory", or exclude the file`
		unit.Problems = append(unit.Problems, finding)
	}
	unit.Objects = slices.DeleteFunc(unit.Objects, isKustomization)
	deploy.MarkPartial(unit)
}

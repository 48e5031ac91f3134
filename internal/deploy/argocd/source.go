package argocd

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// An appSource is one of an Application's sources.
type appSource struct {
	deploy.Field
	app application
}

func (s appSource) git() deploy.Git {
	revision := s.Get("targetRevision").Text()
	return deploy.Git{URL: s.Get("repoURL").Text(), Revision: revision, Pinned: deploy.LooksPinned(revision), Choice: s.choice(), Written: s.Get("targetRevision")}
}

// choice is how Argo CD picks among the tags of a repository or registry.
func (s appSource) choice() remote.Choice {
	choice := remote.ArgoChoice(s.Get("targetRevision").Text())
	if choice.By != "" {
		choice.Prefix = s.Get("tagPrefix").Text()
	}
	return choice
}

func (s appSource) isOCI() bool { return strings.HasPrefix(s.Get("repoURL").Text(), "oci://") }

func (s appSource) isPublished() bool { return s.Get("chart").Text() != "" || s.isOCI() }

func (s appSource) claims() []deploy.Claim {
	var claims []deploy.Claim
	if dir, known := s.Get("path").Known(); known && !s.isPublished() {
		claims = append(claims, deploy.Claim{Git: s.git(), Path: dir})
	}
	for _, entry := range s.Get("helm", "valueFiles").Items() {
		ref, name := s.app.splitRef(entry.Text())
		if target, found := s.app.sourceNamed(ref); found && model.Placeholder(name) == "" && !isGlob(name) {
			// The folder is claimed, so that a misspelt file still speaks for its repository.
			if dir := path.Dir(name); dir != "." {
				name = dir
			}
			claims = append(claims, deploy.Claim{Git: target.git(), Path: name})
		}
	}
	return claims
}

// plan returns nil if there is nothing to check.
func (s appSource) plan() *job.Job {
	dir, dirKnown := s.Get("path").Known()
	switch types := s.toolTypes(); {
	case len(types) > 1:
		message := fmt.Sprintf("a source takes settings for one tool, but this has both %q and %q", types[0], types[1])
		return s.app.Report(s.Get(types[1]).Finding(model.RuleInvalidValue, message))
	case s.Get("plugin").IsSet():
		return s.app.Report(s.pluginNote())
	case s.isPublished():
		return s.install(s.publishedChart(), deploy.Tree{}, "")
	case !dirKnown:
		return s.planWithoutFiles(s.Get("path").Finding(model.RuleNotChecked, "what this source deploys is not checked, because its path is not known offline"))
	case dir == "" && (s.Get("ref").IsSet() || len(types) == 0):
		return nil
	}
	return s.app.From(s.git(), s.Get("repoURL"), s.planFolder)
}

func (s appSource) pluginNote() model.Finding {
	return s.Get("plugin").Finding(model.RuleNotChecked, "plugins are never run, so what this one makes is not checked")
}

func (s appSource) publishedChart() deploy.Chart {
	url, name := s.Get("repoURL").Text(), s.Get("chart")
	version, versionKnown := s.Get("targetRevision").Known()
	named := name.Or(s.Get("repoURL"))
	ref := remote.Chart{Repository: url, Name: name.Text(), Version: version}
	switch {
	case !versionKnown:
		return deploy.Chart{Named: named}.Because("its version is not known offline")
	case ref.Name == "" && !s.Get("helm").IsSet():
		return deploy.Chart{Named: named}.Because("an OCI artifact with no Helm settings need not be a chart")
	case s.isOCI() && (ref.Name == "" || path.Base(url) == ref.Name):
		ref = deploy.OCIChart(url, version)
	case url != "" && !strings.Contains(url, "://"):
		ref.Repository = "oci://" + url
	}
	if strings.HasPrefix(ref.Repository, "oci://") {
		ref.Choice = s.choice()
	}
	return s.app.Site.PublishedChart(ref, named).WithVersion(s.Get("targetRevision"))
}

// planWithoutFiles checks what the source says of itself, and reports why that is all.
func (s appSource) planWithoutFiles(why ...model.Finding) *job.Job {
	if !s.Get("helm").IsSet() {
		return s.app.Report(why...)
	}
	return s.install(deploy.Chart{Named: s.Get("helm")}, deploy.Tree{}, "", why...)
}

func (s appSource) planFolder(tree deploy.Tree) *job.Job {
	dir, found := tree.Folder(s.Get("path").Text())
	if !found && tree.Files != nil && s.app.mayNotExist {
		return nil
	} else if !found {
		if missing := s.app.MissingPath(tree, s.Get("path")); len(missing) > 0 {
			return s.app.Report(missing...)
		}
		return s.planWithoutFiles(s.app.NoFolder(tree, s.Get("path"))...)
	}
	s, overrides := s.overridden(tree, dir)
	deployment := s.planTool(tree, dir)
	if deployment != nil {
		deployment.Inputs = slices.Concat(deployment.Inputs, tree.Own(overrides...))
	}
	return deployment
}

// planTool goes by the source's settings, or else by what the folder holds.
func (s appSource) planTool(tree deploy.Tree, dir string) *job.Job {
	chart := s.app.Site.LocalChart(tree, dir, s.Get("path").Or(s.Field))
	isChart, isOverlay := chart.Package != nil, s.app.Site.Overlays.File(tree.Request(dir)) != ""
	switch tool := cmp.Or(s.toolTypes()...); {
	case tool == "plugin":
		return s.app.Report(s.pluginNote())
	case tool == "helm" && !isChart, tool == "kustomize" && !isOverlay:
		needed := map[string]string{"helm": "Chart.yaml", "kustomize": "kustomization.yaml"}[tool]
		message := fmt.Sprintf("%q is set, but %s has no %s", tool, dir, needed)
		if !tree.Certain || s.app.Unsure {
			return s.planWithoutFiles(s.Get(tool).Finding(model.RuleNotChecked, "not checked: "+message))
		}
		return s.app.Report(s.Get(tool).Finding(deploy.RuleMissingSource, message))
	// Where a folder has both, Argo CD builds the kustomization.
	case tool == "kustomize", tool == "" && isOverlay:
		return s.kustomize(tree, dir)
	case tool == "helm", tool == "" && isChart:
		return s.install(chart, tree, dir)
	}
	return s.directory(tree, dir)
}

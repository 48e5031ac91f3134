// Package terraform follows the helm_release resources of Terraform and OpenTofu.
package terraform

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/gitops/deploy"
	"github.com/kval-lint/kval-lint/internal/model"
)

const resourceType = "helm_release"

// Deployments plans every helm_release. A module that has none is not parsed.
func Deployments(site *deploy.Site) []*deploy.Deployment {
	var dirs []string
	for _, name := range site.Repo.Files {
		if !isConfig(name) || slices.Contains(dirs, path.Dir(name)) {
			continue
		}
		if file, err := site.Repo.File(name); err == nil && strings.Contains(file.Text, resourceType) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	var deployments []*deploy.Deployment
	for _, dir := range dirs {
		deployments = append(deployments, planModule(site, dir)...)
	}
	return deployments
}

func isConfig(name string) bool { return path.Ext(name) == ".tf" || path.Ext(name) == ".tofu" }

func planModule(site *deploy.Site, dir string) (deployments []*deploy.Deployment) {
	m := loadModule(site.Repo, dir)
	defer func() {
		if cause := recover(); cause != nil {
			deployments = []*deploy.Deployment{report(model.Crash(site.Repo.Head(m.files[0]), cause))}
		}
	}()
	for _, problem := range m.problems {
		deployments = append(deployments, report(problem))
	}
	for _, resource := range m.resources {
		label := resource.block.Labels[1]
		name := fmt.Sprintf("%s.%s of %s", resourceType, label, resource.file.Path)
		for _, instance := range resource.instances() {
			install := release{body: instance, site: site}.install()
			job := site.InstallJob(install, name, m.overridden[label])
			job.Home, job.Inputs = resource.file.Path, slices.Concat(job.Inputs, m.files, m.read)
			deployments = append(deployments, &deploy.Deployment{Job: job, Replaces: m.templates})
		}
	}
	return deployments
}

func report(finding model.Finding) *deploy.Deployment {
	job := deploy.NewJob(func(context.Context) *model.Unit { return &model.Unit{Problems: []model.Finding{finding}} })
	job.Home = finding.Span.File.Path
	return &deploy.Deployment{Job: job}
}

// Package terraform follows the helm_release resources of Terraform and OpenTofu.
package terraform

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

const resourceType = "helm_release"

// Deployments plans every helm_release. A module is not parsed if it has none, or
// if it can bear on neither the requested paths nor their CRDs.
func Deployments(site *deploy.Site) []*deploy.Deployment {
	var dirs []string
	requested := map[string]bool{}
	for _, name := range site.Repo.Names {
		if !isConfig(name) {
			continue
		}
		dir := path.Dir(name)
		requested[dir] = requested[dir] || site.Needs(&model.Job{Home: name})
		if file, err := site.Repo.File(name); err == nil && strings.Contains(file.Text, resourceType) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	var deployments []*deploy.Deployment
	for _, dir := range dirs {
		if requested[dir] || site.MayReachRequested(deploy.ValuesElsewhere) || !site.Remote.IsVoid() {
			deployments = append(deployments, planModule(site, dir)...)
		}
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

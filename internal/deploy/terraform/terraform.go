// Package terraform follows the helm_release resources of Terraform and OpenTofu.
package terraform

import (
	"path"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
)

const resourceType = "helm_release"

// Deployer is Terraform, or OpenTofu.
type Deployer struct{ deploy.ByFiles }

type moduleKey string

// Start implements deploy.Deployer. A module without a release is not parsed.
func (Deployer) Start(plan *job.Plan, site *deploy.Site) {
	planned := map[string]bool{}
	for _, name := range inventory.With(site.Repo, inventory.TerraformRelease) {
		if dir := path.Dir(name); !planned[dir] {
			planned[dir] = true
			plan.Jobs = append(plan.Jobs, deploy.Keep(site, moduleKey(dir), func(site *deploy.Site) []*job.Job { return planModule(site, dir) })...)
		}
	}
}

func isConfig(name string) bool { return inventory.FormatOf(name) == inventory.Terraform }

func planModule(site *deploy.Site, dir string) (jobs []*job.Job) {
	m := loadModule(site.Repo, dir)
	add := func(planned *job.Job, home, id string) {
		planned.Home, planned.ID, planned.Deployer, planned.Cluster = home, id, model.Terraform, dir
		planned.Purpose = model.Purpose{Use: model.Deployed, Evidence: home + " names it"}
		planned.SecretLines = m.secretLines
		jobs = append(jobs, planned)
	}
	report := func(finding model.Finding) {
		planned := job.Report(finding)
		planned.At = source.Location{Span: finding.Span}
		add(planned, finding.Span.File.Path, finding.Span.File.Path)
	}
	defer func() {
		if cause := recover(); cause != nil {
			jobs = nil
			report(model.Crash(site.Repo.Head(m.files[0]), cause))
		}
	}()
	for _, problem := range m.problems {
		report(problem)
	}
	for _, resource := range m.resources {
		address := resourceType + "." + resource.block.Labels[1]
		for _, instance := range resource.instances() {
			planned := site.InstallJob(release{body: instance, site: site}.install(), address+" of "+resource.file.Path, m.overridden[resource.block.Labels[1]])
			planned.Reads = append([]string{resource.file.Path}, planned.Inputs...)
			planned.Inputs, planned.Replaces = slices.Concat(planned.Inputs, m.files, m.read), m.templates
			planned.Apply = model.Apply{Release: true, Prune: true}
			add(planned, resource.file.Path, dir+" > "+address)
		}
	}
	return jobs
}

// Package terraform follows the Helm releases and manifests of Terraform and OpenTofu.
package terraform

import (
	"maps"
	"path"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

const (
	helmRelease        = "helm_release"
	kubernetesManifest = "kubernetes_manifest"
)

var resourceTypes = []string{helmRelease, kubernetesManifest, "kubectl_manifest"}

// Deployer is Terraform, or OpenTofu.
type Deployer struct{ deploy.ByFiles }

type (
	rootKey   string
	layoutKey struct{}
)

// Start implements deploy.Deployer.
func (Deployer) Start(plan *job.Plan, site *deploy.Site) {
	for _, dir := range layoutIn(site.Repo).roots {
		plan.Jobs = append(plan.Jobs, deploy.Keep(site, rootKey(dir), func(site *deploy.Site) []*job.Job { return planRoot(site, dir) })...)
	}
}

// A layout says which folders deploy to Kubernetes, themselves or through calls.
type layout struct {
	deploys map[string]bool
	// roots are those of them that no other folder calls.
	roots []string
}

func layoutIn(files *snapshot.Files) layout {
	return snapshot.Fact(files, layoutKey{}, func(files *snapshot.Files) layout {
		found, callers := layout{deploys: map[string]bool{}}, map[string][]string{}
		pending := foldersWith(files, inventory.TerraformResource)
		if len(pending) == 0 {
			return found
		}
		for _, dir := range foldersWith(files, inventory.TerraformCall) {
			for _, call := range configIn(files, dir).calls {
				if called := path.Join(dir, call.source()); called != dir {
					callers[called] = append(callers[called], dir)
				}
			}
		}
		for ; len(pending) > 0; pending = pending[1:] {
			if dir := pending[0]; !found.deploys[dir] {
				if found.deploys[dir], pending = true, append(pending, callers[dir]...); len(callers[dir]) == 0 {
					found.roots = append(found.roots, dir)
				}
			}
		}
		slices.Sort(found.roots)
		return found
	})
}

func foldersWith(files *snapshot.Files, sign inventory.Sign) (dirs []string) {
	for _, name := range inventory.With(files, sign) {
		if isConfig(name) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// A proposal is a job that is kept unless other inputs have given the same.
type proposal struct {
	*job.Job
	// content is equal for two that build the same unit.
	content string
	isGuess bool
}

// planRoot plans each resource first with only what is sure, so that an error holds
// whatever a run passes, and again with the defaults where they change it.
func planRoot(site *deploy.Site, dir string) (jobs []*job.Job) {
	r := &root{repo: site.Repo, dir: dir, read: map[string]bool{}, replaced: map[string]bool{}}
	report := func(finding model.Finding) {
		planned := job.Report(finding)
		planned.Home, planned.ID, planned.At = finding.Span.File.Path, dir+" > "+finding.Span.File.Path, source.Location{Span: finding.Span}
		planned.Deployer, planned.Cluster = model.Terraform, dir
		r.guard(planned)
		planned.Planned = model.Purpose{Use: model.Deployed, Evidence: "Terraform reads it"}
		jobs = append(jobs, planned)
	}
	defer func() {
		if cause := recover(); cause != nil {
			jobs = nil
			report(model.Crash(site.Repo.Head(configIn(site.Repo, dir).files[0]), cause))
		}
	}()
	r.loadTfvars()
	deploys, seen := layoutIn(site.Repo).deploys, map[string]bool{}
	for _, assumes := range []bool{false, true} {
		for _, variant := range append([]*tfvars{nil}, r.variants...) {
			earlier := maps.Clone(seen)
			r.called = 0
			r.newModule(dir, inputs{variant, assumes}, nil).visit(func(dir string) bool { return deploys[dir] }, func(resource body) {
				proposed := resource.propose(site)
				if key := resource.address() + proposed.content; !earlier[key] {
					seen[key], jobs = true, append(jobs, proposed.Job)
				}
			})
		}
	}
	read := slices.Sorted(maps.Keys(r.read))
	for _, planned := range jobs {
		planned.Inputs = slices.Concat(planned.Inputs, read)
		r.guard(planned)
	}
	for _, problem := range r.problems {
		report(problem)
	}
	if len(jobs) > 0 {
		jobs[0].Replaces = slices.Sorted(maps.Keys(r.replaced))
	}
	return jobs
}

func (b body) propose(site *deploy.Site) (proposed proposal) {
	if b.block.Labels[0] == helmRelease {
		proposed = release{body: b, site: site}.plan()
	} else {
		proposed = manifest{body: b, site: site}.plan()
	}
	planned := proposed.Job
	planned.Home, planned.Deployer = b.home(), model.Terraform
	planned.ID, planned.Cluster = b.dir+" > "+b.address()+b.describe(), b.dir+b.describe()
	planned.Reads = append([]string{b.file.Path}, planned.Inputs...)
	planned.Planned = model.Purpose{Use: model.Deployed, Evidence: b.file.Path + " names it"}
	if b.assumes || proposed.isGuess {
		planned.Planned = model.Purpose{Use: model.Possible, Evidence: "it takes the default of a variable, which a run may set otherwise"}
	} else if b.isOverridden() {
		planned.Planned = model.Purpose{Use: model.Possible, Evidence: "an override file or a dynamic block may change it"}
	}
	return proposed
}

// describe ends the name of what is evaluated with these inputs.
func (i inputs) describe() (text string) {
	if i.variant != nil {
		text = " with " + i.variant.file.Path
	}
	if i.assumes {
		text += " by default"
	}
	return text
}

func (b body) unitName() string { return b.address() + " of " + b.home() + b.describe() }

func (b body) isOverridden() bool { return b.config.overridden[addressOf(b.block)] }

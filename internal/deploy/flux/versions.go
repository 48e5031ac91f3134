package flux

import (
	"regexp"
	"slices"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/projects"
)

// A milestone is the release 1.minor of a controller, which came with Flux 2.fluxMinor.
type milestone struct {
	group, kind      string
	minor, fluxMinor uint64
}

var (
	// helm4 also brought server-side apply to releases.
	helm4 = milestone{helmGroup, "HelmRelease", 5, 8}
	// strictVariables fails on an undefined variable, and merges the entries of images.
	strictVariables = milestone{kustomizeGroup, "Kustomization", 9, 9}
)

// oneMinor matches the versions of a FluxInstance that keep to one minor release.
var oneMinor = regexp.MustCompile(`^v?(\d+\.\d+)\.(\d+|x|\*)$`)

// age places the controllers that the repository installs.
func (m milestone) age(site *deploy.Site) deploy.Age {
	return snapshot.Fact(site.Repo, m, func(files *snapshot.Files) deploy.Age {
		age := deploy.Installed(files, projects.Defining(m.group, m.kind), 1, m.minor)
		for _, name := range inventory.Defining(files, "FluxInstance") {
			file, err := files.File(name)
			if err != nil {
				continue
			}
			for _, document := range source.Parse(file) {
				if version := source.Get[string](document.Data, "spec", "distribution", "version"); oneMinor.MatchString(version) {
					age |= deploy.AgeOf(oneMinor.FindStringSubmatch(version)[1], 2, m.fluxMinor)
				} else if version != "" {
					age = deploy.Mixed
				}
			}
		}
		return age
	})
}

// helm returns the Helm that installs the release. No controller with Helm 4
// serves the beta versions of the kind.
func (r helmRelease) helm() model.HelmMajor {
	age := helm4.age(r.Site)
	if age == 0 && slices.Contains([]string{"v2beta1", "v2beta2"}, r.Version()) {
		return model.Helm3
	}
	return age.Helm()
}

// method is server-side only where nothing here says otherwise.
func (r helmRelease) method() model.Method {
	spec := r.Spec()
	switch install := spec.Get("install", "serverSideApply"); {
	case r.helm() != model.Helm4, install.IsSet() && install.Value != true, spec.Get("upgrade", "serverSideApply").Text() == "disabled":
	case install.IsSet(), !mentions(r.Site, "UseHelm3Defaults"):
		return model.ServerSide
	}
	return model.ClientSide
}

// mentions reports whether the repository may turn on one of Flux's feature gates.
func mentions(site *deploy.Site, gate string) bool {
	return len(inventory.Containing(site.Repo, gate+"=true")) > 0
}

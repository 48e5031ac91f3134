// Package local plans what a person or a script applies from the repository as it
// stands: each chart, each kustomize root and each manifest.
package local

import (
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/build/plain"
	"github.com/kval-lint/kval-lint/internal/deploy"
)

// Deployer stands for kubectl and Helm, run by hand.
type Deployer struct{ deploy.ByFiles }

// Start implements deploy.Deployer. Each builder leaves alone the files that an
// earlier one has claimed.
func (Deployer) Start(plan *job.Plan, site *deploy.Site) {
	site.Charts.Plan(plan)
	site.Overlays.Plan(plan)
	plain.Plan(plan)
}

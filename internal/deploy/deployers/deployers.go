// Package deployers lists the tools whose deployments are followed.
package deployers

import (
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/deploy/argocd"
	"github.com/kval-lint/kval-lint/internal/deploy/flux"
	"github.com/kval-lint/kval-lint/internal/deploy/helmfile"
	"github.com/kval-lint/kval-lint/internal/deploy/local"
	"github.com/kval-lint/kval-lint/internal/deploy/terraform"
)

// All holds the deployers in the order in which they plan.
var All = []deploy.Deployer{
	local.Deployer{},
	terraform.Deployer{},
	helmfile.Deployer{},
	argocd.Deployer{},
	flux.Deployer{},
}

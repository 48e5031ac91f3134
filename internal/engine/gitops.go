package engine

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/deploy/argocd"
	"github.com/kval-lint/kval-lint/internal/deploy/flux"
	"github.com/kval-lint/kval-lint/internal/deploy/terraform"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// tools are those that are configured through Kubernetes objects.
var tools = []deploy.Tool{argocd.Tool{}, flux.Tool{}}

// planDeployers adds a job for everything that the repository asks a tool to deploy, and
// removes the jobs that those supersede. It builds only the jobs that can make
// the tools' own objects.
func planDeployers(ctx context.Context, plan *model.Plan, charts *helm.Builder, overlays *kustomize.Builder) {
	site := deploy.NewSite(plan, charts, overlays)
	deployments := append(site.Follow(ctx, tools), terraform.Deployments(site)...)

	replaced := map[string]bool{}
	for _, deployment := range deployments {
		for _, home := range deployment.Replaces {
			replaced[home] = true
		}
	}
	plan.Jobs = slices.DeleteFunc(plan.Jobs, func(job *model.Job) bool { return replaced[job.Home] })
	flux.ExcuseUndeployed(site, plan.Jobs)
	for _, deployment := range deployments {
		plan.Jobs = append(plan.Jobs, deployment.Job)
	}
}

// ShapeOf returns the types of the fields that are read from an object, or nil
// if it belongs to none of the tools.
func ShapeOf(object *model.Object) deploy.Shape {
	_, shape := deploy.ToolFor(tools, object)
	return shape
}

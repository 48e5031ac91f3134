// Package gitops follows Argo CD, Flux and Terraform into the charts and
// overlays that they deploy. Each tool has a subpackage that turns its objects
// into jobs for the Helm and kustomize builders; package deploy is what they share.
package gitops

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/gitops/argocd"
	"github.com/kval-lint/kval-lint/internal/gitops/deploy"
	"github.com/kval-lint/kval-lint/internal/gitops/flux"
	"github.com/kval-lint/kval-lint/internal/gitops/terraform"
	"github.com/kval-lint/kval-lint/internal/helm"
	"github.com/kval-lint/kval-lint/internal/kustomize"
	"github.com/kval-lint/kval-lint/internal/model"
)

// tools are those that are configured through Kubernetes objects.
var tools = []deploy.Tool{argocd.Tool{}, flux.Tool{}}

// Plan adds a job for everything that the repository asks a tool to deploy, and
// removes the jobs that those supersede. It builds only the jobs that can make
// the tools' own objects.
func Plan(ctx context.Context, plan *model.Plan, charts *helm.Builder, overlays *kustomize.Builder) {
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

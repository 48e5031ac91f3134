package argocd

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/deploy/argocd/appset"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

const setKind = "ApplicationSet"

// generated returns an Application that a set makes, in the set's own namespace.
func generated(set deploy.Consumer, made appset.Application) application {
	metadata := made.Get("metadata")
	filled := made.MapOf(map[string]deploy.Field{
		"apiVersion": made.Derive(apiVersion), "kind": made.Derive("Application"), "spec": made.Get("spec"),
		"metadata": metadata.MapOf(map[string]deploy.Field{"name": metadata.Get("name"), "namespace": deploy.FieldOf(set.Object).Get("metadata", "namespace")}),
	})
	app := application{Consumer: set.Generated(&model.Object{Data: filled.Map(), Origin: filled.Origin}), mayNotExist: made.Unsure}
	app.Unsure = set.Unsure || made.Unsure || len(deploy.Mismatches(applicationShape, app.Data)) > 0
	return app
}

func surveySet(ctx context.Context, set deploy.Consumer) []deploy.Claim {
	outline := appset.Outline(ctx, set)
	claims := outline.Claims
	for _, made := range outline.Applications {
		for _, claim := range generated(set, made).claims() {
			// A wrong guess must not speak against its repository.
			if !made.Unsure || set.Site.Repo.IsDir(deploy.Clean(claim.Path)) {
				claims = append(claims, claim)
			}
		}
	}
	return claims
}

// followSet returns a job for the expansion itself, and those of each Application.
func followSet(ctx context.Context, set deploy.Consumer) []*job.Job {
	expansion := appset.Expand(ctx, set)
	set.How.Deployer = model.ArgoCD
	own := set.Deploy(nil, func(context.Context) *model.Unit {
		return &model.Unit{Problems: expansion.Problems, Stages: []model.Stage{expansion}}
	})
	own.Inputs = slices.Concat(own.Inputs, expansion.Files)
	jobs := []*job.Job{own}
	for _, made := range expansion.Applications {
		for _, planned := range generated(set, made).follow() {
			planned.Inputs = slices.Concat(planned.Inputs, made.Files)
			jobs = append(jobs, planned)
		}
	}
	return jobs
}

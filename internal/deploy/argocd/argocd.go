// Package argocd follows Argo CD's Applications and ApplicationSets.
package argocd

import (
	"context"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

const apiVersion = "argoproj.io/v1alpha1"

// Deployer is Argo CD.
type Deployer struct{ deploy.ByObjects }

// Shape implements deploy.Deployer.
func (Deployer) Shape(object *model.Object) deploy.Shape {
	if object.APIVersion() != apiVersion {
		return nil
	}
	return shapes[object.Kind()]
}

// Survey implements deploy.Deployer.
func (Deployer) Survey(_ context.Context, consumer deploy.Consumer) deploy.Survey {
	var claims []deploy.Claim
	for _, app := range applications(consumer) {
		for _, source := range app.sources() {
			claims = append(claims, source.claims()...)
		}
	}
	return deploy.Survey{Claims: claims}
}

// Follow implements deploy.Deployer.
func (Deployer) Follow(_ context.Context, consumer deploy.Consumer) []*job.Job {
	var deployments []*job.Job
	for _, app := range applications(consumer) {
		app.How = app.how()
		if refusals := app.refusals(); len(refusals) > 0 {
			deployments = append(deployments, app.Report(refusals...))
		}
		for _, source := range app.sources() {
			deployments = append(deployments, source.synced(source.plan()))
		}
	}
	return deployments
}

// An application is an Application, or one that an ApplicationSet makes.
type application struct{ deploy.Consumer }

func applications(consumer deploy.Consumer) []application {
	if consumer.Kind() == "ApplicationSet" {
		return expand(consumer)
	}
	return []application{{consumer}}
}

func (a application) sources() []appSource {
	spec := a.Spec()
	fields := spec.Get("sources").Items()
	if single := spec.Get("sourceHydrator", "drySource").Or(spec.Get("source")); len(fields) == 0 && single.IsSet() {
		fields = []deploy.Field{single}
	}
	sources := make([]appSource, len(fields))
	for i, field := range fields {
		sources[i] = appSource{Field: field, app: a}
	}
	return sources
}

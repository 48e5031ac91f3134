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
func (Deployer) Survey(ctx context.Context, consumer deploy.Consumer) deploy.Survey {
	if consumer.Kind() == setKind {
		return deploy.Survey{Claims: surveySet(ctx, consumer)}
	}
	return deploy.Survey{Claims: application{Consumer: consumer}.claims()}
}

// Follow implements deploy.Deployer.
func (Deployer) Follow(ctx context.Context, consumer deploy.Consumer) []*job.Job {
	if consumer.Kind() == setKind {
		return followSet(ctx, consumer)
	}
	return application{Consumer: consumer}.follow()
}

// An application is an Application, or one that an ApplicationSet makes.
type application struct {
	deploy.Consumer
	// mayNotExist is set for one that a set makes only if a guess is right.
	mayNotExist bool
}

func (a application) claims() (claims []deploy.Claim) {
	for _, source := range a.sources() {
		claims = append(claims, source.claims()...)
	}
	return claims
}

func (a application) follow() (jobs []*job.Job) {
	a.How = a.how()
	if refusals := a.refusals(); len(refusals) > 0 {
		jobs = append(jobs, a.Report(refusals...))
	}
	for _, source := range a.sources() {
		if planned := source.plan(); planned != nil {
			jobs = append(jobs, source.synced(planned))
		}
	}
	return jobs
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

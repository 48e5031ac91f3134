// Package argocd follows Argo CD's Applications and ApplicationSets.
package argocd

import (
	"context"
	"slices"
	"strings"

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
		if ignored := app.ignoredSource(); len(ignored) > 0 {
			deployments = append(deployments, app.Report(ignored...))
		}
		for _, source := range app.sources() {
			deployments = append(deployments, source.plan())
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

// how says where and how the Application's sources are applied.
func (a application) how() model.Deployment {
	how, policy := a.How, a.Spec().Get("syncPolicy")
	how.Deployer, how.Namespace = model.ArgoCD, a.namespace()
	how.Apply = model.Apply{Method: model.ClientSide, Prune: policy.Get("automated", "prune").Value == true}
	if slices.Contains(policy.Get("syncOptions").Texts(), "ServerSideApply=true") {
		how.Apply.Method = model.ServerSide
	}
	destination := a.Spec().Get("destination")
	switch name, server := destination.Get("name").Text(), destination.Get("server").Text(); {
	case name != "" && name != "in-cluster":
		how.Cluster += " > " + name
	case server != "" && !strings.HasPrefix(server, "https://kubernetes.default.svc"):
		how.Cluster += " > " + server[strings.LastIndex(server, "@")+1:]
	}
	return how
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

func (a application) ignoredSource() []model.Finding {
	single := a.Spec().Get("source")
	if len(single.Map()) == 0 || len(a.Spec().Get("sources").Items()) == 0 {
		return nil
	}
	finding := single.Finding(deploy.RuleShadowed, `"source" is ignored because "sources" is set`)
	finding.Help = `move it into the "sources" list, or remove it`
	return []model.Finding{finding}
}

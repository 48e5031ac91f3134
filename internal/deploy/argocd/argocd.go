// Package argocd follows Argo CD's Applications and ApplicationSets.
package argocd

import (
	"context"
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

const apiVersion = "argoproj.io/v1alpha1"

// Tool is Argo CD.
type Tool struct{}

// Argo's Workflows and Rollouts share the API version.
var applicationKind = regexp.MustCompile(`kind["']?\s*:\s*["']?Application(Set)?\b`)

// Declares implements deploy.Tool.
func (Tool) Declares(text string) deploy.Demand {
	if strings.Contains(text, apiVersion) && applicationKind.MatchString(text) {
		return deploy.Folders
	}
	return deploy.NoObjects
}

// Shape implements deploy.Tool.
func (Tool) Shape(object *model.Object) deploy.Shape {
	if object.APIVersion() != apiVersion {
		return nil
	}
	return shapes[object.Kind()]
}

// Claims implements deploy.Tool.
func (Tool) Claims(_ context.Context, consumer deploy.Consumer) []deploy.Claim {
	var claims []deploy.Claim
	for _, app := range applications(consumer) {
		for _, source := range app.sources() {
			claims = append(claims, source.claims()...)
		}
	}
	return claims
}

// Follow implements deploy.Tool.
func (Tool) Follow(_ context.Context, consumer deploy.Consumer) []*deploy.Deployment {
	var deployments []*deploy.Deployment
	for _, app := range applications(consumer) {
		if ignored := app.ignoredSource(); len(ignored) > 0 {
			deployments = append(deployments, app.Report(ignored...))
		}
		for _, source := range app.sources() {
			if deployment := source.plan(); deployment != nil {
				deployments = append(deployments, deployment)
			}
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

func (a application) ignoredSource() []model.Finding {
	single := a.Spec().Get("source")
	if len(single.Map()) == 0 || len(a.Spec().Get("sources").Items()) == 0 {
		return nil
	}
	finding := single.Finding(deploy.RuleShadowed, `"source" is ignored because "sources" is set`)
	finding.Help = `move it into the "sources" list, or remove it`
	return []model.Finding{finding}
}

// Package flux follows Flux's Kustomizations and HelmReleases.
package flux

import (
	"cmp"
	"context"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

const (
	kustomizeGroup = "kustomize.toolkit.fluxcd.io"
	helmGroup      = "helm.toolkit.fluxcd.io"
	// legacyGroup is that of the Helm operator of Flux 1.
	legacyGroup = "helm.fluxcd.io"
)

// Deployer is Flux.
type Deployer struct{ deploy.ByObjects }

// Shape implements deploy.Deployer.
func (Deployer) Shape(object *model.Object) deploy.Shape {
	switch group, kind := object.Group(), object.Kind(); {
	case group == kustomizeGroup && kind == "Kustomization":
		return kustomizationShape
	case group == helmGroup && kind == "HelmRelease":
		return releaseShape
	case group == legacyGroup && kind == "HelmRelease":
		return legacyReleaseShape
	}
	return nil
}

// Survey implements deploy.Deployer.
func (Deployer) Survey(ctx context.Context, c deploy.Consumer) deploy.Survey {
	survey := deploy.Survey{Claims: claims(ctx, c)}
	for _, patch := range c.Spec().Get("patches").Items() {
		kind := patch.Get("target", "kind").Text()
		if kind != "" && patch.Get("target", "name").Text() == "" {
			survey.Defaults = append(survey.Defaults, kind)
		}
		if kind == "Kustomization" || strings.Contains(patch.Get("patch").Text(), kustomizeGroup+"/v") {
			survey.PatchesChildren = true
		}
	}
	return survey
}

func claims(ctx context.Context, c deploy.Consumer) []deploy.Claim {
	var place place
	var found bool
	switch spec := c.Spec(); c.Group() {
	case kustomizeGroup:
		place, found = locate(ctx, c, spec.Get("sourceRef"), spec.Get("path"))
	case helmGroup:
		place, found = locate(ctx, c, spec.Get("chart", "spec", "sourceRef"), spec.Get("chart", "spec", "chart"))
	case legacyGroup:
		place, found = legacyPlace(spec.Get("chart"))
	}
	if !found {
		return nil
	}
	return []deploy.Claim{{Git: place.git, Path: place.path}}
}

// Follow implements deploy.Deployer.
func (Deployer) Follow(ctx context.Context, c deploy.Consumer) []*job.Job {
	c.How.Deployer = model.Flux
	switch c.Group() {
	case kustomizeGroup:
		c.How.Apply = model.Apply{Method: model.ServerSide, Force: c.Spec().Get("force").MayBeTrue(), Prune: c.Spec().Get("prune").Value == true}
		c.How.Namespace = c.Spec().Get("targetNamespace").Text()
		return []*job.Job{kustomization{c}.plan(ctx)}
	case helmGroup:
		c.How.Apply, c.How.Namespace = model.Apply{Release: true, Prune: true}, cmp.Or(c.Spec().Get("targetNamespace").Text(), c.Namespace())
		return []*job.Job{helmRelease{c}.plan(ctx)}
	}
	c.How.Apply, c.How.Namespace = model.Apply{Release: true, Prune: true}, cmp.Or(c.Spec().Get("targetNamespace").Text(), c.Namespace())
	return []*job.Job{legacyRelease{c}.plan()}
}

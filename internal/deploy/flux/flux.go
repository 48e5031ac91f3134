// Package flux follows Flux's Kustomizations and HelmReleases.
package flux

import (
	"cmp"
	"context"
	"path"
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
	spec := c.Spec()
	c.How.Deployer = model.Flux
	if remote := spec.Get("kubeConfig", "secretRef").Or(spec.Get("kubeConfig", "configMapRef")); remote.IsSet() {
		c.How.Cluster += " > " + path.Join(c.Namespace(), remote.Get("name").Text())
	}
	if c.Group() == kustomizeGroup {
		// There is no default namespace: kustomize writes targetNamespace into each object.
		c.How.Apply = model.Apply{Method: model.ServerSide, Force: spec.Get("force").MayBeTrue(), Prune: spec.Get("prune").Value == true}
		return []*job.Job{kustomization{c}.plan(ctx)}
	}
	if namespace := cmp.Or(spec.Get("targetNamespace").Text(), c.Namespace()); model.Placeholder(namespace) == "" {
		c.How.Namespace = namespace
	}
	c.How.Apply = model.Apply{Method: model.ClientSide, Release: true, Prune: true}
	if c.Group() == legacyGroup {
		return []*job.Job{legacyRelease{c}.plan()}
	}
	// Helm's own "force" replaces an object in place, which changes no immutable field.
	c.How.Apply.Method, c.How.Apply.Force = helmRelease{c}.method(), spec.Get("upgrade", "remediation", "strategy").Text() == "uninstall"
	return []*job.Job{helmRelease{c}.plan(ctx)}
}

// Package flux follows Flux's Kustomizations and HelmReleases.
package flux

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

const (
	kustomizeGroup = "kustomize.toolkit.fluxcd.io"
	helmGroup      = "helm.toolkit.fluxcd.io"
	// legacyGroup is that of the Helm operator of Flux 1.
	legacyGroup = "helm.fluxcd.io"
)

// Tool is Flux.
type Tool struct{}

var declaration = regexp.MustCompile(`apiVersion["']?\s*:\s*["']?(kustomize\.toolkit|helm\.toolkit|helm)\.fluxcd\.io/`)

// Declares implements deploy.Tool.
func (Tool) Declares(text string) deploy.Demand {
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	switch {
	case !mentions(".fluxcd.io/v") || !declaration.MatchString(text):
		return deploy.NoObjects
	case mentions(kustomizeGroup+"/v", legacyGroup, "GitRepository", "Bucket", "ExternalArtifact", "HelmChart"):
		return deploy.Folders
	case mentions("valuesFrom"):
		return deploy.ValuesElsewhere
	}
	return deploy.Charts
}

// Shape implements deploy.Tool.
func (Tool) Shape(object *model.Object) deploy.Shape {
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

// Claims implements deploy.Tool.
func (Tool) Claims(ctx context.Context, c deploy.Consumer) []deploy.Claim {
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

// Follow implements deploy.Tool.
func (Tool) Follow(ctx context.Context, c deploy.Consumer) []*deploy.Deployment {
	var deployment *deploy.Deployment
	switch c.Group() {
	case kustomizeGroup:
		deployment = kustomization{c}.plan(ctx)
	case helmGroup:
		deployment = helmRelease{c}.plan(ctx)
	case legacyGroup:
		deployment = legacyRelease{c}.plan()
	}
	if deployment == nil {
		return nil
	}
	return []*deploy.Deployment{deployment}
}

package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

type helmRelease struct{ deploy.Consumer }

func (r helmRelease) plan(ctx context.Context) *job.Job {
	template, ref := r.Spec().Get("chart", "spec"), r.Spec().Get("chartRef")
	if template.IsSet() && ref.IsSet() {
		return r.Report(ref.Finding(model.RuleInvalidValue, "either chart or chartRef must be set, not both"))
	}
	var deployment *job.Job
	switch ref.Get("kind").Text() {
	case "":
		deployment = r.planTemplate(ctx, template)
	case "HelmChart":
		if spec := specOf(ctx, r.Consumer, ref); spec.IsSet() {
			deployment = r.planTemplate(ctx, spec)
		} else {
			deployment = r.installUnknown(ref.Get("name"), whyNotFound(r.Consumer, ref))
		}
	case "OCIRepository":
		spec := specOf(ctx, r.Consumer, ref)
		chart := r.ociChart(spec, ref.Get("name"))
		if !spec.IsSet() {
			chart = chart.Because(whyNotFound(r.Consumer, ref))
		}
		deployment = r.install(chart, packaging{tracksRevision: !mentions(r.Site, "DisableChartDigestTracking")})
	default:
		deployment = r.installUnknown(ref, "it is an artifact that is made in the cluster")
	}
	refs := []deploy.Ref{refTo(r.Consumer, ref)}
	for _, entry := range r.Spec().Get("valuesFrom").Items() {
		refs = append(refs, refTo(r.Consumer, entry))
	}
	addInputs(r.Consumer, deployment, refs)
	return deployment
}

func (r helmRelease) ociChart(spec, named deploy.Field) deploy.Chart {
	ref := spec.Get("ref")
	version := ref.Get("digest").Or(ref.Get("semver")).Or(ref.Get("tag"))
	chart := deploy.OCIChart(spec.Get("url").Text(), version.Text())
	switch {
	case ref.Get("digest").IsSet():
	case ref.Get("semver").IsSet():
		chart.Choice = remote.Choice{By: remote.ByFluxRange, Filter: ref.Get("semverFilter").Text()}
	default:
		// A tag cannot hold the "+" of a version.
		chart.Version, chart.By = strings.ReplaceAll(chart.Version, "_", "+"), remote.ByTag
	}
	return r.Site.PublishedChart(chart, named).WithVersion(version)
}

// planTemplate follows the spec of a HelmChart, or the template for one.
func (r helmRelease) planTemplate(ctx context.Context, spec deploy.Field) *job.Job {
	named, sourceRef := spec.Get("chart"), spec.Get("sourceRef")
	if sourceRef.Get("kind").Text() == "HelmRepository" {
		version, known := spec.Get("version").Known()
		if !known {
			return r.installUnknown(named, "its version is not known offline")
		}
		repository := specOf(ctx, r.Consumer, sourceRef)
		ref := remote.Chart{Repository: repository.Get("url").Text(), Name: named.Text(), Version: version}
		chart := r.Site.PublishedChart(ref, named).WithVersion(spec.Get("version"))
		if !repository.IsSet() {
			chart = chart.Because(whyNotFound(r.Consumer, sourceRef))
		}
		return r.install(chart, packaging{spec: spec})
	}
	place, found := locate(ctx, r.Consumer, sourceRef, named)
	if !named.IsSet() {
		return r.install(deploy.Chart{Named: named}, packaging{})
	} else if !found {
		return r.installUnknown(named, whyNotLocated(sourceRef, named))
	}
	return r.From(place.git, place.named, func(tree deploy.Tree) *job.Job {
		if missing := r.MissingPath(tree, named); len(missing) > 0 {
			return r.Report(missing...)
		}
		chart := r.Site.LocalChart(tree, place.path, named)
		switch {
		case tree.Files == nil:
			return r.install(chart, packaging{})
		case chart.Package == nil:
			return r.installUnknown(named, "the files at hand have no chart at this path")
		}
		return r.install(chart, packaging{spec: spec, tree: tree, tracksRevision: spec.Get("reconcileStrategy").Text() == "Revision"})
	})
}

// installUnknown checks what can be checked without the chart.
func (r helmRelease) installUnknown(named deploy.Field, why string) *job.Job {
	return r.install(deploy.Chart{Named: named}.Because(why), packaging{})
}

func (r helmRelease) install(chart deploy.Chart, files packaging) *job.Job {
	install := deploy.Install{Chart: chart, Name: r.Spec().Get("releaseName"), Finish: r.postRender}
	for _, entry := range r.Spec().Get("valuesFrom").Items() {
		install.Sources = append(install.Sources, r.valuesRef(entry).source())
	}
	for _, file := range files.read(nil) {
		if file.Text != nil {
			install.Inputs = append(install.Inputs, files.tree.Own(file.Text.Path)...)
		}
	}
	install.Release = func(ctx context.Context, chart *helm.Package) (helm.Release, []model.Finding) {
		var defaults deploy.Values
		defaults.AddNamed(r.Consumer, files.spec.Get("ignoreMissingValuesFiles").MayBeTrue(), files.read(chart)...)
		values, spec := r.values(ctx), r.Spec()
		target := spec.Get("targetNamespace").Text()
		return helm.Release{
			Name:            releaseName(spec.Get("releaseName").Text(), target, r.Name()),
			Namespace:       cmp.Or(target, r.Namespace()),
			Helm:            r.helm(),
			VersionMetadata: files.versionMetadata(),
			Layers:          values.Layers,
			ReplaceDefaults: defaults.Layers,
			// Offline there is no telling whether an install or an upgrade comes next.
			SkipSchema: spec.Get("install", "disableSchemaValidation").MayBeTrue() || spec.Get("upgrade", "disableSchemaValidation").MayBeTrue(),
			SkipCRDs:   spec.Get("install", "crds").Text() == "Skip",
			SkipTests:  !spec.Get("test", "enable").MayBeTrue(),
		}, append(defaults.Problems, values.Problems...)
	}
	return r.Install(install)
}

// releaseName shortens a default name to Helm's limit, as the controller does.
func releaseName(chosen, targetNamespace, name string) string {
	const limit, kept, hashBytes = 53, 40, 6
	if targetNamespace != "" {
		name = targetNamespace + "-" + name
	}
	if len(name) > limit && model.Placeholder(name) == "" {
		sum := sha256.Sum256([]byte(name))
		name = fmt.Sprintf("%s-%x", name[:kept], sum[:hashBytes])
	}
	return cmp.Or(chosen, name)
}

package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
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
		deployment = r.planTemplate(ctx, specOf(ctx, r.Consumer, ref))
	case "OCIRepository":
		deployment = r.install(r.ociChart(specOf(ctx, r.Consumer, ref), ref.Get("name")), chartFiles{})
	default:
		deployment = r.install(deploy.Chart{Named: ref}, chartFiles{})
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
			return r.install(deploy.Chart{Named: named}, chartFiles{})
		}
		ref := remote.Chart{Repository: specOf(ctx, r.Consumer, sourceRef).Get("url").Text(), Name: named.Text(), Version: version}
		return r.install(r.Site.PublishedChart(ref, named).WithVersion(spec.Get("version")), chartFiles{spec: spec})
	}
	place, found := locate(ctx, r.Consumer, sourceRef, named)
	if !found || !named.IsSet() {
		return r.install(deploy.Chart{Named: named}, chartFiles{})
	}
	return r.From(place.git, place.named, func(tree deploy.Tree) *job.Job {
		if missing := r.MissingPath(tree, named); len(missing) > 0 {
			return r.Report(missing...)
		}
		chart := r.Site.LocalChart(tree, place.path, named)
		if chart.Package == nil {
			return r.install(chart, chartFiles{})
		}
		return r.install(chart, chartFiles{spec: spec, tree: tree})
	})
}

// chartFiles are the valuesFiles of a chart spec. They are in the tree if the
// chart comes from git, and otherwise inside the chart.
type chartFiles struct {
	spec deploy.Field
	tree deploy.Tree
}

func (c chartFiles) read(chart *helm.Package) []deploy.File {
	var files []deploy.File
	for _, entry := range c.spec.Get("valuesFiles").Items() {
		switch name, known := entry.Known(); {
		case !known:
			files = append(files, deploy.File{Named: entry})
		case c.tree.Files != nil:
			files = append(files, c.tree.Read(deploy.Clean(name), entry))
		default:
			files = append(files, deploy.ReadFromChart(chart, name, entry))
		}
	}
	return files
}

func (r helmRelease) install(chart deploy.Chart, files chartFiles) *job.Job {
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

func (r helmRelease) postRender(ctx context.Context, unit *model.Unit) {
	for _, renderer := range r.Spec().Get("postRenderers").Items() {
		settings := renderer.Get("kustomize")
		edits := settings.MapOf(map[string]deploy.Field{"patches": settings.Get("patches"), "images": settings.Get("images")})
		if len(edits.Map()) < len(settings.Map()) {
			deploy.MarkPartial(unit) // by the patch fields of the beta versions
		}
		if len(edits.Map()) == 0 || len(unit.Objects) == 0 {
			continue
		}
		patched := r.Site.Overlays.Build(ctx, kustomize.Request{
			Name: unit.Name, Objects: unit.Objects, At: renderer.At().Span, Fields: edits.Map(), Origin: edits.Origin, Substituted: true,
		})
		unit.Objects, unit.Problems, unit.Stages = patched.Objects, append(unit.Problems, patched.Problems...), append(unit.Stages, patched.Stages...)
	}
}

package flux

import (
	"cmp"
	"context"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// A legacyRelease is a HelmRelease of Flux 1.
type legacyRelease struct{ deploy.Consumer }

func legacyPlace(chart deploy.Field) (place, bool) {
	name, known := chart.Get("path").Known()
	revision := chart.Get("ref").Text()
	git := deploy.Git{URL: chart.Get("git").Text(), Revision: revision, Pinned: deploy.LooksPinned(revision), Written: chart.Get("ref")}
	return place{git: git, path: deploy.Clean(name), named: chart.Get("git")}, known && git.URL != ""
}

func (r legacyRelease) plan() *job.Job {
	chart := r.Spec().Get("chart")
	if place, inGit := legacyPlace(chart); inGit {
		return r.From(place.git, place.named, func(tree deploy.Tree) *job.Job {
			return r.install(r.Site.LocalChart(tree, place.path, chart.Get("path")))
		})
	}
	version, known := chart.Get("version").Known()
	if !known || !chart.Get("name").IsSet() {
		return nil
	}
	ref := remote.Chart{Repository: chart.Get("repository").Text(), Name: chart.Get("name").Text(), Version: version}
	return r.install(r.Site.PublishedChart(ref, chart.Get("name")))
}

func (r legacyRelease) install(chart deploy.Chart) *job.Job {
	install, refs := deploy.Install{Chart: chart, Release: r.release}, []deploy.Ref(nil)
	for _, entry := range r.Spec().Get("valuesFrom").Items() {
		install.Sources, refs = append(install.Sources, r.valuesRef(entry).source()), append(refs, r.valuesRef(entry).Ref)
	}
	deployment := r.Install(install)
	addInputs(r.Consumer, deployment, refs)
	return deployment
}

// valuesRef has no name for an entry that reads neither a ConfigMap nor a Secret.
func (r legacyRelease) valuesRef(entry deploy.Field) valuesRef {
	kind, ref := "ConfigMap", entry.Get("configMapKeyRef")
	if secret := entry.Get("secretKeyRef"); secret.IsSet() {
		kind, ref = "Secret", secret
	}
	found := valuesRef{Ref: refTo(r.Consumer, ref), entry: ref.Or(entry), key: ref.Get("key")}
	found.Kind = kind
	return found
}

func (r legacyRelease) release(ctx context.Context, chart *helm.Package) (helm.Release, []model.Finding) {
	spec := r.Spec()
	var values deploy.Values
	if secrets := spec.Get("valueFileSecrets"); secrets.IsSet() {
		values.AddUnknown(secrets)
	}
	for _, entry := range spec.Get("valuesFrom").Items() {
		if file := entry.Get("chartFileRef"); file.IsSet() {
			values.AddNamed(r.Consumer, file.Get("optional").MayBeTrue(), deploy.ReadFromChart(chart, file.Get("path").Text(), file.Get("path")))
		} else {
			r.valuesRef(entry).addTo(ctx, r.Consumer, &values)
		}
	}
	values.AddMap(spec.Get("values"), false)
	namespace := cmp.Or(spec.Get("targetNamespace").Text(), r.Namespace())
	return helm.Release{
		Name:       releaseName(spec.Get("releaseName").Text(), namespace, r.Name()),
		Namespace:  namespace,
		Helm:       model.Helm3,
		Layers:     values.Layers,
		SkipSchema: spec.Get("helmVersion").Text() == "v2",
		SkipTests:  !spec.Get("test", "enable").MayBeTrue(),
	}, values.Problems
}

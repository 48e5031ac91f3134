package deploy

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/load"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// BuildFiles are the names of the files that make their folder one build.
var BuildFiles = append(konfig.RecognizedKustomizationFileNames(), load.ChartFile)

// A Site is the repository, the builders and the graph, as one memoised result
// sees them.
type Site struct {
	job.Env
	Charts   *helm.Builder
	Overlays *kustomize.Builder

	graph *Graph
}

func (g *Graph) site(env job.Env) *Site {
	return &Site{Env: env, Charts: helm.New(env), Overlays: kustomize.New(env, inflate), graph: g}
}

// Memo is snapshot.Memo for a result that is computed with a Site.
func Memo[T any](s *Site, key any, compute func(*Site) T) T {
	return job.Memo(s.Env, key, func(env job.Env) T { return compute(s.graph.site(env)) })
}

// Keep returns the jobs for a key, planning them if the memo has none.
func Keep(s *Site, key any, plan func(*Site) []*job.Job) []*job.Job {
	return Memo(s, key, func(s *Site) []*job.Job {
		jobs, ids := plan(s), numbering{}
		for _, planned := range jobs {
			planned.ID, planned.Repo = ids.next(planned.ID), s.Repo
		}
		return jobs
	})
}

// A numbering tells apart equal IDs, such as those of an Application's sources.
type numbering map[string]int

func (n numbering) next(id string) string {
	if n[id]++; n[id] > 1 {
		return fmt.Sprint(id, " #", n[id])
	}
	return id
}

// known returns what the graph has found so far, and makes the result depend on it.
func (s *Site) known() *survey {
	s.Repo.Assume(Outline)
	return s.graph.survey
}

// inflate has the Helm builder render kustomize's helmCharts entries, so that
// neither package needs the other.
func inflate(ctx context.Context, env job.Env, chart kustomize.Chart) *model.Unit {
	charts := helm.New(env)
	var found *helm.Package
	if chart.Dir != "" {
		found = charts.Local(chart.Repo, chart.Dir)
	} else if found = charts.Named(chart.Name, chart.Version); found == nil {
		found = charts.Remote(remote.Chart{Repository: chart.Repository, Name: chart.Name, Version: chart.Version})
	}
	if found == nil {
		return nil
	}
	release := helm.Release{
		Package: found, Unit: fmt.Sprintf("chart %q of %s", chart.Name, chart.At.File.Path),
		Name: chart.ReleaseName, Namespace: chart.Namespace, At: source.Location{Span: chart.At},
		SkipCRDs: !chart.IncludeCRDs, SkipTests: chart.SkipTests || chart.SkipHooks,
		KubeVersion: chart.KubeVersion, APIVersions: chart.APIVersions,
	}
	for _, values := range chart.Values {
		release.Layers = append(release.Layers, helm.Layer{Values: values.Data, Origin: values.Origin})
	}
	return charts.Render(ctx, release)
}

type editableKey struct{ *job.Job }

// editableFiles lists the files that may have written a field of the job's
// objects. CRDs are left out: they configure nothing, and as an input they would
// have the job built whenever their kind is looked up.
func (s *Site) editableFiles(of *job.Job) *job.Shared {
	return job.Memo(s.Env, editableKey{of}, func(env job.Env) *job.Shared {
		crds := inventory.Defining(env.Repo, model.CRDKind)
		return &job.Shared{Further: of.Shared, Files: slices.DeleteFunc(of.Files(env.Repo), func(name string) bool {
			_, isCRD := slices.BinarySearch(crds, name)
			return isCRD && name != of.Home
		})}
	})
}

// AddFrom adds the values that come from one source. One that several charts get,
// such as a cluster's common settings, is not meant to be read whole by each.
func (v *Values) AddFrom(site *Site, source any, add func()) {
	first := len(v.Layers)
	add()
	v.Sources = append(v.Sources, source)
	for i := first; i < len(v.Layers); i++ {
		v.Layers[i].Shared = func() bool { return site.known().shared[source] }
	}
}

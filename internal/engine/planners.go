package engine

import (
	"context"
	"fmt"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/build/plain"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// makePlan lists every job in the repository, and says which are asked for. The
// order matters: each planner leaves alone the files that an earlier one has claimed.
func makePlan(ctx context.Context, env model.Env, options Options) (*model.Plan, *selection) {
	plan := &model.Plan{Env: env, Roles: map[string]model.Role{}, Excluded: options.Excluded}
	selection := newSelection(plan, options)
	plan.Needs = selection.needs

	charts := helm.Plan(plan, options.ValueSets)
	overlays := kustomize.Plan(plan, inflater(charts))
	plain.Plan(plan, selection.named)
	planDeployers(ctx, plan, charts, overlays)
	return plan, selection
}

// inflater has the Helm builder render kustomize's helmCharts entries, so that
// neither package needs the other.
func inflater(charts *helm.Builder) kustomize.Inflater {
	return func(ctx context.Context, chart kustomize.Chart) *model.Unit {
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
}

package deploy

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/helm"
	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/remote"
)

// A Chart is where a release's chart comes from. With neither Package nor Remote
// it cannot be known offline.
type Chart struct {
	// Named is the field that names the chart.
	Named   Field
	Package *helm.Package
	Remote  remote.Chart
}

// LocalChart returns the chart at a path of a tree, if there is one.
func (s *Site) LocalChart(tree Tree, name string, named Field) Chart {
	if tree.Repo == nil {
		return Chart{Named: named}
	}
	return Chart{Named: named, Package: s.Charts.Local(tree.Repo, name)}
}

// PublishedChart returns a chart of a chart repository or registry. The chart in
// this repository with the same name and exact version stands in for it.
func (s *Site) PublishedChart(ref remote.Chart, named Field) Chart {
	chart := Chart{Named: named}
	if ref.Name != "" && ref.Version != "" {
		chart.Package = s.Charts.Named(path.Base(ref.Name), ref.Version)
	}
	if ref.Repository != "" && model.Placeholder(ref.Repository+" "+ref.Name+" "+ref.Version) == "" {
		chart.Remote = ref
	}
	return chart
}

// OCIChart splits a URL such as oci://host/path/chart.
func OCIChart(url, version string) remote.Chart {
	url = strings.TrimSuffix(url, "/")
	slash := strings.LastIndex(url, "/")
	return remote.Chart{Repository: url[:max(slash, 0)], Name: url[slash+1:], Version: version}
}

// An Install is a chart, and how a tool installs it.
type Install struct {
	Chart Chart
	// Inputs are this repository's files that values are read from.
	Inputs []string
	// Release returns the tool's settings and the faults in them. The chart is nil
	// when it is not at hand.
	Release func(ctx context.Context, chart *helm.Package) (helm.Release, []model.Finding)
	// Finish, if set, may change a rendered unit, but not its objects.
	Finish func(ctx context.Context, unit *model.Unit)
}

// Install plans a release that the consumer asks for.
func (c Consumer) Install(install Install) *Deployment {
	deployment := c.Deploy(install.Reads(), func(ctx context.Context) *model.Unit {
		return c.Site.Render(ctx, install, c.UnitName(), c.Unsure)
	})
	deployment.Job.Opaque = install.Opaque()
	return deployment
}

// Reads lists the files and folders of this repository that a release is made from.
func (i Install) Reads() []string {
	if i.Chart.Package == nil {
		return i.Inputs
	}
	return slices.Concat(i.Chart.Package.Inputs, i.Inputs)
}

// Opaque reports whether the chart is, or holds, an archive.
func (i Install) Opaque() bool {
	if i.Chart.Package == nil {
		return i.Chart.Remote != remote.Chart{}
	}
	return i.Chart.Package.Opaque
}

// Render builds a release. If unsure, further values may be set elsewhere.
func (s *Site) Render(ctx context.Context, install Install, name string, unsure bool) *model.Unit {
	chart, notes := s.load(install.Chart)
	release, problems := install.Release(ctx, chart)
	if chart == nil {
		return &model.Unit{Problems: slices.Concat(problems, helm.CheckLayers(release.Layers), notes)}
	}
	release.Package, release.Unit, release.At = chart, name, install.Chart.Named.Place()
	if unsure {
		release.Layers = append(release.Layers, UnknownLayer(install.Chart.Named))
	}
	unit := s.Charts.Render(ctx, release)
	unit.Problems = slices.Concat(problems, unit.Problems)
	if install.Finish != nil {
		install.Finish(ctx, unit)
	}
	return unit
}

func (s *Site) load(chart Chart) (*helm.Package, []model.Finding) {
	if chart.Package != nil || chart.Remote == (remote.Chart{}) {
		return chart.Package, nil
	}
	if fetched := s.Charts.Remote(chart.Remote); fetched != nil {
		return fetched, nil
	}
	what := "the chart" // its URL may hold credentials
	if chart.Remote.Name != "" {
		what = strings.TrimSpace(fmt.Sprintf("chart %q %s", chart.Remote.Name, chart.Remote.Version))
	}
	return nil, []model.Finding{NotFetched(chart.Named, what)}
}

package deploy

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// A Chart is where a release's chart comes from. With neither Package nor Remote
// it cannot be known offline.
type Chart struct {
	// Named is the field that names the chart.
	Named   Field
	Package *helm.Package
	Remote  remote.Chart
	// version is the field that gives Remote's version, if one does.
	version Field
	// unknown says why the chart's address is not known, where a note should say so.
	unknown string
}

// LocalChart returns the chart at a path of a tree, if there is one.
func (s *Site) LocalChart(tree Tree, name string, named Field) Chart {
	if tree.Files == nil {
		return Chart{Named: named}
	}
	return Chart{Named: named, Package: s.Charts.Local(tree.Files, name)}
}

// PublishedChart returns a chart of a chart repository or registry. The chart in
// this repository with the same name and exact version stands in for it.
func (s *Site) PublishedChart(ref remote.Chart, named Field) Chart {
	chart := Chart{Named: named}
	if ref.Name != "" && ref.Version != "" {
		chart.Package = s.Charts.Named(path.Base(ref.Name), ref.Version)
	}
	switch {
	case ref.Repository == "" || model.Placeholder(ref.Repository) != "":
		chart.unknown = "the address of its repository is not known offline"
	case model.AnyPlaceholder(ref.Name, ref.Version):
		chart.unknown = "its name or version is filled in later"
	default:
		chart.Remote = ref
	}
	return chart
}

// Because gives the reason why a chart is not at hand, if it is not.
func (c Chart) Because(why string) Chart {
	c.unknown = cmp.Or(why, c.unknown)
	return c
}

// WithVersion says which field gives a published chart's version.
func (c Chart) WithVersion(version Field) Chart {
	c.version = version
	return c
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
	// Name is the field that gives the release its name, if one does.
	Name Field
	// Inputs are this repository's files that values are read from.
	Inputs []string
	// Sources identify the objects that values are read from, as Values.AddFrom gets them.
	Sources []any
	// Release returns the tool's settings and the faults in them. The chart is nil
	// when it is not at hand.
	Release func(ctx context.Context, chart *helm.Package) (helm.Release, []model.Finding)
	// Finish, if set, may change a rendered unit, but not its objects.
	Finish func(ctx context.Context, unit *model.Unit)
}

// Install plans a release that the consumer asks for.
func (c Consumer) Install(install Install) *job.Job {
	return c.adopt(c.Site.InstallJob(install, c.UnitName(), c.Unsure))
}

// InstallJob returns a job, still without a home, that builds a release. If
// unsure, further values may be set elsewhere.
func (s *Site) InstallJob(install Install, unitName string, unsure bool) *job.Job {
	planned := &job.Job{}
	planned.Build = func(ctx context.Context) *model.Unit {
		return s.render(ctx, install, unitName, planned.Cluster, unsure)
	}
	planned.At = install.Chart.Named.Place()
	planned.Inputs, planned.Opaque = install.Inputs, install.Chart.Remote != remote.Chart{} && !s.Remote.IsVoid()
	if chart := install.Chart.Package; chart != nil {
		planned.Inputs, planned.Opaque = slices.Concat(chart.Inputs, install.Inputs), chart.Opaque
	}
	for _, name := range install.Inputs {
		install.Sources = append(install.Sources, name)
	}
	for _, source := range install.Sources {
		planned.Passes = append(planned.Passes, job.Pass{Source: source, Chart: install.Chart.Named.Text()})
	}
	planned.Definitions = func(ctx context.Context, kind string) []*model.Object {
		chart := s.load(install.Chart)
		if chart == nil {
			return nil
		}
		release, _ := install.Release(ctx, chart) // the job reports the faults
		release.Package, release.At = chart, install.Chart.Named.Place()
		if objects, isComplete := s.Charts.Definitions(ctx, release, kind); isComplete {
			return objects
		}
		return planned.Objects(ctx)
	}
	return planned
}

func (s *Site) render(ctx context.Context, install Install, name, cluster string, unsure bool) *model.Unit {
	chart := s.load(install.Chart)
	release, problems := install.Release(ctx, chart)
	if refused := refusedName(install.Name); len(refused) > 0 && !unsure {
		release.Name, problems = "", slices.Concat(problems, refused)
	}
	if chart == nil {
		problems = slices.Concat(problems, helm.CheckLayers(release.Layers), doubted(install.Chart.whyAbsent(s), unsure))
		return &model.Unit{Problems: problems, Stages: settingsStage(release.Layers)}
	}
	release.Package, release.Unit, release.At = chart, name, install.Chart.Named.Place()
	release.InCluster = func(file string) bool { return s.mayBeIn(cluster, file) }
	if unsure {
		release.Layers = append(release.Layers, unknownLayer(install.Chart.Named))
	}
	unit := s.Charts.Render(ctx, release)
	unit.Problems, unit.Stages = slices.Concat(problems, unit.Problems), append(settingsStage(release.Layers), unit.Stages...)
	if install.Finish != nil {
		install.Finish(ctx, unit)
	}
	return unit
}

// mayBeIn reports whether a file is deployed to a cluster, or by nothing at all.
func (s *Site) mayBeIn(cluster, file string) bool {
	deployed := slices.DeleteFunc(slices.Clone(s.known().readers[file]), func(j *job.Job) bool { return j.Above == nil })
	return len(deployed) == 0 || slices.ContainsFunc(deployed, func(j *job.Job) bool { return j.Cluster == cluster })
}

func refusedName(named Field) []model.Finding {
	name, known := named.Known()
	if !known || name == "" || chartutil.ValidateReleaseName(name) == nil {
		return nil
	}
	message := fmt.Sprintf(`Helm refuses the release name %q: it must be at most 53 lower case letters, digits, "-" and "."`, name)
	return []model.Finding{named.Finding(model.RuleInvalidValue, message)}
}

// load returns nil for a chart that is not at hand.
func (s *Site) load(chart Chart) *helm.Package {
	if chart.Package != nil || chart.Remote == (remote.Chart{}) {
		return chart.Package
	}
	return s.Charts.Remote(chart.Remote)
}

func (c Chart) whyAbsent(s *Site) []model.Finding {
	switch {
	case c.Remote.Name != "":
		return []model.Finding{s.NotFetched(c.Remote, c.Named, c.version, strings.TrimSpace(fmt.Sprintf("chart %q %s", c.Remote.Name, c.Remote.Version)))}
	case c.Remote.Repository != "":
		return []model.Finding{s.NotFetched(c.Remote, c.Named, c.version, "the chart")} // its URL may hold credentials
	case c.unknown != "":
		return []model.Finding{c.Named.Finding(model.RuleNotChecked, "the values are not checked against this chart, because "+c.unknown)}
	}
	return nil
}

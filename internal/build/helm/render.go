package helm

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/kval-lint/kval-lint/internal/build/helm/layering"
	"github.com/kval-lint/kval-lint/internal/build/helm/load"
	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// defaultName is short, so that no name grows too long because of it.
const defaultName = "rel"

// A Release is one way to install a chart.
type Release struct {
	Package *Package
	// Unit is the unit's name, as in model.Unit.
	Unit string
	// Name and Namespace default to "rel" and "default", as they do when they
	// hold a placeholder.
	Name, Namespace string
	// Layers override the chart's defaults, lowest precedence first.
	Layers []Layer
	// At is where the user asks for the release. It takes the faults that have no
	// better place, such as a required value that nothing sets.
	At source.Origin

	// Helm is the major version that installs it, as far as the repository shows.
	Helm model.HelmMajor

	// VersionMetadata, if set, replaces what follows the "+" of the chart's version.
	VersionMetadata string

	SkipSchema, SkipCRDs, SkipTests bool
	// ReplaceDefaults, if not empty, stands in for the chart's values.yaml.
	ReplaceDefaults []Layer
	// KubeVersion replaces the run's version in .Capabilities; APIVersions add to it.
	KubeVersion string
	APIVersions []string
	// InCluster reports whether a file's objects may be in the release's cluster, so
	// that the APIs which they show are served there. If nil, every file's may.
	InCluster func(file string) bool

	own authored
	// switches are flipped in the chart's defaults, for a Trial.
	switches Switches
	// seeksCRDs is set when only the definitions of one kind are wanted.
	seeksCRDs bool
}

// Place locates At, which may be slow.
func (r Release) Place() source.Location { return r.At.Locate(nil, source.Value) }

// A Render is a chart with the values that it was given, whether or not its
// templates then ran. Nothing in it may be changed.
type Render struct {
	// Release is as it was asked for. Its At is never zero: for a chart's own
	// renders it is the start of the last values file, or of Chart.yaml.
	Release Release
	Chart   *Chart
	// Values are the final values, as the schemas and the templates see them. They
	// are nil if they could not be merged. Numbers are float64, or int64 from --set.
	Values map[string]any
	// Layers are Release.Layers, each with Values of its own: a Set's holds just
	// what it sets.
	Layers []Layer
	// Defaults is set when this is a chart's own render with nothing overridden.
	// What is missing then is the installer's to supply.
	Defaults bool
	// Incomplete is set when a layer is Unknown, so any value may yet be set.
	Incomplete bool
	// Holds keeps what has been worked out of the chart alive as long as the render is.
	Holds atomic.Value

	env    job.Env
	loaded *load.Result
	parsed *parsed
	input  templates.Input
	// isProbe is set when origins are to stay in the templates.
	isProbe   bool
	result    *templates.Result
	manifests []*manifest

	// These are worked out only for a finding.
	violations func() []jsonschema.Violation
	secrets    func() []source.Path
	installers func() []*source.File
	// underHelm3 is set if either Helm may install the release. It gives nil if
	// Helm 3 cannot merge the values.
	underHelm3 func() *Render
	reruns     once.Map[string, *templates.Result]
}

// StageName implements model.Stage.
func (*Render) StageName() string { return "render" }

// Render builds a release. The unit's stage is a *Render, unless the chart
// itself does not load.
func (b *Builder) Render(ctx context.Context, release Release) *model.Unit {
	chart := release.Package.Load()
	held := release.Package.parse()
	defer runtime.KeepAlive(held) // until the render holds it
	unit := &model.Unit{Name: release.Unit, Problems: slices.Concat(chart.Problems, held.problems)}
	if chart.Root == nil {
		return unit
	}
	r, problems := newRender(b.env, release)
	unit.Problems = append(unit.Problems, problems...)
	if r.Chart == nil {
		return unit
	}
	if r.Values != nil && !r.Chart.Library {
		if r.run(ctx); release.Helm == model.EitherHelm {
			r = r.orHelm3(ctx)
		}
		unit.Objects = r.objects()
		unit.Problems = slices.Concat(unit.Problems, r.checkKubeRange(), r.checkFunctions(), r.failures(), r.checkManifests())
	} else if r.Chart.Library && release.own == (authored{}) {
		unit.Problems = append(unit.Problems, model.At(release.Place(), load.RuleChart, "a library chart cannot be installed"))
	}
	unit.Stages, unit.Problems = []model.Stage{r}, append(unit.Problems, r.repeatedValues()...)
	for chart := range r.Chart.enabled() {
		if !chart.Absent && !release.SkipCRDs {
			unit.Documents = append(unit.Documents, chart.content.CRDs()...)
			unit.Objects = append(unit.Objects, objectsIn(chart.content.CRDs())...)
		}
	}
	return unit
}

// newRender lays out the charts and merges the values.
func newRender(env job.Env, release Release) (*Render, []model.Finding) {
	r := &Render{Release: release, Defaults: release.own.defaults, env: env, loaded: release.Package.Load()}
	r.violations, r.secrets = sync.OnceValue(r.checkSchemas), sync.OnceValue(r.findSecrets)
	r.installers = sync.OnceValue(r.findInstallers)
	if r.parsed = new(parsed); !release.seeksCRDs {
		r.parsed = r.Release.Package.parse()
	}
	var tree treeBuilder
	root := tree.chart(r.loaded.Root, r.loaded.Root.Base.Name(), nil)
	if tree.charts > maxCharts {
		return r, []model.Finding{model.At(release.Place(), model.RuleLimit, fmt.Sprintf("the chart has more than the limit of %d subcharts", maxCharts))}
	}
	r.Chart = root
	if len(release.ReplaceDefaults) > 0 {
		root.Defaults = replacedDefaults(release.ReplaceDefaults)
	}
	if len(release.switches) > 0 {
		r.flip()
	}
	if r.isHelm3() {
		release.Layers = r.keepFirstDocuments(release.Layers)
	}
	overrides, layers, problems := layering.Merge(release.Layers)
	r.Layers = layers
	r.Incomplete = slices.ContainsFunc(layers, func(layer Layer) bool { return layer.Unknown })
	r.guardOrigins()
	if err := r.coalesce(overrides); err != nil {
		return r, append(problems, r.explainMerge(err))
	}
	return r, problems
}

func replacedDefaults(replacements []Layer) Layer {
	values, layers, _ := layering.Merge(replacements) // they are files, so none can fail
	origin := source.OriginFunc(func(path source.Path, part source.Part) source.Location {
		for _, layer := range slices.Backward(layers[1:]) {
			if _, isSet := path.Lookup(layer.Values); isSet {
				return layer.Origin.Locate(path, part)
			}
		}
		return layers[0].Origin.Locate(path, part)
	})
	return Layer{Values: values, Origin: origin, Unknown: slices.ContainsFunc(layers, func(layer Layer) bool { return layer.Unknown })}
}

// coalesce has Helm choose the subcharts and merge their values. It is never
// asked to check schemas, because it would fetch their references.
func (r *Render) coalesce(overrides map[string]any) error {
	r.Chart.Enabled = true
	processed := r.Chart.unprocessed()
	if version, _, _ := strings.Cut(processed.Metadata.Version, "+"); r.Release.VersionMetadata != "" {
		processed.Metadata.Version = version + "+" + r.Release.VersionMetadata
	}
	if err := chartutil.ProcessDependencies(processed, overrides); err != nil {
		return err
	}
	r.Chart.enable(processed)
	options := common.ReleaseOptions{
		Name: known(r.Release.Name, defaultName), Namespace: known(r.Release.Namespace, "default"), Revision: 1, IsInstall: true,
	}
	top, err := util.ToRenderValuesWithSchemaValidation(processed, overrides, options, r.capabilities(), true)
	if err != nil {
		return err
	}
	for chart := range r.Chart.enabled() {
		if chart.Defaults.Unknown {
			return nil // the broken values.yaml is reported, and all else would follow from it
		}
	}
	r.Values = top["Values"].(common.Values)
	runnable := func(text templates.Text) *chartv2.Chart { return r.Chart.runnable(r.parsed, text) }
	r.input = templates.Input{Set: &r.parsed.templates, Chart: runnable, Top: top, Time: r.env.BuildTime}
	if r.isHelm3() {
		return r.adoptHelm3(overrides)
	}
	return nil
}

func known(name, otherwise string) string {
	if name == "" || model.Placeholder(name) != "" {
		return otherwise
	}
	return name
}

// explainMerge places the one way in which merging fails: a subchart's key that
// holds something other than a map.
func (r *Render) explainMerge(err error) model.Finding {
	for queue := slices.Clone(r.Chart.Subcharts); len(queue) > 0; queue = append(queue[1:], queue[0].Subcharts...) {
		chart := queue[0]
		if writer, isSet := r.writer(chart.Path); isSet && strings.HasPrefix(err.Error(), "type mismatch on "+chart.Key+":") {
			message := fmt.Sprintf("%q holds the values of a subchart, so it must be a map", chart.Key)
			return model.At(r.locateIn(writer, chart.Path, source.Value), load.RuleChart, message)
		}
	}
	return model.At(r.Release.Place(), load.RuleChart, "Helm cannot merge the values of the chart and its subcharts")
}

func (r *Render) run(ctx context.Context) {
	r.result = templates.Run(ctx, r.input)
	r.manifests = r.split(r.result, r.parsed.parseKept)
}

// Probe renders the chart again with values merged over the release's own, as a
// last values file would be. No schema is checked. It returns the objects of
// the templates that ran, and the joined errors of those that did not. Their origins give the
// template text that wrote a field, never a values file.
func (r *Render) Probe(ctx context.Context, values map[string]any) ([]*model.Object, error) {
	release := r.Release
	release.Layers = append(slices.Clip(release.Layers), Layer{Values: values, Origin: release.At})
	probe, _ := newRender(r.env, release)
	if probe.Values == nil {
		return nil, errors.New("the values cannot be merged")
	}
	probe.isProbe, probe.input.Detail = true, templates.TraceNone
	probe.run(ctx)
	var stops []error
	for _, failure := range probe.result.Failures {
		if _, wentOn := probe.result.Output[failure.Template]; !wentOn {
			stops = append(stops, errors.New(failure.Message))
		}
	}
	if len(stops) > 0 {
		return probe.objects(), errors.Join(stops...)
	}
	for _, m := range probe.manifests {
		if m.Err != nil {
			return probe.objects(), m.Err
		}
	}
	return probe.objects(), nil
}

package kustomize

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// A chart is a helmCharts entry.
type chart struct {
	steps.Entry
	home string
}

// legacyChartFields gives each field's name in helmChartInflationGenerator.
var legacyChartFields = map[string]source.Path{
	"name": {"chartName"}, "version": {"chartVersion"}, "repo": {"chartRepoUrl"}, "valuesFile": {"values"}, "valuesInline": {"valuesLocal"},
}

func charts(k steps.Entry) []chart {
	var all []chart
	home := k.Text("helmGlobals", "chartHome")
	for _, e := range k.Child("helmCharts").As("helmCharts").Items() {
		all = append(all, chart{Entry: e, home: home})
	}
	for _, e := range k.Child("helmChartInflationGenerator").As("helmCharts").Items() {
		all = append(all, chart{Entry: renamed(e, legacyChartFields), home: cmp.Or(home, e.Text("chartHome"))})
	}
	return all
}

// folder returns where kustomize looks for the chart before it pulls it.
func (c chart) folder(dir place) (place, bool) {
	home, name := cmp.Or(c.home, types.HelmDefaultHome), c.Text("name")
	if c.Text("version") != "" && c.Text("repo") != "" {
		home = path.Join(home, name+"-"+c.Text("version"))
	}
	folder, err := dir.resolve(path.Join(home, name))
	return folder, err == nil && name != "" && folder.isDir()
}

func (x *expander) expandChart(c chart) {
	x.checkInflation(c)
	args := steps.Decode[types.HelmChart](c.Value)
	request := Chart{
		Repo: x.own.dir.repo, Repository: args.Repo, Name: args.Name, Version: args.Version,
		ReleaseName: args.ReleaseName, Namespace: cmp.Or(args.Namespace, x.namespace()),
		IncludeCRDs: args.IncludeCRDs, SkipTests: args.SkipTests, SkipHooks: args.SkipHooks,
		KubeVersion: args.KubeVersion, APIVersions: args.ApiVersions, At: c.At().Span,
	}
	if folder, found := c.folder(x.own.dir); found {
		request.Dir = folder.path
	}
	var ok bool
	request.Values, ok = x.chartValues(c)
	switch {
	case args.Name == "":
		x.drop(c.Entry, c.Finding(steps.RuleBuild, "a helmCharts entry needs a name"))
	case request.Dir == "" && args.Repo == "":
		x.drop(c.Entry, x.missing(c.Child("name"), path.Join(cmp.Or(c.home, types.HelmDefaultHome), args.Name)))
	case !ok:
		x.drop(c.Entry)
	default:
		x.addChart(c, x.builder.inflate(x.ctx, x.builder.env, request))
	}
}

// namespace returns that of the nearest kustomization which sets one.
func (x *expander) namespace() string {
	for ; x != nil; x = x.parent {
		for _, e := range x.entries("namespace") {
			if e.Text() != "" {
				return e.Text()
			}
		}
	}
	return ""
}

func (x *expander) chartValues(c chart) (layers []Values, ok bool) {
	ok = true
	read := func(name steps.Entry) (file []Values) {
		_, documents, loaded := x.load(name, false)
		ok = ok && loaded
		for _, doc := range documents {
			file = append(file, Values{Data: doc.Fields(), Origin: doc})
		}
		return file
	}
	if name := c.Child("valuesFile"); name.Text() != "" {
		layers = read(name)
	}
	if inline := c.Child("valuesInline"); len(inline.Fields()) > 0 {
		layer := []Values{{Data: inline.Fields(), Origin: inline.Origin}}
		switch c.Text("valuesMerge") {
		case "", "override":
			layers = append(layers, layer...)
		case "merge":
			layers = slices.Concat(layer, layers)
		case "replace":
			layers = layer
		default:
			x.report(c.Child("valuesMerge").Finding(steps.RuleBuild, `valuesMerge must be "merge", "override" or "replace"`))
			ok = false
		}
	}
	for _, name := range c.Child("additionalValuesFiles").Items() {
		layers = append(layers, read(name)...)
	}
	return layers, ok
}

func (x *expander) addChart(c chart, rendered *model.Unit) {
	if rendered == nil {
		why, at := x.builder.env.Remote.Absence(remote.Chart{Repository: c.Text("repo"), Name: c.Text("name"), Version: c.Text("version")}), c.Entry
		if why.Lacks == remote.Version && c.Text("version") != "" {
			at = c.Child("version")
		}
		note := at.Finding(model.RuleMissingInput, `chart %q is not in the cache, so the build goes on without it; run "kval-lint fetch"`, c.Text("name"))
		x.drop(c.Entry, why.Explain(note, "chart "+strconv.Quote(c.Text("name"))))
		return
	}
	x.charts = append(x.charts, &model.Unit{Name: rendered.Name, Stages: rendered.Stages})
	x.documents = append(x.documents, rendered.Documents...)
	if len(rendered.Problems) > 0 {
		// Some of the chart's objects may be missing.
		x.drop(c.Entry, rendered.Problems...)
	}
	objects := slices.Clone(rendered.Objects)
	for i, object := range objects {
		objects[i] = markedAsRendered(object)
	}
	x.addObjects(c.Entry, objects)
}

// markedAsRendered adds the annotation by which kustomize leaves the namespaces
// of a chart's objects to the chart. kustomize removes it again.
func markedAsRendered(object *model.Object) *model.Object {
	metadata := steps.Entry{Value: object.Data["metadata"]}.Fields()
	annotations := steps.Entry{Value: metadata["annotations"]}.Fields()
	marked := *object
	marked.Data = maps.Clone(object.Data)
	annotations[konfig.HelmGeneratedAnnotation], metadata["annotations"], marked.Data["metadata"] = "true", annotations, metadata
	return &marked
}

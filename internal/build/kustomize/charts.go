package kustomize

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

// A chart is a helmCharts entry.
type chart struct {
	entry
	home string
}

// legacyChartFields gives each field's name in helmChartInflationGenerator.
var legacyChartFields = map[string]source.Path{
	"name": {"chartName"}, "version": {"chartVersion"}, "repo": {"chartRepoUrl"}, "valuesFile": {"values"}, "valuesInline": {"valuesLocal"},
}

func charts(k entry) []chart {
	var all []chart
	home := k.text("helmGlobals", "chartHome")
	for _, e := range k.child("helmCharts").as("helmCharts").items() {
		all = append(all, chart{entry: e, home: home})
	}
	for _, e := range k.child("helmChartInflationGenerator").as("helmCharts").items() {
		all = append(all, chart{entry: renamed(e, legacyChartFields), home: cmp.Or(home, e.text("chartHome"))})
	}
	return all
}

// folder returns where kustomize looks for the chart before it pulls it.
func (c chart) folder(dir place) (place, bool) {
	home, name := cmp.Or(c.home, types.HelmDefaultHome), c.text("name")
	if c.text("version") != "" && c.text("repo") != "" {
		home = path.Join(home, name+"-"+c.text("version"))
	}
	folder, err := dir.resolve(path.Join(home, name))
	return folder, err == nil && name != "" && folder.isDir()
}

func (x *expander) expandChart(c chart) {
	args := decode[types.HelmChart](c.value)
	request := Chart{
		Repo: x.scope.dir.repo, Repository: args.Repo, Name: args.Name, Version: args.Version,
		ReleaseName: args.ReleaseName, Namespace: cmp.Or(args.Namespace, x.namespace()),
		IncludeCRDs: args.IncludeCRDs, SkipTests: args.SkipTests, SkipHooks: args.SkipHooks,
		KubeVersion: args.KubeVersion, APIVersions: args.ApiVersions, At: c.at().Span,
	}
	if folder, found := c.folder(x.scope.dir); found {
		request.Dir = folder.path
	}
	var ok bool
	request.Values, ok = x.chartValues(c)
	switch {
	case args.Name == "":
		x.drop(c.entry, c.finding(ruleBuild, "a helmCharts entry needs a name"))
	case request.Dir == "" && args.Repo == "":
		x.drop(c.entry, x.missing(c.child("name"), path.Join(cmp.Or(c.home, types.HelmDefaultHome), args.Name)))
	case !ok:
		x.drop(c.entry)
	default:
		x.addChart(c, x.builder.inflate(x.ctx, x.builder.env, request))
	}
}

// namespace returns that of the nearest kustomization which sets one.
func (x *expander) namespace() string {
	for ; x != nil; x = x.parent {
		for _, e := range x.entries("namespace") {
			if e.text() != "" {
				return e.text()
			}
		}
	}
	return ""
}

func (x *expander) chartValues(c chart) (layers []Values, ok bool) {
	ok = true
	read := func(name entry) (file []Values) {
		_, documents, loaded := x.load(name, false)
		ok = ok && loaded
		for _, doc := range documents {
			file = append(file, Values{Data: doc.Fields(), Origin: doc})
		}
		return file
	}
	if name := c.child("valuesFile"); name.text() != "" {
		layers = read(name)
	}
	if inline := c.child("valuesInline"); len(inline.fields()) > 0 {
		layer := []Values{{Data: inline.fields(), Origin: inline.origin}}
		switch c.text("valuesMerge") {
		case "", "override":
			layers = append(layers, layer...)
		case "merge":
			layers = slices.Concat(layer, layers)
		case "replace":
			layers = layer
		default:
			x.report(c.child("valuesMerge").finding(ruleBuild, `valuesMerge must be "merge", "override" or "replace"`))
			ok = false
		}
	}
	for _, name := range c.child("additionalValuesFiles").items() {
		layers = append(layers, read(name)...)
	}
	return layers, ok
}

func (x *expander) addChart(c chart, rendered *model.Unit) {
	if rendered == nil {
		why, at := x.builder.env.Remote.Absence(remote.Chart{Repository: c.text("repo"), Name: c.text("name"), Version: c.text("version")}), c.entry
		if why.Lacks == remote.Version && c.text("version") != "" {
			at = c.child("version")
		}
		note := at.finding(model.RuleMissingInput, `chart %q is not in the cache, so the build goes on without it; run "kval-lint fetch"`, c.text("name"))
		x.drop(c.entry, why.Explain(note, "chart "+strconv.Quote(c.text("name"))))
		return
	}
	x.charts = append(x.charts, &model.Unit{Name: rendered.Name, Stages: rendered.Stages})
	x.documents = append(x.documents, rendered.Documents...)
	if len(rendered.Problems) > 0 {
		// Some of the chart's objects may be missing.
		x.drop(c.entry, rendered.Problems...)
	}
	objects := slices.Clone(rendered.Objects)
	for i, object := range objects {
		objects[i] = markedAsRendered(object)
	}
	x.addObjects(c.entry, objects)
}

// markedAsRendered adds the annotation by which kustomize leaves the namespaces
// of a chart's objects to the chart. kustomize removes it again.
func markedAsRendered(object *model.Object) *model.Object {
	metadata := entry{value: object.Data["metadata"]}.fields()
	annotations := entry{value: metadata["annotations"]}.fields()
	marked := *object
	marked.Data = maps.Clone(object.Data)
	annotations[konfig.HelmGeneratedAnnotation], metadata["annotations"], marked.Data["metadata"] = "true", annotations, metadata
	return &marked
}

// Package unusedvalues finds the overrides that have no effect, because no
// template on any branch reads them.
package unusedvalues

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var rule = model.ForAuthors("unused-value")

// Analyzer checks each layer of a release, and a chart's defaults for its subcharts.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "unusedvalues",
	Doc:      "find values that override nothing a chart reads",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, rule)

// A check is one layer of values in a render.
type check struct {
	pass   *analysis.Pass
	render *helm.Render
	charts []*helm.Chart
	usage  *usage.Usage
	reads  usage.Reads
	// paths holds those that are read by name, by their last key.
	paths      func() map[string][]source.Path
	hasAliases *once.Map[*source.File, bool]

	layer helm.Layer
	// base is where the layer lies in the render's values.
	base source.Path
}

// A stray is a key that nothing reads.
type stray struct {
	path     source.Path
	location source.Location
	hint
	// cause is set for a key that may yet be read, by a place that takes every key.
	cause    source.Span
	mayProbe bool
}

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	render, isRender := model.StageOf[*helm.Render](in.Unit)
	if !isRender || render.Chart.Library || len(render.Layers) == 0 && len(render.Chart.Subcharts) == 0 {
		return nil, nil
	}
	c := check{
		pass: pass, render: render, charts: usage.Charts(render.Chart), usage: usage.Of(in.Context, in.Server, render),
		hasAliases: new(once.Map[*source.File, bool]),
	}
	reads, complete := c.usage.Reads(in.Context, render)
	if !complete {
		message := fmt.Sprintf("values were not checked against the templates, because following those takes more than the limit of %d steps", limits.UsageSteps)
		scope.Report(pass, model.At(render.Release.Place(), model.RuleNotChecked, message))
		return nil, nil
	}
	c.reads, c.paths = reads, sync.OnceValue(func() map[string][]source.Path { return byLastKey(reads) })
	for _, c.layer = range render.Layers {
		if (c.layer.Shared == nil || !c.layer.Shared()) && !isDefaultsOf(render.Chart, c.layer) {
			c.overrides()
		}
	}
	for _, chart := range c.charts {
		if render.Defaults && !chart.External {
			c.layer, c.base = chart.Defaults, chart.Path
			c.defaults(chart)
		}
	}
	return nil, nil
}

// overrides checks a layer above the chart's defaults.
func (c check) overrides() {
	strays := c.below(nil, c.layer.Values, c.reads)
	if c.isForAnotherChart(strays) {
		message := "the file shares no key with the chart beside it, so it is taken for another chart's values"
		scope.Report(c.pass, model.At(c.render.Release.Place(), model.RuleNotChecked, message))
		return
	}
	c.reportAll(strays)
}

func (c check) reportAll(strays []stray) {
	var undecided []stray
	for _, key := range strays {
		if key.cause.IsZero() {
			c.report(key)
		} else {
			undecided = append(undecided, key)
		}
	}
	c.settle(undecided)
}

// isForAnotherChart reports a file of several keys that only its name and place
// tie to the chart. None is read, is in values.yaml, or is a slip for one that is.
func (c check) isForAnotherChart(strays []stray) bool {
	foreign := 0
	for _, key := range strays {
		if _, isDefault := key.path.Lookup(c.render.Chart.Defaults.Values); len(key.path) == 1 && !isDefault && !key.isSlip {
			foreign++
		}
	}
	return foreign > 1 && foreign == len(c.layer.Values) && c.render.IsGuessed()
}

// isDefaultsOf reports a chart's own values.yaml, listed again among its values files.
func isDefaultsOf(chart *helm.Chart, layer helm.Layer) bool {
	if chart.Defaults.Origin == nil || layer.Origin == nil {
		return false
	}
	file := layer.Origin.Locate(nil, source.Value).Span.File
	return file != nil && file == chart.Defaults.Origin.Locate(nil, source.Value).Span.File
}

// defaults checks the part of a chart's values.yaml that is meant for its
// subcharts. The rest overrides nothing: it is the chart's own business.
func (c check) defaults(chart *helm.Chart) {
	top := c.levelAt(chart.Path, c.reads.At(chart.Path...))
	for _, key := range slices.Sorted(maps.Keys(c.layer.Values)) {
		if meantForSubchart(chart, key) {
			c.reportAll(c.field(chart.Path.Child(key), c.layer.Values[key], top))
		}
	}
}

// below checks what a value holds, given what is read of that value.
func (c check) below(path source.Path, value any, reads usage.Reads) (strays []stray) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if items := reads.At(i); len(items) > 0 {
				strays = append(strays, c.below(path.Child(i), item, items)...)
			}
		}
	case map[string]any:
		strays = c.fields(path, value, reads)
		if chart := c.chartAt(path); chart != nil {
			strays = append(strays, c.undecided(chart, value, reads, strays)...)
		}
	}
	return strays
}

func (c check) fields(path source.Path, values map[string]any, reads usage.Reads) (strays []stray) {
	siblings := c.levelAt(path, reads)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		strays = append(strays, c.field(path.Child(key), values[key], siblings)...)
	}
	return strays
}

func (c check) field(path source.Path, value any, siblings level) []stray {
	reads := siblings.reads.At(path.Key())
	if chart := c.chartAt(path.Parent()); chart != nil && path.Key() == "global" {
		// Globals flow down, so any subchart may be the reader.
		for _, subchart := range usage.Charts(chart)[1:] {
			reads = slices.Concat(reads, c.reads.At(subchart.Path.Child("global")...))
		}
		if chart.Parent != nil {
			c.overruled(chart, path, value)
		}
	}
	if len(reads) > 0 {
		return c.below(path, value, reads)
	}
	if value == nil || model.Placeholder(path.Key()) != "" { // a null only takes a default away
		return nil
	}
	location := c.locate(path)
	if location.Trust == source.Unknown || c.schemaDecides(path) || c.isShared(location.Span) {
		return nil
	}
	hint := c.hint(path, value, siblings)
	// Without a likely mistake, the key may be there to make its map non-empty,
	// or for a template in a layer that cannot be read.
	if hint.advice == "" && (siblings.isOnlyTested() || c.render.Incomplete && c.usage.RunsValues()) {
		return nil
	}
	return []stray{{path: path, location: location, hint: hint}}
}

func (c check) report(key stray) {
	own := key.path[len(c.base):]
	finding := model.At(key.location, rule, fmt.Sprintf("nothing in the chart reads %s%s", own, key.advice))
	finding.Help = key.help
	if _, taken := own.Parent().Child(key.rename).Lookup(c.layer.Values); key.rename != "" && !taken {
		finding.Edits = model.OfSetting(model.Rename(key.location, own.Key(), key.rename))
	}
	scope.Report(c.pass, finding)
}

func (c check) locate(path source.Path) source.Location {
	return c.layer.Origin.Locate(path[len(c.base):], source.Key)
}

// chartAt returns the chart whose values start at a path, or nil.
func (c check) chartAt(path source.Path) *helm.Chart {
	for _, chart := range c.charts {
		if slices.Equal(chart.Path, path) {
			return chart
		}
	}
	return nil
}

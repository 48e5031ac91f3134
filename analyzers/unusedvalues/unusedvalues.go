// Package unusedvalues finds the overrides that have no effect, because no
// template on any branch reads them.
package unusedvalues

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/target"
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
	server *target.Server
	render *helm.Render
	charts []*helm.Chart
	usage  *usage.Usage
	reads  usage.Reads

	layer helm.Layer
	// base is where the layer lies in the render's values.
	base source.Path
}

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	render, isRender := model.StageOf[*helm.Render](in.Unit)
	if !isRender || render.Chart.Library || len(render.Layers) == 0 && len(render.Chart.Subcharts) == 0 {
		return nil, nil
	}
	c := check{pass: pass, server: in.Server, render: render, charts: usage.Charts(render.Chart), usage: usage.Of(in.Server, render)}
	c.reads = c.usage.Reads(render)
	for _, c.layer = range render.Layers {
		if (c.layer.Shared == nil || !c.layer.Shared()) && !isDefaultsOf(render.Chart, c.layer) {
			c.below(nil, c.layer.Values, c.reads)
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
	reads := c.reads.At(chart.Path...)
	for _, key := range slices.Sorted(maps.Keys(c.layer.Values)) {
		if meantForSubchart(chart, key) {
			c.field(chart.Path.Child(key), c.layer.Values[key], reads)
		}
	}
}

// below checks what a value holds, given what is read of that value.
func (c check) below(path source.Path, value any, reads usage.Reads) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if items := reads.At(i); len(items) > 0 {
				c.below(path.Child(i), item, items)
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			c.field(path.Child(key), value[key], reads)
		}
	}
}

func (c check) field(path source.Path, value any, siblings usage.Reads) {
	reads := siblings.At(path.Key())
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
		c.below(path, value, reads)
	} else if value != nil { // a null only takes a default away
		c.unread(path, value, siblings)
	}
}

func (c check) unread(path source.Path, value any, siblings usage.Reads) {
	location := c.locate(path)
	if model.Placeholder(path.Key()) != "" || location.Trust == source.Unknown || c.schemaDecides(path) || isShared(location.Span) {
		return
	}
	hint := c.hint(path, value, siblings)
	// Without a likely mistake, the key may be there to make its map non-empty,
	// or for a template in a layer that cannot be read.
	if hint.advice == "" && (c.fillsTestedMap(path.Parent(), siblings) || c.render.Incomplete && c.usage.RunsValues()) {
		return
	}
	finding := model.At(location, rule, fmt.Sprintf("nothing in the chart reads %s%s", path[len(c.base):], hint.advice))
	finding.Help = hint.help
	if _, taken := path.Parent().Child(hint.rename)[len(c.base):].Lookup(c.layer.Values); hint.rename != "" && !taken {
		finding.Edits = model.Respell(location, path.Key(), hint.rename)
	}
	scope.Report(c.pass, finding)
}

// overruled reports the globals given to a subchart that its parent also has.
func (c check) overruled(chart *helm.Chart, path source.Path, value any) {
	if fields, isMap := value.(map[string]any); isMap {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			c.overruled(chart, path.Child(key), fields[key])
		}
		return
	}
	parents := chart.Parent.Path.Child(path[len(chart.Path):]...)
	winner, _ := parents.Lookup(c.render.Values)
	final, _ := path.Lookup(c.render.Values)
	if value == nil || winner == nil || !same(winner, final) || same(winner, value) {
		return
	}
	location, winnerAt := c.locate(path), c.render.Locate(parents, source.Key)
	if location.Trust != source.Unknown && winnerAt.Trust != source.Unknown {
		finding := model.At(location, rule, fmt.Sprintf("%s has no effect, because the parent chart's %s overrules it", path[len(c.base):], parents))
		finding.Notes = append(finding.Notes, source.Related{Span: winnerAt.Span, Message: "sets the value that wins"})
		scope.Report(c.pass, finding)
	}
}

// same compares two values as JSON, where 1 and 1.0 are equal.
func same(a, b any) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && string(first) == string(second)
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

package helm

import (
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A writer is a place in a layer or a values.yaml that can set a value.
type writer struct {
	layer *Layer
	path  source.Path
	// chart is the one whose defaults these are, or nil for a layer above them.
	chart *Chart
}

func (w writer) value() (any, bool) {
	value, isSet := w.path.Lookup(w.layer.Values)
	if value == nil && w.layer.Set != nil && w.path.Key() == "" {
		return nil, false // --set pads a list up to the index that it names
	}
	return value, isSet
}

// writers lists the places that can set a value, the one that wins first.
func (r *Render) writers(path source.Path) []writer {
	var charts []*Chart // from the root down
	for chart := r.Chart.owner(path); chart != nil; chart = chart.Parent {
		charts = slices.Insert(charts, 0, chart)
	}
	spellings := []source.Path{path}
	if own := path[len(charts[len(charts)-1].Path):]; own.HasPrefix(source.Path{common.GlobalKey}) {
		spellings = nil
		for _, chart := range charts {
			spellings = append(spellings, chart.Path.Child(own...))
		}
	}
	var writers []writer
	for _, spelling := range spellings {
		for i := range slices.Backward(r.Layers) {
			writers = append(writers, writer{layer: &r.Layers[i], path: spelling})
		}
		for _, chart := range charts {
			if spelling.HasPrefix(chart.Path) {
				writers = append(writers, writer{layer: &chart.Defaults, path: spelling[len(chart.Path):], chart: chart})
			}
		}
	}
	for _, chart := range charts {
		writers = append(writers, chart.importers(path[len(chart.Path):])...)
	}
	return writers
}

// importers lists the places from which one of the chart's values can be imported.
func (c *Chart) importers(path source.Path) []writer {
	var writers []writer
	for _, sub := range c.Subcharts {
		for _, imported := range sub.Imports {
			if path.HasPrefix(imported.Parent) {
				inner := imported.Child.Child(path[len(imported.Parent):]...)
				writers = append(writers,
					writer{layer: &c.Defaults, path: source.Path{sub.Key}.Child(inner...), chart: c},
					writer{layer: &sub.Defaults, path: inner, chart: sub})
			}
		}
	}
	return writers
}

// writer returns the place that decides a value, if only by making it null.
func (r *Render) writer(path source.Path) (writer, bool) {
	return r.firstWriter(path, func(writer) bool { return true })
}

func (r *Render) firstWriter(path source.Path, counts func(writer) bool) (writer, bool) {
	for _, w := range r.writers(path) {
		if _, isSet := w.value(); isSet && counts(w) {
			return w, true
		}
	}
	return writer{}, false
}

// overridden returns the default that a value replaces, if any. isOverride says
// whether a layer or a parent chart decides the value at all.
func (r *Render) overridden(path source.Path) (original any, isOverride bool) {
	winner, isSet := r.writer(path)
	owner := r.Chart.owner(path)
	if !isSet || winner.chart == owner || len(path) == 0 {
		return nil, false
	}
	original, _ = path[len(owner.Path):].Lookup(owner.Defaults.Values)
	return original, true
}

// Locate implements source.Origin for Values, with the layer or defaults file
// that wins in Helm. For a value that is not there it gives the nearest
// enclosing one, and at the top Release.At. An unknown value has Unknown trust.
func (r *Render) Locate(path source.Path, part source.Part) source.Location {
	for enclosing := path; len(enclosing) > 0; enclosing = enclosing.Parent() {
		switch w, isSet := r.writer(enclosing); {
		case isSet && len(enclosing) == len(path):
			return r.locateIn(w, path, part)
		case isSet && r.isUnknown(enclosing):
			return r.locateIn(w, enclosing, source.Value)
		case isSet:
			return r.locateIn(w, enclosing, source.Key).AtMost(source.Enclosing)
		}
	}
	return r.Release.Place()
}

func (r *Render) locateIn(w writer, path source.Path, part source.Part) source.Location {
	location := w.layer.Origin.Locate(w.path, part)
	if part == source.Value && r.isUnknown(path) {
		return location.AtMost(source.Unknown)
	}
	return location
}

// isUnknown reports whether a value, or one that holds it, cannot be known offline.
func (r *Render) isUnknown(path source.Path) bool {
	if existing := path.Existing(r.Values); r.Values != nil {
		path = existing
	}
	w, isSet := r.writer(path)
	if !isSet || w.chart != nil {
		return false
	}
	value, _ := w.value()
	text, isText := value.(string)
	placeholder := model.Placeholder(text)
	return isText && w.layer.Set != nil && w.layer.Set.Unknown || slices.ContainsFunc(w.layer.UnknownPaths, w.path.HasPrefix) ||
		placeholder != "" && !strings.HasPrefix(placeholder, "{{")
}

func (r *Render) value(path source.Path) any {
	value, _ := path.Lookup(r.Values)
	return value
}

// firstMissing cuts a path after its first step that is not in the values.
func (r *Render) firstMissing(path source.Path) source.Path {
	return path[:min(len(path.Existing(r.Values))+1, len(path))]
}

// repeatedValues reports the keys that a values file sets twice.
func (r *Render) repeatedValues() []model.Finding {
	layers := slices.Clone(r.Layers)
	for chart := range r.Chart.enabled() {
		layers = append(layers, chart.Defaults)
	}
	var findings []model.Finding
	for _, layer := range layers {
		for _, document := range layer.Documents {
			findings = append(findings, model.RepeatedKeys(document)...)
		}
	}
	return findings
}

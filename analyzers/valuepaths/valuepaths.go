// Package valuepaths finds the paths of values that a template misspells, and
// that are therefore always empty.
package valuepaths

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var rule = model.ForAuthors("misspelt-value-path")

// Analyzer compares the paths that a chart's templates read with its values.yaml.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "valuepaths",
	Doc:      "find misspelt paths of values in a chart's templates",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, rule)

// A check is one chart of a render.
type check struct {
	in     *scope.Scope
	render *helm.Render
	chart  *helm.Chart
	// words are those of the chart's files outside templates/.
	words func() map[string]bool
}

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	render, isRender := model.StageOf[*helm.Render](in.Unit)
	if !isRender || !render.Defaults || render.Chart.Library || render.Values == nil {
		return nil, nil
	}
	all := usage.Of(in.Context, in.Server, render).Uses
	for _, chart := range usage.OwnCharts(render.Chart) {
		if chart.Library {
			continue
		}
		c := check{in: in, render: render, chart: chart, words: sync.OnceValue(func() map[string]bool { return wordsOf(chart) })}
		for _, slip := range c.slips(all) {
			if finding, isFault := c.finding(slip, all); isFault {
				scope.Report(pass, finding)
			}
		}
	}
	return nil, nil
}

// A slip is a path that is not in values.yaml, beside a key there that is nearly the same.
type slip struct {
	path  source.Path
	meant string
}

func (c check) slips(uses []usage.Use) (slips []slip) {
	tried, indexes := map[string]bool{}, map[string]suggest.Index{}
	for _, use := range uses {
		if use.Form != usage.Named || !use.Certain || len(use.Path) <= len(c.chart.Path) || !use.Path.HasPrefix(c.chart.Path) {
			continue
		}
		own := use.Path[len(c.chart.Path):]
		siblings := source.Get[map[string]any](c.chart.Defaults.Values, own.Parent()...)
		if _, isSet := siblings[own.Key()]; isSet || len(siblings) == 0 || own.Key() == "" || tried[own.String()] {
			continue
		}
		tried[own.String()] = true
		parent := own.Parent().String()
		if _, known := indexes[parent]; !known {
			indexes[parent] = suggest.NewIndex(slices.Collect(maps.Keys(siblings)))
		}
		_, isGiven := use.Path.Lookup(c.render.Values)
		if match, found := indexes[parent].Nearest(own.Key()); found && match.Clear && !isGiven && !c.words()[own.Key()] {
			slips = append(slips, slip{use.Path, match.Name})
		}
	}
	return slips
}

// finding reports a slip where it is first read, with the other places as notes.
func (c check) finding(s slip, all []usage.Use) (finding model.Finding, isFault bool) {
	key, meant := s.path.Key(), s.path.Parent().Child(s.meant)
	var wrong, right []usage.Use
	for _, use := range all {
		if slices.Equal(use.Path, meant) {
			right = append(right, use)
		} else if use.Path.HasPrefix(s.path) {
			wrong = append(wrong, use)
		}
	}
	if len(right) > 0 && mayBeAnotherKey(key, s.meant) || slices.ContainsFunc(wrong, func(use usage.Use) bool { return isDeliberate(use, right) }) {
		return finding, false
	}
	written := c.chart.Defaults.Origin.Locate(meant[len(c.chart.Path):], source.Key).Span
	places := c.spellings(s, wrong)
	// An error at the key of values.yaml says that the slip is there.
	if len(places) == 0 || c.hasFailed(written) || c.isSetElsewhere(key) {
		return finding, false
	}
	message := fmt.Sprintf("values.yaml has no %s, so it is empty; did you mean %s?", s.path[len(c.chart.Path):], meant[len(c.chart.Path):])
	finding = model.At(source.Location{Span: places[0]}, rule, message)
	finding.Notes = append(finding.Notes, source.Related{Span: written, Message: "is the key that is there"})
	for _, place := range places[1:] {
		finding.Notes = append(finding.Notes, source.Related{Span: place, Message: "has the same spelling"})
	}
	return finding, true
}

// spellings returns where the chart's own templates spell a slip.
func (c check) spellings(s slip, uses []usage.Use) (places []source.Span) {
	key := s.path.Key()
	for _, use := range uses {
		offset := strings.Index(use.At.Text(), key)
		if use.Form != usage.Named || len(use.Path) > len(s.path) || offset < 0 || !c.isOwn(use) || c.hasFailed(use.At) {
			continue
		}
		if at := use.At.File.Span(use.At.Start+offset, use.At.Start+offset+len(key)); !slices.Contains(places, at) {
			places = append(places, at)
		}
	}
	return places
}

// mayBeAnotherKey reports whether two keys differ as those of one chart do on
// purpose: "host" and "hosts", "ipv4" and "ipv6", "minSize" and "maxSize".
func mayBeAnotherKey(a, b string) bool {
	letters := func(key string) []rune { return slices.Sorted(slices.Values([]rune(strings.ToLower(key)))) }
	if slices.Equal(letters(a), letters(b)) {
		return false // letter case, or two letters swapped
	}
	if len(a) > len(b) {
		a, b = b, a
	}
	return len(b)-len(a) != 1 || strings.ContainsAny(b, "0123456789") || strings.ReplaceAll(a, "s", "") == strings.ReplaceAll(b, "s", "")
}

// isDeliberate reports a use of a key that a template sets, refuses, or accepts
// beside the right one, as it does with a former spelling.
func isDeliberate(use usage.Use, right []usage.Use) bool {
	return use.Form == usage.Written || use.Refusing || slices.ContainsFunc(right, func(other usage.Use) bool { return other.At == use.At })
}

func (c check) isOwn(use usage.Use) bool {
	return slices.ContainsFunc(c.chart.Templates, func(template helm.Template) bool { return template.File == use.At.File })
}

// hasFailed reports whether the render already has a finding on the line.
func (c check) hasFailed(at source.Span) bool {
	return slices.ContainsFunc(c.in.Problems, func(problem model.Finding) bool {
		return problem.Rule.Level == model.Error && problem.Span.File == at.File && problem.Span.From().Line == at.From().Line
	})
}

// Package switches finds the values that are meant to switch something off, and
// that a template takes for on.
package switches

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/chartvalues"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var (
	ruleSwallowed = model.ForAuthors("swallowed-false")
	ruleQuoted    = model.ForAuthors("quoted-switch")
)

// Analyzer compares the values of each render with how its templates test them.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "switches",
	Doc:      "find values that are meant to switch something off, and do not",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleSwallowed, ruleQuoted)

type check struct {
	pass   *analysis.Pass
	render *helm.Render
	usage  *usage.Usage
}

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	render, isRender := model.StageOf[*helm.Render](in.Unit)
	if !isRender || render.Chart.Library || render.Values == nil {
		return nil, nil
	}
	c := check{pass, render, usage.Of(in.Context, in.Server, render)}
	for _, use := range c.usage.Uses {
		if use.Form == usage.Defaulted && use.IsReached(render.Values) {
			for _, path := range matches(nil, use.Path, render.Values) {
				c.swallowed(path, use)
			}
		}
	}
	if words := offWords(nil, render.Values); len(words) > 0 {
		reads, _ := c.usage.Reads(in.Context, render) // past the limit, no value is only a switch
		for _, path := range words {
			c.quoted(path, reads)
		}
	}
	return nil, nil
}

// children returns the keys or indexes of a value, in order.
func children(value any) (steps []any) {
	for _, key := range slices.Sorted(maps.Keys(source.Get[map[string]any](value))) {
		steps = append(steps, key)
	}
	for i := range source.Get[[]any](value) {
		steps = append(steps, i)
	}
	return steps
}

// matches returns the paths of the values that are false, among those that a use's path means.
func matches(at, rest source.Path, value any) (paths []source.Path) {
	if len(rest) == 0 {
		if value == false {
			return []source.Path{at}
		}
		return nil
	}
	steps := []any{rest[0]}
	if rest[0] == usage.Any {
		steps = children(value)
	}
	for _, step := range steps {
		paths = append(paths, matches(at.Child(step), rest[1:], source.Get[any](value, step))...)
	}
	return paths
}

// offWords returns the paths of the strings that say "off".
func offWords(at source.Path, value any) (paths []source.Path) {
	if text, isText := value.(string); isText && slices.Contains([]string{"false", "no", "off"}, strings.ToLower(text)) {
		return []source.Path{at}
	}
	for _, step := range children(value) {
		paths = append(paths, offWords(at.Child(step), source.Get[any](value, step))...)
	}
	return paths
}

func (c check) swallowed(path source.Path, use usage.Use) {
	replacement := "true"
	if use.Fallback != nil {
		// A chart that ships false beside such a fallback means "either of the two".
		if fallback, _ := use.Fallback.Lookup(c.render.Values); fallback != true || c.isFalseByDefault(path) {
			return
		}
		replacement = use.Fallback.String() + ", which is true,"
	}
	// A template that asks for the value's type or text can tell false from unset.
	if slices.ContainsFunc(c.usage.Uses, func(other usage.Use) bool {
		return other.Certain && (other.Form == usage.Inspected || other.Form == usage.Consumed) && slices.Equal(other.Path, use.Path)
	}) {
		return
	}
	c.report(path, ruleSwallowed, fmt.Sprintf(`%s is false, but "default" takes false for unset and puts %s in its place`, path, replacement),
		source.Related{Span: use.At, Message: "replaces it"},
		`in the template, test for the key with "hasKey", or move the default to values.yaml`)
}

func (c check) isFalseByDefault(path source.Path) bool {
	return slices.ContainsFunc(usage.Charts(c.render.Chart), func(chart *helm.Chart) bool {
		return path.HasPrefix(chart.Path) && source.Get[any](chart.Defaults.Values, path[len(chart.Path):]...) == false
	})
}

func (c check) quoted(path source.Path, reads usage.Reads) {
	test := reads.Switch(path)
	if test == nil || c.schemaRefusesText(path) {
		return
	}
	c.report(path, ruleQuoted, fmt.Sprintf("%s is the string %q, which the chart takes for true", path, source.Get[string](c.render.Values, path...)),
		source.Related{Span: test.At, Message: "asks only whether it is empty"}, "write false, without quotes")
}

// schemaRefusesText reports whether a string at a path is already an error.
func (c check) schemaRefusesText(path source.Path) bool {
	return !c.render.Release.SkipSchema && slices.ContainsFunc(usage.Charts(c.render.Chart), func(chart *helm.Chart) bool {
		if !chart.Enabled || !path.HasPrefix(chart.Path) {
			return false
		}
		_, refused := chartvalues.OutlineOf(chart).Below(path[len(chart.Path):]).Refuses("string")
		return refused
	})
}

func (c check) report(path source.Path, rule *model.Rule, message string, note source.Related, help string) {
	if location := c.render.Locate(path, source.Value); location.Trust != source.Unknown {
		finding := model.At(location, rule, message)
		finding.Notes, finding.Help = append(finding.Notes, note), help
		scope.Report(c.pass, finding)
	}
}

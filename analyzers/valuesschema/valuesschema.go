// Package valuesschema checks that a chart's values.schema.json tells the truth
// about its templates. It needs the chart alone, with no user's values.
//
// The walk of the templates proposes the values to look at, a render with
// markers shows the Kubernetes field that each feeds, and further renders prove
// each conflict before it is reported.
package valuesschema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/chartvalues"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var (
	ruleConflict = model.Documented("schema-type-conflict")
	ruleOmitted  = model.ForAuthors("schema-omits-value")
)

// Analyzer compares each schema with the templates, once for each chart.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "valuesschema",
	Doc:      "check values.schema.json against the templates and the Kubernetes fields that they write",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleConflict, ruleOmitted)

// A check is one chart of a render, with its schema.
type check struct {
	*prober
	pass    *analysis.Pass
	chart   *helm.Chart
	schema  *jsonschema.File
	outline jsonschema.Outline
}

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	render, isRender := model.StageOf[*helm.Render](in.Unit)
	if !isRender || !render.Defaults || render.Values == nil {
		return nil, nil
	}
	for _, chart := range usage.OwnCharts(render.Chart) {
		outline := chartvalues.OutlineOf(chart)
		if outline.IsOpen() {
			continue
		}
		walked := usage.Of(in.Context, in.Server, render)
		reads, complete := walked.Reads(in.Context, render)
		c := check{newProber(in.Context, in.Server, render, walked.Uses, reads), pass, chart, chart.CompiledSchema(), outline}
		if !complete {
			c.note(fmt.Sprintf("the schema was not compared with the templates, because following those takes more than the limit of %d steps", limits.UsageSteps))
			continue
		}
		if c.omissions(c.conflicts()); len(c.skipped) > 0 {
			c.note(fmt.Sprintf("the types of %d values were not compared with the fields that they feed, because that takes more than the limit of %d renders",
				len(c.skipped), limits.SchemaProbes))
		}
	}
	return nil, nil
}

func (c check) note(message string) {
	scope.Report(c.pass, model.At(source.Location{Span: c.chart.Schema.LineSpan(1)}, model.RuleNotChecked, message))
}

// conflicts reports the values that nobody can set, and returns their paths.
func (c check) conflicts() (reported []source.Path) {
	trials := c.candidates()
	if len(trials) > 0 && len(scope.Of(c.pass).Problems) > 0 && c.mostlyFails() {
		c.note("the schema's types were not compared with the fields that they feed, because the templates fail with the chart's defaults")
		return nil
	}
	for _, feed := range c.follow(trials) {
		for _, found := range c.commonConflicts(feed) {
			path := feed.path.Child(found.below...)
			if slices.ContainsFunc(reported, path.HasPrefix) {
				continue
			}
			if c.probes >= limits.SchemaProbes {
				c.skipped[path.String()] = true
				continue
			}
			if note, proven := c.prove(feed.landings[0], found); proven && !c.worksElsewhere(feed.landings[0], found) {
				reported = append(reported, path)
				message, help := found.words(describe(path[len(c.chart.Path):]))
				finding := model.At(c.schema.Locate(found.keyword, source.Value), ruleConflict, message)
				finding.Notes, finding.Help = append(finding.Notes, note), help
				scope.Report(c.pass, finding)
			}
		}
	}
	return reported
}

// commonConflicts returns the conflicts that hold for every field that a value
// feeds. One that suits a Deployment's strategy need not suit a StatefulSet's.
func (c check) commonConflicts(feed feed) []conflict {
	outline := c.outline.Below(feed.path[len(c.chart.Path):])
	common := compare(c.release, outline, feed.landings[0].kind, nil)
	for _, landing := range feed.landings[1:] {
		others := compare(c.release, outline, landing.kind, nil)
		common = slices.DeleteFunc(common, func(found conflict) bool {
			return !slices.ContainsFunc(others, func(other conflict) bool { return slices.Equal(found.below, other.below) })
		})
	}
	return common
}

// omissions reports the values that the chart's own templates read and that a
// closed map of its schema does not list.
func (c check) omissions(reported []source.Path) {
	for _, use := range c.uses {
		// A template makes such a value itself, or reads it only to refuse it.
		if use.Form == usage.Written && use.Certain && len(use.Path) > len(c.chart.Path) || use.Refusing && use.Form != usage.Named && c.isOmitted(use.Path) {
			reported = append(reported, use.Path)
		}
	}
	for _, use := range c.uses {
		if !use.Certain || use.Form == usage.Named || !use.Path.HasPrefix(c.chart.Path) || !c.isOwn(use) || slices.ContainsFunc(reported, use.Path.HasPrefix) {
			continue
		}
		path, keyword := c.firstOmitted(use.Path)
		// What the values already hold, "global" in a subchart too, is an error of its own.
		if _, held := path.Lookup(c.render.Values); path == nil || held || c.chart.Parent != nil && slices.Equal(path, c.chart.Path.Child("global")) {
			continue
		}
		reported = append(reported, path)
		finding := model.At(c.schema.Locate(keyword, source.Key), ruleOmitted,
			fmt.Sprintf("the templates read %s, but the schema does not allow it, so nobody can set it", describe(path[len(c.chart.Path):])))
		finding.Notes = append(finding.Notes, source.Related{Span: use.At, Message: "reads it"})
		finding.Help = fmt.Sprintf(`add %q to the "properties" here`, path.Key())
		scope.Report(c.pass, finding)
	}
}

func (c check) isOmitted(path source.Path) bool {
	omitted, _ := c.firstOmitted(path)
	return omitted != nil
}

// firstOmitted returns the start of a path up to the key that a closed map does
// not list, and the keyword that closes the map. It returns nil if there is none.
func (c check) firstOmitted(path source.Path) (omitted, keyword source.Path) {
	outline := c.outline
	for i := len(c.chart.Path); i < len(path) && path.HasPrefix(c.chart.Path); i++ {
		if key, isKey := path[i].(string); isKey {
			if keyword, closed := outline.Omits(key); closed {
				return path[:i+1], keyword
			}
		}
		outline = outline.Below(path[i : i+1])
	}
	return nil, nil
}

// isOwn leaves out the optional values that a library chart's helpers look for.
func (c check) isOwn(use usage.Use) bool {
	return slices.ContainsFunc(c.chart.Templates, func(template helm.Template) bool { return template.File == use.At.File })
}

// describe spells a path of values, with [] for the items of a list.
func describe(path source.Path) string {
	return strconv.Quote(strings.ReplaceAll(path.String(), fmt.Sprintf("[%d]", usage.Any), "[]"))
}

// Package values checks a chart's merged values against its values.schema.json,
// and the schemas themselves, as Helm does before it renders.
package values

import (
	"fmt"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/chartvalues"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var (
	ruleRefusedValue   = model.Documented("schema-refuses-value")
	ruleInvalidSchema  = model.Documented("invalid-schema")
	ruleBlocksSubchart = model.Documented("schema-blocks-subchart")
	ruleRequiredValue  = model.ForAuthors("required-value")
)

// Analyzer gives Helm's verdict on the values of each render.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "values",
	Doc:      "check a chart's values against its values.schema.json",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleRefusedValue, ruleInvalidSchema, ruleBlocksSubchart, ruleRequiredValue)

// A check is one chart of a render, with its schema.
type check struct {
	pass   *analysis.Pass
	render *helm.Render
	chart  *helm.Chart
	schema *jsonschema.File
}

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	render, isRender := model.StageOf[*helm.Render](in.Unit)
	if !isRender || render.Release.SkipSchema {
		return nil, nil
	}
	for _, chart := range usage.Charts(render.Chart) {
		schema := chart.CompiledSchema()
		// A fault in somebody else's subchart matters only while it is switched on.
		if schema == nil || chart.External && !chart.Enabled {
			continue
		}
		c := check{pass, render, chart, schema}
		for _, fault := range schema.Faults {
			c.reportInSchema(fault.At, ruleInvalidSchema, "Helm refuses the schema: "+fault.Message, "")
		}
		if schema.Schema != nil {
			c.missingDocuments()
			c.values(c.keysOfSubcharts())
		}
	}
	return nil, nil
}

// reportInSchema reports a fault of the schema. When the user cannot edit that,
// the release still fails, so it goes to the line that brings the chart in.
func (c check) reportInSchema(at source.Location, rule *model.Rule, message, help string) {
	if c.chart.External {
		at = source.Location{Span: c.entry().Span, Via: []source.Related{{Span: at.Span, Message: "is the place in the chart"}}}
		message, help = fmt.Sprintf("in the chart %q, %s", c.chart.Name, message), ""
	}
	finding := model.At(at, rule, message)
	finding.Help = help
	scope.Report(c.pass, finding)
}

// entry returns the user's line that asks for the chart.
func (c check) entry() source.Location {
	for chart := c.chart; chart.Parent != nil; chart = chart.Parent {
		if !chart.Parent.External && chart.Declaration != nil {
			return chart.Declaration.Locate(source.Path{"name"}, source.Value)
		}
	}
	return c.render.Release.Place()
}

func (c check) missingDocuments() {
	for _, missing := range c.schema.Missing() {
		rule, reason := model.RuleMissingInput, `has not been downloaded; run "kval-lint fetch"`
		if !strings.HasPrefix(missing.URL, "http") {
			rule, reason = model.RuleNotChecked, "is outside the repository"
		} else if why := scope.Of(c.pass).Server.Remote.Absence(remote.File{URL: missing.URL}); why.Reason != "" {
			reason = "could not be fetched: " + why.Reason
		}
		message := fmt.Sprintf("values were not checked against %s, which %s", secret.Address(missing.URL), reason)
		c.reportInSchema(c.schema.Locate(missing.Path, source.Value), rule, message, "")
	}
}

// keysOfSubcharts reports the keys that come with being or having a subchart and
// that the schema refuses. It returns the paths of those keys.
func (c check) keysOfSubcharts() (refused []source.Path) {
	try := func(path source.Path, value any, reason, jsonType string) {
		for _, violation := range c.schema.Validate(chartvalues.Put(nil, path, value)) {
			if violation.Kind == jsonschema.UnknownKey && path.HasPrefix(violation.Path) {
				refused = append(refused, violation.Path)
				message := fmt.Sprintf("the schema does not allow %q, %s", path.String(), reason)
				help := fmt.Sprintf(`add %q: {"type": %q} to its "properties"`, path.Key(), jsonType)
				c.reportInSchema(c.schema.Locate(violation.Keyword, source.Key), ruleBlocksSubchart, message, help)
			}
		}
	}
	for _, subchart := range c.chart.Subcharts {
		if subchart.Enabled {
			try(source.Path{subchart.Key}, map[string]any{}, "which Helm adds for the subchart of that name", "object")
		}
	}
	if c.chart.Parent == nil {
		return refused
	}
	try(source.Path{"global"}, map[string]any{}, "which Helm adds to the values of every subchart", "object")
	for _, condition := range c.chart.Conditions {
		// For a chart that cannot be edited, the line that sets the key is the one to report.
		if len(condition) > 1 && condition[0] == c.chart.Key && !c.chart.External {
			try(condition[1:], true, "which the parent chart's condition uses to switch this subchart on", "boolean")
		}
	}
	return refused
}

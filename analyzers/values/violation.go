package values

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// values reports how the chart's values break its schema, but for the unknown
// keys that have been reported as the schema's own fault.
func (c check) values(reported []source.Path) {
	values := source.Get[map[string]any](c.render.Values, c.chart.Path...)
	if !c.chart.Enabled || values == nil {
		return
	}
	for _, violation := range c.schema.ValidateAt(c.chart.Path, values) {
		own := violation.Path[len(c.chart.Path):]
		switch {
		case violation.Kind == jsonschema.OverLimit:
			c.reportInSchema(c.schema.Locate(nil, source.Key), model.RuleLimit, violation.Message, "")
		case violation.Kind == jsonschema.UnknownKey && slices.ContainsFunc(reported, own.HasPrefix):
		case !c.needsAbsentDefaults(violation):
			scope.Report(c.pass, c.finding(violation))
		}
	}
}

// needsAbsentDefaults reports whether the defaults of a dependency that is not
// at hand could put a fault right.
func (c check) needsAbsentDefaults(violation jsonschema.Violation) bool {
	path := violation.Subject()
	if violation.Kind != jsonschema.MissingKey && (violation.Kind != jsonschema.Other || source.Get[map[string]any](c.render.Values, path...) == nil) {
		return false
	}
	return slices.ContainsFunc(usage.Charts(c.chart), func(chart *helm.Chart) bool {
		return chart.Absent && (path.HasPrefix(chart.Path) || len(chart.Imports) > 0)
	})
}

func (c check) finding(violation jsonschema.Violation) model.Finding {
	value, _ := violation.Path.Lookup(c.render.Values)
	// For a missing key, that is the null that removes it, or else its map.
	location := c.render.Locate(violation.Subject(), violation.Part)
	unset := isUnset(violation, value)
	help := ""
	if written, found := c.render.Misspelling(violation.Subject()); found && violation.Kind == jsonschema.MissingKey {
		location, unset = c.render.Locate(written, source.Key), false
		help = fmt.Sprintf("%q looks like a misspelling of %q", written.Key(), violation.Key)
	}
	if location.Span.IsZero() || location.Span.File.External {
		location = source.Location{Span: c.entry().Span, Trust: max(location.Trust, source.Derived)}
	}
	if violation.Kind == jsonschema.MissingKey && location.Trust == source.Enclosing {
		location.Trust = source.Derived // the map is the right place for a key that it lacks
	}
	if c.render.Incomplete && (unset || violation.Kind == jsonschema.MissingKey) || c.hangsOnUnknown(violation, value) {
		location = location.AtMost(source.Unknown)
	}
	message := violation.Message
	if c.render.IsSensitive(violation.Path) {
		message = violation.Discreet
	}
	// The stand-in for an unknown value is nothing that the user wrote.
	if text, _ := value.(string); location.Trust == source.Unknown && model.Placeholder(text) != "" {
		message = cmp.Or(violation.Demand, message)
	}
	rule := ruleRefusedValue
	if unset && c.render.LeavesToInstaller(violation.Subject()) {
		rule, message = ruleRequiredValue, message+"; the schema leaves it to the installer"
	}
	finding := model.At(location, rule, message)
	finding.Help = help
	finding.Notes = append(finding.Notes, source.Related{Span: c.schema.Locate(violation.Keyword, source.Key).Span, Message: "is the rule that Helm enforces"})
	if finding.Rule == ruleRefusedValue {
		finding.Edits = c.repair(violation, value, location)
	}
	return finding
}

// isUnset reports whether a fault is only that a value has not been given: a
// required key is absent, or still has the empty default that stands for that.
// An item of a list is written whole, so what it lacks is a mistake.
func isUnset(violation jsonschema.Violation, value any) bool {
	if slices.ContainsFunc(violation.Path, func(step any) bool { _, isIndex := step.(int); return isIndex }) {
		return false
	}
	if violation.Kind == jsonschema.MissingKey {
		return violation.Keyword.Key() == "required"
	}
	return violation.Kind == jsonschema.Other && violation.Part == source.Value && source.IsEmpty(value)
}

// hangsOnUnknown reports whether a value that is not known offline, other than
// the one at fault, could change the verdict: one inside it, or one that picks
// a branch of the schema.
func (c check) hangsOnUnknown(violation jsonschema.Violation, value any) bool {
	switch {
	case violation.Conditional:
		return c.render.Incomplete || c.holdsUnknown(c.chart.Path, source.Get[any](c.render.Values, c.chart.Path...))
	case violation.Kind == jsonschema.Other && violation.Part == source.Value:
		return c.holdsUnknown(violation.Path, value)
	}
	return false
}

func (c check) holdsUnknown(path source.Path, value any) bool {
	switch value := value.(type) {
	case string:
		return model.Placeholder(value) != "" && c.render.Locate(path, source.Value).Trust == source.Unknown
	case []any:
		for i, item := range value {
			if c.holdsUnknown(path.Child(i), item) {
				return true
			}
		}
	case map[string]any:
		for key, field := range value {
			if c.holdsUnknown(path.Child(key), field) {
				return true
			}
		}
	}
	return false
}

// repair returns the edits that surely put a violation right.
func (c check) repair(violation jsonschema.Violation, value any, location source.Location) []model.Edit {
	written, isText := value.(string)
	switch {
	case violation.Kind == jsonschema.UnknownKey:
		match, found := suggest.Nearest(violation.Key, violation.Allowed)
		meant := c.render.Locate(violation.Path.Parent().Child(match.Name), source.Key)
		if found && match.Clear && (meant.Trust == source.Enclosing || meant.Span.File != location.Span.File) {
			return model.OfSetting(model.Respell(location, violation.Key, match.Name))
		}
	case violation.Kind == jsonschema.WrongType && slices.Contains(violation.Allowed, "string"):
		switch value.(type) {
		case bool, float64, int64:
			return model.Quote(location)
		}
	case violation.Kind == jsonschema.Other && isText:
		if match, found := suggest.Nearest(written, violation.Allowed); found && match.Clear && match.OnlyCase {
			return model.Respell(location, written, match.Name)
		}
	}
	return nil
}

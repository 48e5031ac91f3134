package helm

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// CompiledSchema returns the chart's values.schema.json, or nil if it has none.
// All the renders of a chart share it.
func (c *Chart) CompiledSchema() *jsonschema.File {
	if c.Absent {
		return nil
	}
	return c.content.Schema()
}

// checkSchemas returns what the schemas refuse, with paths from the top.
func (r *Render) checkSchemas() []jsonschema.Violation {
	var violations []jsonschema.Violation
	for chart := range r.Chart.enabled() {
		schema := chart.CompiledSchema()
		if r.Release.SkipSchema || schema == nil || schema.Schema == nil {
			continue
		}
		for _, violation := range schema.Validate(r.value(chart.Path)) {
			violation.Path = chart.Path.Child(violation.Path...)
			violations = append(violations, violation)
		}
	}
	return violations
}

// isRefusedBySchema reports whether a value already has a finding that Helm
// would stop at, so that what it leads to in the output needs no second one.
func (r *Render) isRefusedBySchema(path source.Path) bool {
	if source.IsEmpty(r.value(path)) && (r.Release.own.installerMayAdd || r.Incomplete) && r.isRequiredBySchema(path) {
		return false // that finding is only a note
	}
	return r.isRequiredBySchema(path) || slices.ContainsFunc(r.violations(), func(v jsonschema.Violation) bool {
		return v.Kind != jsonschema.MissingKey && len(v.Path) > len(r.Chart.owner(v.Path).Path) && path.HasPrefix(v.Path)
	})
}

// isRequiredBySchema reports whether a value is missing although a schema requires it.
func (r *Render) isRequiredBySchema(path source.Path) bool {
	return slices.ContainsFunc(r.violations(), func(v jsonschema.Violation) bool {
		return v.Kind == jsonschema.MissingKey && path.HasPrefix(v.Path.Child(v.Key))
	})
}

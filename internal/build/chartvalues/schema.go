// Package chartvalues holds what the analyzers of a chart's values share: the
// outline of its values.schema.json, and a way to make values.
package chartvalues

import (
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
)

// OutlineOf returns what a chart's schema demands of its values: nothing, if it
// has no schema that Helm would take.
func OutlineOf(chart *helm.Chart) jsonschema.Outline {
	if schema := chart.CompiledSchema(); schema != nil && schema.Schema != nil {
		return schema.Outline()
	}
	return jsonschema.Outline{}
}

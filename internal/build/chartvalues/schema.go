// Package chartvalues holds what the analyzers of a chart's values share: its
// compiled values.schema.json, and a way to make values.
package chartvalues

import (
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// A Schema is a chart's values.schema.json.
type Schema struct {
	// Schema is nil when Helm would refuse the file, for the reasons in Faults.
	*jsonschema.Schema
	Faults []Fault

	// document is parsed only to place a finding.
	document func() source.Origin
}

// A Fault is something wrong with a schema itself.
type Fault struct {
	At      source.Location
	Message string
}

type schemaKey struct{ *source.File }

// SchemaOf returns the schema of a chart, or nil if it has none. A file is
// compiled once in a run.
func SchemaOf(server *target.Server, chart *helm.Chart) *Schema {
	if chart.Schema == nil {
		return nil
	}
	return target.Memo(server, schemaKey{chart.Schema}, func() *Schema { return compile(server, chart.Schema) })
}

// OutlineOf returns what a chart's schema demands of its values: nothing, if it
// has no schema that Helm would take.
func OutlineOf(server *target.Server, chart *helm.Chart) jsonschema.Outline {
	if schema := SchemaOf(server, chart); schema != nil && schema.Schema != nil {
		return schema.Outline()
	}
	return jsonschema.Outline{}
}

func compile(server *target.Server, file *source.File) *Schema {
	schema := &Schema{document: sync.OnceValue(func() source.Origin {
		if documents := source.Parse(file); len(documents) > 0 && documents[0].Err == nil {
			return documents[0]
		}
		return source.Location{Span: file.LineSpan(1), Trust: source.Enclosing}
	})}
	var raw any
	var malformed *json.SyntaxError
	if err := json.Unmarshal([]byte(file.Text), &raw); errors.As(err, &malformed) {
		end := min(int(malformed.Offset), len(strings.TrimRight(file.Text, " \t\n")))
		at := source.Location{Span: file.LineSpan(file.LineAt(max(end-1, 0)))}
		schema.Faults = []Fault{{at, "it is not JSON: " + malformed.Error()}}
		return schema
	}
	var faults []jsonschema.Violation
	schema.Schema, faults = jsonschema.Compile(raw, jsonschema.Options{Remote: server.Remote.File})
	for _, fault := range faults {
		schema.Faults = append(schema.Faults, Fault{schema.Locate(fault.Path, fault.Part), fault.Message})
	}
	return schema
}

// Locate implements source.Origin for the schema's own text.
func (s *Schema) Locate(path source.Path, part source.Part) source.Location {
	return s.document().Locate(path, part)
}

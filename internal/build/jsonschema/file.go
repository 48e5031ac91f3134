package jsonschema

import (
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A File is a schema with its text, such as a chart's values.schema.json.
type File struct {
	// Schema is nil when Helm would refuse the file, for the reasons in Faults.
	*Schema
	Faults []Fault

	// document is parsed only to place a finding.
	document func() source.Origin
}

// A Fault is something wrong with a schema itself.
type Fault struct {
	At      source.Location
	Message string
}

// CompileFile compiles a file of JSON.
func CompileFile(file *source.File, options Options) *File {
	schema := &File{document: sync.OnceValue(func() source.Origin {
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
	var faults []Violation
	schema.Schema, faults = Compile(raw, options)
	for _, fault := range faults {
		schema.Faults = append(schema.Faults, Fault{schema.Locate(fault.Path, fault.Part), fault.Message})
	}
	return schema
}

// Locate implements source.Origin for the schema's own text.
func (f *File) Locate(path source.Path, part source.Part) source.Location {
	return f.document().Locate(path, part)
}

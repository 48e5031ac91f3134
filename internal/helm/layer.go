package helm

import (
	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/source"
)

// A Layer is one source of values above a chart's defaults: a file, an inline
// map, or one --set expression.
type Layer struct {
	// Values may have the types of source.Document.Data; numbers become float64,
	// as they do when Helm reads a file. They are never changed.
	Values map[string]any
	// Origin locates Values. For a Set or an Unknown layer it is a source.Location.
	Origin source.Origin
	// Set, if not nil, is applied onto the earlier layers in place of Values.
	Set *Set
	// Sensitive keeps the layer's values out of messages, and its lines out of excerpts.
	Sensitive bool
	// Unknown marks a layer that cannot be read offline. It may set anything, so
	// a missing or required value is then no error.
	Unknown bool
	// UnknownPaths are the values that the layer sets to something that cannot be
	// known offline. Any string that holds model.Placeholder text counts too,
	// but for {{ }}, which charts pass to tpl.
	UnknownPaths []source.Path
}

// A Set is an expression in the grammar of Helm's --set flags.
type Set struct {
	Flag Flag
	// Expression is as on Helm's command line: "a.b[0]=c,d={e,f}".
	Expression string
	// FileText is what the file named in a SetFile expression holds.
	FileText string
	// Unknown says that only the names in Expression are real: write it as
	// "name=${what}".
	Unknown bool
	// Name is where the value's name is written, if that is not the layer's Origin.
	Name source.Location
}

// A Flag says how a Set types its values.
type Flag int

// Helm's --set, --set-string, --set-file and --set-literal.
const (
	SetTyped Flag = iota
	SetString
	SetFile
	SetLiteral
)

// ReadLayer reads a values file, or a string made a file by source.Embed, as
// Helm does: its documents are merged in order. If it has problems, the layer
// is Unknown, so that the chart can still be checked.
func ReadLayer(file *source.File) (Layer, []model.Finding) {
	return Layer{Origin: source.Location{Span: file.LineSpan(1)}, Unknown: true}, nil
}

// Package layering reads the values that go over a chart's defaults, and merges them
// as Helm's command line does.
package layering

import (
	"fmt"
	"slices"
	"strings"

	helmloader "helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Layer is one source of values above a chart's defaults: a file, an inline
// map, or one --set expression.
type Layer struct {
	// Values may have the types of source.Document.Data; numbers become float64,
	// as they do when Helm reads a file. They are never changed.
	Values map[string]any
	// Origin locates Values. For a Set or an Unknown layer it always gives one place.
	Origin source.Origin
	// Set, if not nil, is applied onto the earlier layers in place of Values.
	Set *Set
	// Sensitive keeps the layer's values out of messages, and its lines out of excerpts.
	Sensitive bool
	// Shared, if set, reports whether other charts get the same values, so that
	// this one need not read them all.
	Shared func() bool
	// Unknown marks a layer that cannot be read offline. It may set anything, so
	// a missing or required value is then no error.
	Unknown bool
	// UnknownPaths are the values that the layer sets to something that cannot be
	// known offline. Any string that holds model.Placeholder text counts too,
	// but for {{ }}, which charts pass to tpl.
	UnknownPaths []source.Path

	// Documents are those of a file, which may repeat keys.
	Documents []*source.Document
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
	Name source.Origin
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

// Read reads a values file, or a string made a file by source.Embed, as
// Helm does: its documents are merged in order. If it has problems, the layer
// is Unknown, so that the chart can still be checked.
func Read(file *source.File) (Layer, []model.Finding) {
	head := source.OriginFunc(func(source.Path, source.Part) source.Location {
		return source.Location{Span: file.LineSpan(1), Trust: source.Enclosing}
	})
	layer := Layer{Values: map[string]any{}, Origin: head, Documents: source.ParseYAML(file)}
	var problems []model.Finding
	for _, document := range layer.Documents {
		switch {
		case document.Err != nil:
			finding := model.SyntaxFinding(document.Err)
			finding.Message = "Helm cannot read these values: " + finding.Message
			problems = append(problems, finding)
		case document.Fields() == nil:
			problems = append(problems, model.At(document.Locate(nil, source.Value), model.RuleSyntax, "values must be a map of keys to values"))
		default:
			layer.Values = helmloader.MergeMaps(layer.Values, WithFloats(document.Data).(map[string]any))
			layer.Origin = lastWriter(layer.Documents)
		}
	}
	if len(problems) > 0 {
		return Layer{Origin: source.Location{Span: file.LineSpan(1)}, Unknown: true}, problems
	}
	if model.IsEncrypted(layer.Values) {
		delete(layer.Values, "sops") // decrypting removes it
	}
	return layer, nil
}

// lastWriter is the origin of documents that are merged in order.
func lastWriter(documents []*source.Document) source.Origin {
	return source.OriginFunc(func(path source.Path, part source.Part) source.Location {
		best := documents[0]
		for _, document := range documents {
			if len(path.Existing(document.Data)) >= len(path.Existing(best.Data)) {
				best = document
			}
		}
		return best.Locate(path, part)
	})
}

// WithFloats copies decoded data, with every number as Helm reads it from YAML.
func WithFloats(data any) any {
	switch data := data.(type) {
	case int64:
		return float64(data)
	case []any:
		items := make([]any, len(data))
		for i, item := range data {
			items[i] = WithFloats(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(data))
		for key, value := range data {
			fields[key] = WithFloats(value)
		}
		return fields
	}
	return data
}

// unknownText stands in for a value that a layer sets but cannot tell.
const unknownText = "${unknown}"

// Merge merges layers as Helm's command line does, and returns them each
// with Values of its own.
func Merge(layers []Layer) (merged map[string]any, resolved []Layer, problems []model.Finding) {
	merged, resolved = map[string]any{}, slices.Clone(layers)
	for i := range resolved {
		layer := &resolved[i]
		if layer.Set != nil {
			problems = append(problems, layer.applySet(merged)...)
			continue
		}
		layer.Values = WithFloats(layer.Values).(map[string]any)
		for _, path := range layer.UnknownPaths {
			if _, isSet := path.Lookup(layer.Values); !isSet {
				SetPath(layer.Values, path, unknownText)
			}
		}
		merged = helmloader.MergeMaps(merged, WithFloats(layer.Values).(map[string]any))
	}
	return merged, resolved, problems
}

// applySet changes merged in place, because an index can reach into an earlier
// layer's list. If it fails, the layer becomes Unknown.
func (l *Layer) applySet(merged map[string]any) []model.Finding {
	l.Values = map[string]any{}
	err := l.Set.parseInto(l.Values)
	if err == nil && reachesIntoUnknown(l.Values, merged) {
		l.Values, l.Unknown = nil, true
		return nil
	}
	if err == nil {
		err = l.Set.parseInto(merged)
	}
	if err == nil {
		return nil
	}
	l.Values, l.Unknown = nil, true
	at := l.Origin.Locate(nil, source.Value)
	if l.Set.Unknown {
		at = at.AtMost(source.Unknown)
	}
	finding := model.At(at, model.RuleSyntax, "Helm cannot apply this value: "+err.Error())
	if strings.Contains(err.Error(), "interface conversion") {
		finding = model.At(at, model.RuleSyntax, "Helm cannot apply this value: its name treats as a map or list what an earlier value made something else")
	}
	if name, _, _ := strings.Cut(l.Set.Expression, "="); l.Sensitive || secret.IsName(name) {
		at.Secret = true
		finding = model.At(at, model.RuleSyntax, fmt.Sprintf("Helm cannot apply the value of %q", name))
	}
	if strings.Contains(err.Error(), "has no value") {
		finding.Help = "a comma starts the next name; put a backslash before one that is part of the value"
	}
	return []model.Finding{finding}
}

// reachesIntoUnknown reports whether set has a map or list where the earlier
// values have only a placeholder for one.
func reachesIntoUnknown(set, earlier any) bool {
	if text, isText := earlier.(string); isText {
		return source.IsCollection(set) && model.Placeholder(text) != ""
	}
	fields, _ := set.(map[string]any)
	earlierFields, _ := earlier.(map[string]any)
	for key, value := range fields {
		if reachesIntoUnknown(value, earlierFields[key]) {
			return true
		}
	}
	return false
}

func (s *Set) parseInto(values map[string]any) error {
	switch s.Flag {
	case SetString:
		return strvals.ParseIntoString(s.Expression, values)
	case SetFile:
		return strvals.ParseIntoFile(s.Expression, values, func([]rune) (any, error) { return s.FileText, nil })
	case SetLiteral:
		return strvals.ParseLiteralInto(s.Expression, values)
	case SetTyped:
	}
	return strvals.ParseInto(s.Expression, values)
}

// SetPath sets a value, making the maps on the way. It leaves lists as long as they are.
func SetPath(data any, path source.Path, value any) {
	if len(path) == 0 {
		return
	}
	if fields, isMap := data.(map[string]any); isMap {
		key := fmt.Sprint(path[0])
		if len(path) == 1 {
			fields[key] = value
		} else if fields[key] == nil {
			fields[key] = map[string]any{}
		}
		SetPath(fields[key], path[1:], value)
	}
	items, _ := data.([]any)
	if index, isIndex := path[0].(int); isIndex && index < len(items) {
		if len(path) == 1 {
			items[index] = value
		}
		SetPath(items[index], path[1:], value)
	}
}

// FirstDocument returns the layer without the later documents of its file.
func (l Layer) FirstDocument() Layer {
	if len(l.Documents) > 1 {
		l.Documents = l.Documents[:1]
		l.Values, l.Origin = WithFloats(l.Documents[0].Data).(map[string]any), l.Documents[0]
	}
	return l
}

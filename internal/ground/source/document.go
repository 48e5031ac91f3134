package source

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"

	kjson "sigs.k8s.io/json"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
)

// A Document is one YAML document or JSON value of a file, and the Origin of
// its own data. It is safe for concurrent use.
type Document struct {
	File *File
	// Start and End are the document's offsets in File.Text.
	Start, End int
	// Data holds map[string]any, []any, string, int64, float64, bool and nil.
	// It is shared: copy before changing it.
	Data any
	// Err is set when the document does not parse. Data is then nil.
	Err *SyntaxError

	mayRepeatKeys bool

	parsePrimary, parseFallback sync.Once
	primary, fallback           *node
}

// Parse reads a file as kubectl does: a stream of JSON values if it starts
// with "{", else YAML 1.1 documents. Empty documents are left out. Unlike
// kubectl, it goes on after a document that does not parse.
func Parse(file *File) []*Document {
	if !strings.HasPrefix(strings.TrimLeft(file.Text, " \t\r\n"), "{") {
		return parseYAML(file, 0)
	}
	documents, end, jsonErr := parseJSON(file)
	if jsonErr == nil {
		return documents
	}
	// After at most one JSON value, the text may still be YAML.
	if len(documents) <= 1 {
		rest := parseYAML(file, end)
		if len(rest) == 0 || rest[0].Err == nil {
			return append(documents, rest...)
		}
	}
	return append(documents, &Document{File: file, Start: end, End: len(file.Text), Err: jsonErr})
}

// ParseYAML is Parse for the tools that read JSON as YAML: Helm and kustomize.
func ParseYAML(file *File) []*Document { return parseYAML(file, 0) }

func parseYAML(file *File, from int) []*Document {
	var documents []*Document
	aliases := newAliasBudget(file)
	for _, part := range splitYAML(file.Text, from) {
		doc := &Document{File: file, Start: part.start, End: part.end}
		if part.badSeparator {
			doc.Err = &SyntaxError{
				Span:    file.Span(part.start, part.end),
				Message: `invalid YAML document separator: only a comment may follow "---"`,
			}
		} else if err := doc.decode(aliases); err != nil {
			doc.Data, doc.Err = nil, doc.explain(err)
		}
		if doc.Data != nil || doc.Err != nil {
			documents = append(documents, doc)
		}
	}
	return documents
}

// parseJSON returns the leading JSON values and the offset where they end.
func parseJSON(file *File) (documents []*Document, end int, failure *SyntaxError) {
	stream := json.NewDecoder(strings.NewReader(file.Text))
	for {
		var raw json.RawMessage
		if err := stream.Decode(&raw); errors.Is(err, io.EOF) {
			return documents, end, nil
		} else if err != nil {
			return documents, end, jsonError(file, end)
		}
		end = int(stream.InputOffset())
		doc := &Document{File: file, Start: end - len(raw), End: end}
		var repeats []error
		err := checkItems(doc.Text())
		if err == nil {
			repeats, err = kjson.UnmarshalStrict(raw, &doc.Data, kjson.DisallowDuplicateFields)
		}
		if err == nil && isDeeper(doc.Data, limits.Nesting) {
			err = errTooDeep
		}
		if err != nil {
			doc.Data, doc.Err = nil, doc.explain(err)
		}
		doc.mayRepeatKeys = len(repeats) > 0
		documents = append(documents, doc)
	}
}

// Text returns the document as written.
func (d *Document) Text() string { return d.File.Text[d.Start:d.End] }

// Fields returns the data if it is a map, else nil.
func (d *Document) Fields() map[string]any {
	fields, _ := d.Data.(map[string]any)
	return fields
}

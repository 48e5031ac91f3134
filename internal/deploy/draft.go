package deploy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Unknown stands, in a template's output, for what cannot be known offline. It is
// a placeholder that YAML takes for a plain string wherever it stands.
const Unknown = "$UNKNOWN"

// A Draft is the YAML that a tool's template writes, with who wrote each piece of
// it, and with holes where something unknown decides which lines there are.
type Draft struct {
	text   []byte
	pieces []source.Piece
	holes  []hole
	// Open is set once a part of the template has been skipped.
	Open bool
}

// A hole is a line that stands for any number of keys, or of list items.
type hole struct {
	end, indent int
	isItem      bool
}

// Copy adds text that is written out at a place.
func (d *Draft) Copy(text string, at source.Span) {
	d.add(text, source.Piece{From: source.Location{Span: at}, Verbatim: true})
}

// Put adds text that is computed.
func (d *Draft) Put(text string, from source.Origin) { d.add(text, source.Piece{From: from}) }

func (d *Draft) add(text string, piece source.Piece) {
	if piece.Start = len(d.text); text != "" {
		d.text, d.pieces = append(d.text, text...), append(d.pieces, piece)
	}
}

// AtLineStart reports whether the current line is still blank.
func (d *Draft) AtLineStart() bool {
	return len(bytes.TrimSpace(d.text[bytes.LastIndexByte(d.text, '\n')+1:])) == 0
}

// Skip stands in for a condition or loop that cannot be decided. It takes the text
// of each branch, with any word in the place of each action.
func (d *Draft) Skip(from source.Origin, branches ...string) {
	d.Open = true
	current := string(d.text[bytes.LastIndexByte(d.text, '\n')+1:])
	skipped, continues, endsLine := hole{indent: -1}, false, false
	for _, branch := range branches {
		lines := strings.Split(branch, "\n")
		endsLine = endsLine || len(lines) > 1 && strings.TrimSpace(lines[len(lines)-1]) == ""
		if !d.AtLineStart() || len(lines) == 1 {
			continues, lines = continues || strings.TrimSpace(lines[0]) != "", lines[1:]
		} else {
			lines[0] = current + lines[0]
		}
		for _, line := range lines {
			if shape, hasContent := shapeOf(line); hasContent && (skipped.indent < 0 || shape.indent < skipped.indent) {
				skipped = shape
			}
		}
	}
	if continues {
		d.Put(Unknown, from)
	}
	switch indent := strings.Repeat(" ", max(skipped.indent, 0)); {
	case skipped.indent < 0:
		if endsLine {
			d.Put("\n", from)
		}
		return
	case skipped.isItem:
		d.Put("\n"+indent+"- "+Unknown+"\n", from)
	default:
		d.Put(fmt.Sprintf("\n%s%s%d: %s\n", indent, Unknown, len(d.holes), Unknown), from)
	}
	skipped.end = len(d.text)
	d.holes = append(d.holes, skipped)
}

func shapeOf(line string) (shape hole, hasContent bool) {
	content := strings.TrimLeft(line, " \t")
	shape = hole{indent: len(line) - len(content), isItem: strings.HasPrefix(content+" ", "- ")}
	return shape, content != "" && content[0] != '#'
}

// Text returns the output. The lines that may lie below a hole's last key or item
// are blank, as there is no telling whose they are.
func (d *Draft) Text() string {
	text := slices.Clone(d.text)
	for _, hole := range d.holes {
		for line := range bytes.Lines(text[hole.end:]) {
			line = bytes.TrimSuffix(line, []byte("\n"))
			shape, hasContent := shapeOf(string(line))
			if hasContent && (shape.indent < hole.indent || shape.indent == hole.indent && (hole.isItem || !shape.isItem)) {
				break
			}
			copy(line, bytes.Repeat([]byte(" "), len(line)))
		}
	}
	return string(text)
}

// File returns the output as a file whose spans lie in the template, which is at a place.
func (d *Draft) File(at source.Span) *source.File { return source.Compose(d.Text(), at, d.pieces) }

// Settle copies decoded data without the keys that are unknown, and reports
// whether it had any. A list with such a key or item is unknown as a whole, and so
// is a map with no other key.
func Settle(data any, isUnknown func(text string) bool) (settled any, open bool) {
	switch data := data.(type) {
	case string:
		if isUnknown(data) && model.Placeholder(data) == "" {
			return Unknown, false
		}
	case []any:
		items := make([]any, len(data))
		for i, item := range data {
			if items[i], open = Settle(item, isUnknown); open || item == Unknown {
				return Unknown, false
			}
		}
		return items, false
	case map[string]any:
		fields := make(map[string]any, len(data))
		for key, value := range data {
			isOpen := isUnknown(key)
			if !isOpen {
				fields[key], isOpen = Settle(value, isUnknown)
			}
			open = open || isOpen
		}
		if open && len(fields) == 0 {
			return Unknown, false
		}
		return fields, open
	}
	return data, false
}

// AddPartly adds a map of values of which some keys and texts may be unknown.
func (v *Values) AddPartly(values Field, isUnknown func(text string) bool) {
	var open bool
	values.Value, open = Settle(values.Value, isUnknown)
	if v.AddMap(values, false); open {
		v.AddUnknown(values)
	}
}

// AddRendered adds values of which some parts may be unknown. If these keep the
// text from parsing, that is a gap and no fault.
func (v *Values) AddRendered(file *source.File, documents []*source.Document, named Field, isUnknown func(text string) bool) {
	if !isUnknown(file.Text) {
		v.AddFile(file, false)
		return
	}
	for _, document := range documents {
		if document.Fields() == nil {
			v.AddUnknown(named, named.Finding(model.RuleNotChecked, "these values are not checked, because their layout depends on something that is not known offline"))
			return
		}
		v.AddPartly(Field{Value: document.Data, Origin: document}, isUnknown)
	}
}

package source

import (
	"errors"
	"io"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
)

const endMarker = "..."

// Unread returns the first line of any text that kubectl drops without a word:
// what follows "...", or a line that is indented less than the document's first.
// It also returns the line that is to blame, which is that marker or first line.
func (d *Document) Unread() (lost, cause Span) {
	if d.Fields() == nil || !d.mayEndEarly() || d.isReadWhole() {
		return Span{}, Span{}
	}
	margin, ended := -1, false
	for line, last := d.File.LineAt(d.Start), d.File.LineAt(d.End-1); line <= last; line++ {
		text := d.File.Line(line)
		content := strings.TrimLeft(text, " \t")
		switch indent := len(text) - len(content); {
		case content == "" || content[0] == '#':
		case strings.HasPrefix(text, endMarker):
			cause, ended = d.File.LineSpan(line), true
		case margin < 0:
			cause, margin = d.File.LineSpan(line), indent
		case ended || indent < margin:
			return d.File.LineSpan(line), cause
		}
	}
	return Span{}, Span{}
}

// mayEndEarly spares ordinary documents a second parse.
func (d *Document) mayEndEarly() bool {
	for line := range strings.Lines(d.Text()) {
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' {
			return line[0] == ' ' || strings.Contains(d.Text(), "\n"+endMarker)
		}
	}
	return false
}

// isReadWhole asks the parser, as brackets and quotes may ignore indentation.
func (d *Document) isReadWhole() bool {
	var skipped any
	stream := yamlv2.NewDecoder(strings.NewReader(d.Text()))
	return stream.Decode(&skipped) != nil || errors.Is(stream.Decode(&skipped), io.EOF)
}

package lsp

import (
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// An encoding says what a position's character counts.
type encoding string

const (
	utf8Bytes  encoding = "utf-8"
	utf16Units encoding = "utf-16"
	codePoints encoding = "utf-32"
)

// byteOrderMark is not part of a source.File, but counts in a buffer that has one.
const byteOrderMark = "\ufeff"

// chooseEncoding takes the editor's favourite. Every editor must know UTF-16.
func chooseEncoding(offered []encoding) encoding {
	for _, e := range offered {
		if e == utf8Bytes || e == utf16Units || e == codePoints {
			return e
		}
	}
	return utf16Units
}

func (e encoding) width(text string) (units int) {
	switch e {
	case utf8Bytes:
		return len(text)
	case codePoints:
		return utf8.RuneCountInString(text)
	case utf16Units:
	}
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

func (e encoding) rangeOf(span source.Span) textRange {
	at := func(offset int) position {
		line := span.File.LineAt(offset)
		return position{line - 1, e.width(span.File.Text[span.File.LineStart(line):offset])}
	}
	return textRange{at(span.Start), at(span.End)}
}

// offset returns where a position is in a file. One past the end of its line is at that end.
func (e encoding) offset(file *source.File, at position) int {
	start, line := file.LineStart(at.Line+1), file.Line(at.Line+1)
	for i, r := range line {
		if at.Character -= e.width(string(r)); at.Character < 0 {
			return start + i
		}
	}
	return start + len(line)
}

// markWidth is what a document's byte order mark adds to a position.
func (s *server) markWidth(d *document, at position) int {
	if d != nil && at.Line == 0 && strings.HasPrefix(d.text, byteOrderMark) {
		return s.encoding.width(byteOrderMark)
	}
	return 0
}

// cursor returns the empty span at a position in a document.
func (s *server) cursor(d *document, at position) source.Span {
	at.Character -= s.markWidth(d, at)
	file := d.file()
	offset := s.encoding.offset(file, at)
	return file.Span(offset, offset)
}

// locate returns the place in the editor of a span in one of the repository's files.
func (s *server) locate(r *repository, span source.Span) location {
	d, at := s.documentAt(r, span.File.Path), s.encoding.rangeOf(span)
	at.Start.Character += s.markWidth(d, at.Start)
	at.End.Character += s.markWidth(d, at.End)
	return location{s.uriOf(r, span.File.Path), at}
}

func (s *server) uriOf(r *repository, name string) string {
	if d := s.documentAt(r, name); d != nil {
		return d.uri
	}
	return r.uriOf(name)
}

// pathOf returns the path of a URI, if that is a local file's.
func pathOf(uri string) (string, bool) {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Path == "" || parsed.Host != "" && parsed.Host != "localhost" {
		return "", false
	}
	// On Windows, the path is /c:/folder.
	if onDrive := filepath.FromSlash(parsed.Path[1:]); filepath.VolumeName(onDrive) != "" {
		return filepath.Clean(onDrive), true
	}
	return filepath.Clean(filepath.FromSlash(parsed.Path)), true
}

func fileURI(file string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}).String()
}

package source

import "fmt"

// A Span is a range of bytes in a File's Text. The zero Span is nowhere.
type Span struct {
	File       *File
	Start, End int
}

// A Position is 1-based. Column counts code points.
type Position struct{ Line, Column int }

// IsZero reports whether the span is nowhere.
func (s Span) IsZero() bool { return s.File == nil }

// Text returns the text that the span covers.
func (s Span) Text() string { return s.File.Text[s.Start:s.End] }

// From is the position of the span's first character.
func (s Span) From() Position { return s.File.position(s.Start) }

// To is the position just past the span's last character.
func (s Span) To() Position { return s.File.position(s.End) }

// String returns path:line:column.
func (s Span) String() string {
	if s.IsZero() {
		return "-"
	}
	from := s.From()
	return fmt.Sprintf("%s:%d:%d", s.File.Path, from.Line, from.Column)
}

func (f *File) position(offset int) Position {
	line := f.LineAt(offset)
	return Position{Line: line, Column: f.runesBetween(f.LineStart(line), offset) + 1}
}

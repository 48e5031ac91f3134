package source

import (
	"sort"
	"strings"
)

// A Piece is a run of a template's output. It lasts until the next one starts.
type Piece struct {
	// Start is its offset in the output.
	Start int
	// From is the text that it copies, or the action or value that it comes of.
	From Origin
	// Verbatim is set for a copy.
	Verbatim bool
}

// Compose returns a template's output as a File whose spans lie where each piece
// was written. The pieces are in order, and at is the template's own place.
func Compose(text string, at Span, pieces []Piece) *File {
	host := &embedding{at: at, pieces: append([]Piece{{From: Location{Span: at}}}, pieces...)}
	return &File{Path: at.File.Path, Text: text, External: at.File.External, host: func() *embedding { return host }}
}

// Prefix returns the start of a file, whose spans lie where the file's do.
func (f *File) Prefix(end int) *File {
	if f.host == nil {
		return f.Masked(f.Text[:end])
	}
	return &File{Path: f.Path, Text: f.Text[:end], External: f.External, host: f.host}
}

func (e *embedding) throughPieces(inner *File, start, end int) Span {
	indexAt := func(offset int) int {
		return sort.Search(len(e.pieces), func(i int) bool { return e.pieces[i].Start > offset }) - 1
	}
	first, last := indexAt(start), indexAt(max(start, end-1))
	// Quotes around an action add nothing to its value.
	if last == first+2 && e.pieces[first+1].Start == start+1 && e.pieces[last].Start == end-1 && strings.ContainsAny(inner.Text[start:start+1], `"'`) {
		first++
	}
	piece := e.pieces[first]
	from := piece.From.Locate(nil, Value).Span
	if !piece.Verbatim || from.IsZero() {
		return from
	}
	from.Start = min(from.Start+start-piece.Start, from.End)
	if last == first {
		from.End = min(from.Start+end-start, from.End)
	} else {
		from.End = max(from.Start, from.File.LineSpan(from.File.LineAt(from.Start)).End)
	}
	return from
}

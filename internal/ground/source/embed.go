package source

import (
	"strings"
	"sync"
)

// An embedding maps the lines of a string to the file that holds it.
type embedding struct {
	at Span
	// starts holds the host's offset for each line. It is nil when the string
	// is not written out line for line, as with folding or escapes.
	starts []int
	// pieces take the place of starts in a file made by Compose.
	pieces []Piece
}

// Embed returns a string's text as a File whose spans lie in the file that
// holds the string: an inline patch, a values string, a heredoc. at is where
// the string starts. Where its lines cannot be matched, every span is at.
func Embed(text string, at Span) *File {
	file := EmbedAt(text, Location{Span: at})
	file.Path, file.External = at.File.Path, at.File.External
	return file
}

// EmbedAt is Embed for a string that is located only once a span is needed. The
// file has no Path of its own.
func EmbedAt(text string, origin Origin) *File {
	file := NewFile("", []byte(text))
	file.host = sync.OnceValue(func() *embedding {
		at := origin.Locate(nil, Value).Span
		if at.IsZero() {
			return &embedding{}
		}
		// Block scalars and heredocs start on the next line; one-line strings and
		// whole files start on this one.
		first := at.File.LineAt(at.Start)
		if starts := matchLines(file, at.File, first+1); starts != nil {
			return &embedding{at: at, starts: starts}
		}
		return &embedding{at: at, starts: matchLines(file, at.File, first)}
	})
	return file
}

// Masked returns a stand-in for a file, with other text of the same layout.
// Its spans lie in the original.
func (f *File) Masked(text string) *File {
	host := &embedding{at: f.Span(0, 0), starts: f.lines()}
	return &File{Path: f.Path, Text: text, External: f.External, host: func() *embedding { return host }}
}

func matchLines(inner, host *File, first int) []int {
	lines := strings.Split(strings.TrimRight(inner.Text, "\n"), "\n")
	if first+len(lines)-1 > host.LineCount() {
		return nil
	}
	starts := make([]int, len(lines))
	for i, line := range lines {
		column := strings.LastIndex(host.Line(first+i), line)
		if column < 0 && strings.TrimSpace(line) != "" {
			var filled bool
			if column, filled = filledIn(host.Line(first+i), line); !filled {
				return nil
			}
		}
		starts[i] = host.LineStart(first+i) + max(column, 0)
	}
	return starts
}

// filledIn reports whether line can be written with its variables filled in, and
// the column at which it then starts.
func filledIn(written, line string) (column int, filled bool) {
	hostText, text := strings.TrimLeft(written, " \t"), strings.TrimLeft(line, " \t")
	variable := strings.IndexAny(hostText, "${")
	column = len(written) - len(hostText) - (len(line) - len(text))
	return column, variable >= 0 && strings.HasPrefix(text, hostText[:variable])
}

func (e *embedding) translate(inner *File, start, end int) Span {
	if e.pieces != nil {
		return e.throughPieces(inner, start, end)
	}
	if e.starts == nil {
		return e.at
	}
	toHost := func(offset int) int {
		line := min(inner.LineAt(offset), len(e.starts))
		// A line whose variables were filled in may be longer than it is written.
		written, _, _ := strings.Cut(e.at.File.Text[e.starts[line-1]:], "\n")
		return e.starts[line-1] + min(offset-inner.LineStart(line), len(inner.Line(line)), len(written))
	}
	return e.at.File.Span(toHost(start), toHost(end))
}

// trust is the best that a location in this file can be trusted.
func (f *File) trust() Trust {
	if f.host != nil && f.host().pieces != nil {
		return Derived
	}
	if f.host != nil && f.host().starts == nil {
		return Enclosing
	}
	return Exact
}

// Package source reads YAML and JSON as kubectl does, and maps a field of the
// decoded data back to the text that a person wrote.
package source

import (
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A File is the text of one input. It is safe for concurrent use.
type File struct {
	// Path is relative to the repository root, with forward slashes.
	Path string
	// Text is UTF-8 with LF line ends and no byte order mark, however the file
	// was saved. Lines and columns are the same as in the saved file.
	Text string
	// External marks text that the user cannot edit, such as a fetched chart.
	// A finding that lands there is dropped.
	External bool

	host func() *embedding // set when the text is a string inside another file

	indexLines sync.Once
	lineStarts []int

	indexRunes sync.Once
	runeCounts []int // the code points before each multiple of runeStride

	overrun atomic.Bool
	derived sync.Map // for PerFile
}

// PerFile returns a function that computes something once for each file, and
// keeps it no longer than the file.
func PerFile[T any](compute func(*File) T) func(*File) T {
	key := new(byte)
	return func(f *File) T {
		get, known := f.derived.Load(key)
		if !known {
			get, _ = f.derived.LoadOrStore(key, sync.OnceValue(func() T { return compute(f) }))
		}
		return get.(func() T)()
	}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// NewFile decodes saved bytes the way kubectl does.
func NewFile(path string, saved []byte) *File {
	// The decoder substitutes U+FFFD for bad input, so it cannot fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), saved)
	file := &File{Path: path, Text: string(text)}
	if strings.Contains(file.Text, "\r") {
		file.Text = lineEnds.Replace(file.Text)
	}
	return file
}

// LineCount counts the lines, an empty one after the final newline included.
func (f *File) LineCount() int { return len(f.lines()) }

// LineAt returns the 1-based line that holds a byte offset.
func (f *File) LineAt(offset int) int { return sort.SearchInts(f.lines(), offset+1) }

// LineStart returns the offset of a 1-based line, clamped to the file.
func (f *File) LineStart(line int) int {
	starts := f.lines()
	return starts[min(max(line, 1), len(starts))-1]
}

// Line returns the text of a 1-based line without its newline.
func (f *File) Line(line int) string {
	if line = max(line, 1); line < f.LineCount() {
		return f.Text[f.LineStart(line) : f.LineStart(line+1)-1]
	}
	return f.Text[f.LineStart(line):]
}

// LineSpan covers a 1-based line without the white space around it.
func (f *File) LineSpan(line int) Span {
	text := strings.TrimRight(f.Line(line), " \t")
	end := f.LineStart(line) + len(text)
	return f.Span(end-len(strings.TrimLeft(text, " \t")), end)
}

// Span covers the bytes from start to end, clamped to the file. For a file
// made by Embed, the span is in the file that holds the string.
func (f *File) Span(start, end int) Span {
	if start < 0 || end < start || end > len(f.Text) {
		f.overrun.Store(true)
	}
	start = min(max(start, 0), len(f.Text))
	end = min(max(end, start), len(f.Text))
	if f.host != nil {
		return f.host().translate(f, start, end)
	}
	return Span{File: f, Start: start, End: end}
}

// Overrun reports whether Span has had to clamp. That is a fault in its caller,
// which should fail a test but not a user's run.
func (f *File) Overrun() bool { return f.overrun.Load() }

func (f *File) lines() []int {
	f.indexLines.Do(func() {
		f.lineStarts = append(make([]int, 0, strings.Count(f.Text, "\n")+1), 0)
		// A File that is made by hand may keep the line ends that it was saved with.
		for i := range len(f.Text) {
			if c := f.Text[i]; c == '\n' || c == '\r' && !strings.HasPrefix(f.Text[i+1:], "\n") {
				f.lineStarts = append(f.lineStarts, i+1)
			}
		}
	})
	return f.lineStarts
}

package templates

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Frame is the text that one run of a template wrote, and who wrote each part
// of it. It is safe for concurrent use.
//
// Indenting or trimming an include moves its text but changes only the white
// space. So places are counted in marks, the bytes that are not white space.
type Frame struct {
	text   string
	pieces []piece

	flatten  sync.Once
	marks    string
	index    markIndex
	segments []Segment
}

// A piece is what one site wrote. A block leaves an empty one where it starts.
type piece struct {
	start, end    int
	site          *Site
	action, guard *Action
}

func (p piece) prints() bool { return p.action != nil && !p.site.isBlock() }

// A Segment is a run of the output with one writer, however deep in includes.
type Segment struct {
	Site *Site
	// Action is nil for literal text.
	Action *Action
	// Guard is the block or call that led to the site, or nil.
	Guard *Action
	// Inline is the action that put the text into its line of YAML: the outermost
	// include of a single scalar, or else Action.
	Inline *Action
	// Printed is all that the site wrote, and Text the marks of it that were asked for.
	Printed, Text string

	// from and to are marks of the frame; skipped counts the site's marks before from.
	from, to, skipped int
	// given is the text in a string given to tpl that the segment came from, if
	// any, and givenShift turns skipped into marks of that text.
	given      *Site
	givenShift int
}

// IsBlock reports whether the segment is the start of an if, with or range.
func (s Segment) IsBlock() bool { return s.Site.isBlock() }

// Span returns the action, or the literal text, that wrote the segment.
func (s Segment) Span() source.Span {
	span := s.Site.Span
	if s.Action != nil || s.Text == "" {
		return span
	}
	text := span.Text()
	return span.File.Span(span.Start+offsetOfMark(text, s.skipped), span.Start+offsetOfMark(text, s.skipped+len(s.Text)-1)+1)
}

// Given returns the string given to tpl that a segment came from, and its offset
// there. The string is "" if there is none.
func (s Segment) Given() (text string, offset int) {
	if s.given != nil {
		return s.given.Span.File.Text, s.given.Span.Start + offsetOfMark(s.given.Span.Text(), s.skipped+s.givenShift)
	} else if !s.Site.InFile() {
		return s.Site.Span.File.Text, s.Site.Span.Start
	}
	return "", 0
}

// Offset returns where the segment starts in Printed.
func (s Segment) Offset() int { return offsetOfMark(s.Printed, s.skipped) }

// Writers returns who wrote the text between two offsets, in order. The actions
// that wrote nothing there, or at either end, are among them.
func (f *Frame) Writers(start, end int) []Segment {
	segments := f.flat()
	from, to := f.index.before(start), f.index.before(end)
	var writers []Segment
	for _, s := range segments[sort.Search(len(segments), func(i int) bool { return segments[i].to >= from }):] {
		if s.from > to {
			break
		}
		first, last := max(s.from, from), min(s.to, to)
		if first < last || s.from == s.to && s.Action != nil {
			s.Text, s.skipped = f.marks[first:last], s.skipped+first-s.from
			writers = append(writers, s)
		}
	}
	if len(writers) == 1 && writers[0].Action != nil && strings.Contains(writers[0].Printed, "\n") {
		if inner := f.sameLineIn(writers[0].Action, start, end); inner != nil {
			return inner
		}
	}
	return writers
}

// sameLineIn follows a line into a template whose output was rearranged, as by
// fromYaml and merge.
func (f *Frame) sameLineIn(action *Action, start, end int) []Segment {
	for i := len(action.frames) - 1; i >= 0; i-- {
		inner := action.frames[i]
		if at, found := SameLine(f.text, start, inner.text); found && !strings.Contains(f.text[start:end], "\n") {
			writers := inner.Writers(at, min(at+end-start, len(inner.text)))
			// The text of a string given to tpl is in no template, but in what the call read.
			if !slices.ContainsFunc(writers, func(s Segment) bool { return s.Action == nil && !s.Site.InFile() }) {
				return writers
			}
		}
	}
	return nil
}

// flat lists the segments, with includes replaced by what is in them.
func (f *Frame) flat() []Segment {
	f.flatten.Do(func() {
		f.marks, f.index = marksOf(f.text), indexMarks(f.text)
		at := 0
		for _, p := range f.pieces {
			printed := f.text[p.start:p.end]
			whole := Segment{Site: p.site, Action: p.action, Guard: p.guard, Inline: p.action, Printed: printed}
			whole.from, whole.to = at, at+countMarks(printed)
			f.segments = append(f.segments, whole.split(f.marks[whole.from:whole.to])...)
			at = whole.to
		}
	})
	return f.segments
}

// maxSegments bounds what one include is split into. Templates that each print
// the one below twice would otherwise double it at every level.
const maxSegments = 50_000

// split replaces the part of an action's text that a called template wrote.
// Text that was hashed, cut or encoded on the way stays the action's.
func (s Segment) split(marks string) []Segment {
	if s.Action == nil || s.IsBlock() {
		return []Segment{s}
	}
	for i := len(s.Action.frames) - 1; i >= 0; i-- {
		inner := s.Action.frames[i]
		segments := inner.flat()
		at := strings.Index(marks, inner.marks)
		if at < 0 || inner.marks == "" && marks != "" || len(segments) == 0 || len(segments) > maxSegments {
			continue
		}
		return s.around(segments, s.from+at, s.from+at+len(inner.marks))
	}
	return []Segment{s}
}

// around puts a called template's segments between two marks of this one.
func (s Segment) around(inner []Segment, from, to int) []Segment {
	before, after := s, s
	before.to, after.from, after.skipped = from, to, to-s.from
	var segments []Segment
	if before.from < before.to {
		segments = append(segments, before)
	}
	scalar := strings.TrimSpace(s.Printed)
	isScalar := !strings.Contains(scalar, "\n") && !strings.Contains(scalar, ": ")
	for _, segment := range inner {
		if segment.Action == nil && !segment.Site.InFile() {
			// The text of a string given to tpl is in no template, but in what the call read.
			segment.given, segment.givenShift = segment.Site, segment.skipped-(from-s.from+segment.from)
			segment.Site, segment.Action, segment.Inline, segment.Guard = s.Site, s.Action, s.Action, s.Guard
			segment.Printed, segment.skipped = s.Printed, from-s.from+segment.from
		} else if isScalar {
			segment.Inline = s.Action
		}
		segment.from, segment.to = from+segment.from, from+segment.to
		segments = append(segments, segment)
	}
	if after.from < after.to {
		segments = append(segments, after)
	}
	return segments
}

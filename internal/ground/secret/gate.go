package secret

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Known is what a builder knows to be secret, and neither a file's text nor the
// built objects would show: a generator's env file, or a value that is meant for a
// Secret that did not render.
type Known struct {
	Values []Value
	// Spans are text that holds secrets. What follows the key on each line is one.
	Spans []source.Span
}

// An Object is built data, and who wrote it.
type Object struct {
	Data   any
	Origin source.Origin
}

// A Gate keeps the secrets of one unit out of what is said about it. Its answers
// depend on nothing but that unit. It serves one goroutine.
type Gate struct {
	values index
	spans  map[*source.File][]extent
	open   func() map[string][]source.Origin
	files  map[*source.File]*index
	hidden map[*source.File][]source.Span
}

// NewGate reads a unit's objects. Nothing is located until some text spells a secret.
func NewGate(objects []Object, known Known) *Gate {
	g := &Gate{
		spans: map[*source.File][]extent{}, open: sync.OnceValue(func() map[string][]source.Origin { return openText(objects) }),
		files: map[*source.File]*index{}, hidden: map[*source.File][]source.Span{},
	}
	for _, value := range known.Values {
		g.values.add(value)
	}
	for _, span := range known.Spans {
		if !span.IsZero() {
			g.spans[span.File] = append(g.spans[span.File], extent{span.Start, span.End})
		}
	}
	for _, object := range objects {
		source.Walk(object.Data, nil, func(path source.Path, value any) {
			for _, inner := range inKey(object.Data, path) {
				g.values.add(Value{Text: inner.of(path.Key())})
			}
			if source.IsCollection(value) || source.IsEmpty(value) {
				return
			}
			if IsField(object.Data, path) {
				g.values.add(ValueOf(value, source.Below(object.Origin, path...)))
			} else if text, isText := value.(string); isText {
				for _, inner := range inString(text) {
					g.values.add(Value{inner.of(text), source.Below(object.Origin, path...)})
				}
			}
		})
	}
	return g
}

// openText lists who wrote each string that is not secret. Keys and names have a
// nil origin, as a cluster shows them to anyone.
func openText(objects []Object) map[string][]source.Origin {
	open := map[string][]source.Origin{}
	for _, object := range objects {
		source.Walk(object.Data, nil, func(path source.Path, value any) {
			if isWord(strings.ToLower(path.Key())) && value != nil {
				open[path.Key()] = []source.Origin{nil}
			}
			switch text, _ := value.(string); {
			case text == "" || IsField(object.Data, path):
			case len(path) == 1 || len(path) == 2 && path[0] == "metadata":
				open[text] = []source.Origin{nil}
			case len(open[text]) < mostAlike:
				open[text] = append(open[text], source.Below(object.Origin, path...))
			}
		})
	}
	return open
}

// isOpen reports whether a secret is spelt like something that the unit writes in
// the open, as when a database's password is also its name.
func (g *Gate) isOpen(text string) bool {
	return slices.ContainsFunc(g.open()[text], func(origin source.Origin) bool {
		if origin == nil {
			return true
		}
		// A copy of the secret is traced to the secret's own line.
		at := origin.Locate(nil, source.Value)
		return at.Trust == source.Exact && !at.Span.IsZero() && !g.isMarked(at.Span) && !g.isWrittenAt(text, at.Span)
	})
}

func (g *Gate) isWrittenAt(text string, span source.Span) bool {
	return slices.ContainsFunc(g.values.byStart[text[:min(len(text), enough)]], func(known spelling) bool { return known.isAt(span) })
}

// isAt reports whether the value was written on a span's line, or passed through it.
func (s spelling) isAt(span source.Span) bool {
	if s.value.Origin == nil || span.IsZero() {
		return false
	}
	location := s.value.Origin.Locate(nil, source.Value)
	return slices.ContainsFunc(append([]source.Related{{Span: location.Span}}, location.Via...), func(place source.Related) bool {
		if place.Span.File != span.File {
			return false
		}
		below := span.File.LineAt(span.Start) - span.File.LineAt(place.Span.Start)
		return below >= 0 && below <= strings.Count(s.value.Text, "\n")
	})
}

// isMarked reports whether the file's text or the builder says that a span's first line is secret.
func (g *Gate) isMarked(span source.Span) bool {
	line := span.File.LineAt(span.Start)
	return InLine(span.File, line) || g.isKnown(span.File, line)
}

func (g *Gate) isKnown(file *source.File, line int) bool {
	start := file.LineStart(line)
	return slices.ContainsFunc(g.spans[file], func(e extent) bool { return e.start <= start+len(file.Line(line)) && e.end >= start })
}

// reach is how far from a span, on a minified line, text still counts as near it.
const reach = 1000

// around returns the part of a span's first line that is near it.
func around(span source.Span) extent {
	line := span.File.LineAt(span.Start)
	start := span.File.LineStart(line)
	return extent{max(start, span.Start-reach), min(start+len(span.File.Line(line)), span.Start+reach)}
}

// Hides reports whether a span's first line must not be shown.
func (g *Gate) Hides(span source.Span) bool {
	return !span.IsZero() && (g.isMarked(span) || len(g.spelt(&g.values, around(span).of(span.File.Text), span)) > 0)
}

// Hidden returns the lines of a file that must not be shown, beyond those of InLine.
func (g *Gate) Hidden(file *source.File) []source.Span {
	lines, known := g.hidden[file]
	if known {
		return lines
	}
	for line := 1; line <= file.LineCount(); line++ {
		span := file.LineSpan(line)
		if !InLine(file, line) && (g.isKnown(file, line) || len(g.spelt(&g.values, file.Line(line), span)) > 0) {
			lines = append(lines, span)
		}
	}
	g.hidden[file] = lines
	return lines
}

// spelt finds the secrets in text about a place. One that is common or open counts
// only where it was written.
func (g *Gate) spelt(values *index, text string, about source.Span) (found []extent) {
	values.find(text, func(e extent, known spelling) {
		if !isCommon(known.text) && !g.isOpen(known.text) || !isKey(text, e, about) && known.isAt(about) {
			found = append(found, e)
		}
	})
	return found
}

// isKey reports whether a word is the key of the line that text is about, or too
// short to be told from the text's own words.
func isKey(text string, e extent, about source.Span) bool {
	word := e.of(text)
	if len(word) < len("pwd") && isWord(word) && !strings.HasSuffix(text[:e.start], `"`) {
		return true
	}
	return !about.IsZero() && readLine(around(about).of(about.File.Text), 0).key == word
}

// valuesIn indexes the values that a file's text and the builder mark in it.
func (g *Gate) valuesIn(file *source.File) *index {
	if g.files[file] == nil {
		g.files[file] = &index{}
		for _, value := range secretsOf(file).values {
			g.files[file].add(Value{value.of(file.Text), source.Location{Span: source.Span{File: file, Start: value.start, End: value.end}}})
		}
	}
	return g.files[file]
}

// writtenAt returns the secret values on a span's line.
func (g *Gate) writtenAt(span source.Span) (values []string) {
	near, all := around(span), secretsOf(span.File).values
	for i := sort.Search(len(all), func(i int) bool { return all[i].start >= near.start }); i < len(all) && all[i].start < near.end; i++ {
		values = append(values, all[i].of(span.File.Text))
	}
	if g.isKnown(span.File, span.File.LineAt(span.Start)) {
		s := scanner{scanned: scanned{lines: map[int]bool{}}, all: []line{readLine(near.of(span.File.Text), near.start)}, taken: []bool{false}}
		s.take(0, true)
		for _, value := range s.values {
			values = append(values, value.of(span.File.Text))
		}
	}
	return values
}

// piece matches what a message quotes, and its other words.
var piece = regexp.MustCompile(`"((?:[^"\\]|\\.)+)"|\B'([^']+)'\B|([^\s"',;:()]+)`)

// Scrub masks the secrets in text about a place, such as a finding's message.
func (g *Gate) Scrub(text string, about source.Span) string {
	found := slices.Concat(credentials(text), g.spelt(&g.values, text, about))
	if about.IsZero() {
		return masked(text, found)
	}
	found = append(found, g.spelt(g.valuesIn(about.File), text, about)...)
	// A parser quotes the part of a value that it stumbles on.
	if written := g.writtenAt(about); len(written) > 0 {
		own := &index{}
		for _, value := range written {
			own.add(Value{value, source.Location{Span: about}})
		}
		found = append(found, g.spelt(own, text, about)...)
		for _, at := range piece.FindAllStringSubmatchIndex(text, -1) {
			e, isQuoted := extent{max(at[2], at[4], at[6]), max(at[3], at[5], at[7])}, at[6] < 0
			part := e.of(text)
			if (isQuoted || !isCommon(part) && !isWord(part)) && strings.ContainsFunc(part, isAlphanumeric) && !isKey(text, e, about) &&
				slices.ContainsFunc(written, func(value string) bool { return strings.Contains(value, part) }) {
				found = append(found, e)
			}
		}
	}
	return masked(text, found)
}

package secret

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// An Object is built data, and who wrote it.
type Object struct {
	Data   any
	Origin source.Origin
}

// A Gate keeps the secrets of one unit out of what is said about it. Its answers
// depend on nothing but that unit. It serves one goroutine.
type Gate struct {
	referred func() map[string]bool
	values   index
	// hasBuilderValues is set if there are secrets that a template may have reshaped.
	hasBuilderValues bool
	spans            map[*source.File][]extent
	// whole are the files of Known.
	whole  map[*source.File]bool
	tests  []func(source.Span) bool
	open   func() map[string][]source.Origin
	files  map[*source.File]*index
	hidden map[*source.File][]source.Span
}

// NewGate reads a unit's objects. Nothing is located until some text spells a secret.
func NewGate(objects []Object, builders ...Known) *Gate {
	g := &Gate{
		spans: map[*source.File][]extent{}, open: sync.OnceValue(func() map[string][]source.Origin { return openText(objects) }),
		referred: sync.OnceValue(func() map[string]bool { return referredSecrets(objects) }),
		files:    map[*source.File]*index{}, hidden: map[*source.File][]source.Span{}, whole: map[*source.File]bool{},
	}
	read := slices.Clip(objects)
	for _, known := range builders {
		read = append(read, known.Objects...)
		for _, value := range known.Values {
			g.values.add(value)
			g.hasBuilderValues = true
		}
		for _, span := range known.Spans {
			if !span.IsZero() {
				g.spans[span.File] = append(g.spans[span.File], extent{span.Start, span.End})
			}
		}
		for _, file := range known.Files {
			if !g.whole[file] {
				g.whole[file] = true
				g.values.addWritten(file, valuesOfLines(file))
			}
		}
		if known.MayHold != nil {
			g.tests = append(g.tests, known.MayHold)
		}
	}
	for _, object := range read {
		source.Walk(object.Data, nil, func(path source.Path, value any) {
			for _, inner := range inKey(object.Data, path) {
				g.values.add(Value{Data: inner.of(path.Key())})
			}
			if source.IsCollection(value) || source.IsEmpty(value) {
				return
			}
			if IsField(object.Data, path) {
				g.values.add(Value{Data: value, Origin: source.Below(object.Origin, path...)})
			} else if text, isText := value.(string); isText {
				for _, inner := range inString(text) {
					g.values.add(Value{Data: inner.of(text), Origin: source.Below(object.Origin, path...)})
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
			case isIdentity(path):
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
		if at.Secret || at.Span.IsZero() {
			return false
		}
		// Ordinary words, such as override_me, may also have come through a template.
		isWords := strings.Trim(text, "abcdefghijklmnopqrstuvwxyz_-") == "" && strings.Trim(at.Span.Text(), `"'`) == text
		return (at.Trust == source.Exact || isWords) && !g.isMarked(at.Span) && !g.isWrittenAt(text, at.Span)
	})
}

func (g *Gate) isWrittenAt(text string, span source.Span) bool {
	return slices.ContainsFunc(g.values.byStart[text[:min(len(text), enough)]], func(known spelling) bool { return known.isAt(span) })
}

// isAt reports whether the value was written on a span's line, or passed through it.
func (s spelling) isAt(span source.Span) bool {
	if s.origin == nil || span.IsZero() {
		return false
	}
	location := s.origin.Locate(nil, source.Value)
	return slices.ContainsFunc(append([]source.Related{{Span: location.Span}}, location.Via...), func(place source.Related) bool {
		if place.Span.File != span.File {
			return false
		}
		below := span.File.LineAt(span.Start) - span.File.LineAt(place.Span.Start)
		return below >= 0 && below <= s.lines
	})
}

// isMarked reports whether the file's text or the builder says that a span's first line is secret.
func (g *Gate) isMarked(span source.Span) bool {
	line := span.File.LineAt(span.Start)
	return InLine(span.File, line) || g.isKnown(span.File, line)
}

func (g *Gate) isKnown(file *source.File, line int) bool {
	start := file.LineStart(line)
	return g.whole[file] || slices.ContainsFunc(g.spans[file], func(e extent) bool { return e.start <= start+len(file.Line(line)) && e.end >= start }) ||
		slices.ContainsFunc(g.tests, func(mayHold func(source.Span) bool) bool { return mayHold(file.LineSpan(line)) })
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
	// What is indented below a hidden value carries it on.
	const none = math.MaxInt
	depth := none
	for line := 1; line <= file.LineCount(); line++ {
		span, l := file.LineSpan(line), readLine(file.Line(line), 0)
		switch {
		case span.Start == span.End:
		case l.column > depth:
			lines = append(lines, span)
		case !InLine(file, line) && (g.isKnown(file, line) || len(g.spelt(&g.values, l.text, span)) > 0):
			if lines, depth = append(lines, span), none; l.written() != "" {
				depth = l.column
			}
		default:
			depth = none
		}
	}
	g.hidden[file] = lines
	return lines
}

// spelt finds the secrets in text about a place. One that is common or open counts
// only where it was written.
func (g *Gate) spelt(values *index, text string, about source.Span) (found []extent) {
	values.find(text, func(e extent, known spelling) {
		if g.namesASecret(known.text, about) {
			return
		}
		if !known.isLocal && !g.isOpen(known.text) || !isKey(text, e, about) && known.isAt(about) {
			found = append(found, e)
		}
	})
	return found
}

// namesASecret reports whether a line such as "tokenSecret: carrier-login" only names
// a Secret. A token that was pasted there by mistake is not made of plain words.
func (g *Gate) namesASecret(text string, about source.Span) bool {
	if about.IsZero() || strings.Trim(text, "abcdefghijklmnopqrstuvwxyz-") != "" {
		return false
	}
	key := readLine(around(about).of(about.File.Text), 0).key
	return strings.HasSuffix(spacedWords(key), " secret") && g.referred()[text]
}

// referredSecrets returns the names of the Secrets that some objects refer to.
func referredSecrets(objects []Object) map[string]bool {
	names := map[string]bool{}
	for _, object := range objects {
		source.Walk(object.Data, nil, func(path source.Path, value any) {
			name, isText := value.(string)
			if isText && (path.Key() == "secretName" || path.Key() == "name" && slices.Contains([]string{"secretRef", "secretKeyRef"}, path.Parent().Key())) {
				names[name] = true
			}
		})
	}
	return names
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

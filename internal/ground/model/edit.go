package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// An Edit replaces a span's text.
type Edit struct {
	Span source.Span
	Text string
	// Intent is the same for all the edits of a finding.
	Intent Intent
}

// An Intent says how a repair means to change the objects that are built. A repair
// that changes them in any other way is withheld.
type Intent struct {
	Effect Effect
	// From and To are the key or scalar as it is written before and after, without quotes.
	From, To string
	// Fields are the objects' fields that are at fault. There are none if the fault
	// is not that of a field, as when a chart's schema refuses a value.
	Fields []source.Path
}

// An Effect is a kind of change to objects.
type Effect int

// The effects.
const (
	// Rewrites changes the fields that the edited text spells out, in any way.
	Rewrites Effect = iota
	// Renames turns one key or string into another.
	Renames
	// Retypes changes a scalar's type, and not its text.
	Retypes
	// Revives renames a setting that nothing reads, which then takes effect.
	Revives
)

// Respell is Rename for a guess at what was meant. It returns none unless old is
// a mere slip for replacement.
func Respell(location source.Location, old, replacement string) []Edit {
	if !suggest.IsSlip(old, replacement) {
		return nil
	}
	return Rename(location, old, replacement)
}

// Rename returns the edit that turns a key or string from old into
// replacement, keeping its quotes. It returns none unless the location is
// exact and really spells old.
func Rename(location source.Location, old, replacement string) []Edit {
	span, _ := unquoted(location)
	if span.IsZero() || span.Text() != old {
		return nil
	}
	return []Edit{{Span: span, Text: replacement, Intent: Intent{Effect: Renames, From: old, To: replacement}}}
}

// OfSetting marks the renaming of a key as that of a setting which nothing reads,
// such as a chart's value. It returns the edits.
func OfSetting(edits []Edit) []Edit {
	for i := range edits {
		edits[i].Intent.Effect = Revives
	}
	return edits
}

// OfField marks edits as meant for one field of an object, and returns them.
func OfField(path source.Path, edits []Edit) []Edit {
	for i := range edits {
		edits[i].Intent.Fields = []source.Path{path}
	}
	return edits
}

// MergeEdits returns the edits of one fault that was found twice. There are none
// unless both findings have them, and they are for the fields of both.
func MergeEdits(a, b []Edit) []Edit {
	if len(a) == 0 || len(b) == 0 {
		return nil
	}
	fields := slices.Concat(a[0].Intent.Fields, b[0].Intent.Fields)
	slices.SortFunc(fields, source.Path.Compare)
	fields = slices.CompactFunc(fields, slices.Equal)
	merged := slices.Clone(a)
	for i := range merged {
		merged[i].Intent.Fields = fields
	}
	return merged
}

// Quote returns the edits that make an unquoted number or boolean a string.
// They are insertions, so that a report of them repeats no secret.
func Quote(location source.Location) []Edit {
	span, quoted := unquoted(location)
	if span.IsZero() || quoted || strings.ContainsAny(span.Text(), "\"\\ *&|>") {
		return nil
	}
	intent := Intent{Effect: Retypes, From: span.Text(), To: span.Text()}
	return []Edit{
		{Span: span.File.Span(span.Start, span.Start), Text: `"`, Intent: intent},
		{Span: span.File.Span(span.End, span.End), Text: `"`, Intent: intent},
	}
}

// Unquote returns the edits that drop the quotes around text.
func Unquote(location source.Location, text string) []Edit {
	span, quoted := unquoted(location)
	if !quoted || span.Text() != text {
		return nil
	}
	intent := Intent{Effect: Retypes, From: text, To: text}
	return []Edit{
		{Span: span.File.Span(span.Start-1, span.Start), Intent: intent},
		{Span: span.File.Span(span.End, span.End+1), Intent: intent},
	}
}

var anchor = regexp.MustCompile(`&[^\s,]+[ \t]+$`)

// isAnchored reports whether aliases may share a scalar, and need it as it is.
func isAnchored(span source.Span) bool {
	const longestAnchor = 100
	return anchor.MatchString(span.File.Text[max(span.Start-longestAnchor, 0):span.Start])
}

// unquoted returns an exact location's span without its quotes.
func unquoted(location source.Location) (inner source.Span, quoted bool) {
	span := location.Span
	if location.Trust != source.Exact || span.IsZero() || isAnchored(span) {
		return source.Span{}, false
	}
	if text := span.Text(); len(text) >= 2 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `"'`) {
		return span.File.Span(span.Start+1, span.End-1), true
	}
	return span, false
}

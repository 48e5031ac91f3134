package model

import (
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Respell returns the edit that turns a key or string from old into
// replacement, keeping its quotes. It returns none unless the location is
// exact and really spells old.
func Respell(location source.Location, old, replacement string) []Edit {
	span, _ := unquoted(location)
	if span.IsZero() || span.Text() != old {
		return nil
	}
	return []Edit{{Span: span, Text: replacement}}
}

// Quote returns the edits that make an unquoted number or boolean a string.
// They are insertions, so that a report of them repeats no secret.
func Quote(location source.Location) []Edit {
	span, quoted := unquoted(location)
	if span.IsZero() || quoted || strings.ContainsAny(span.Text(), "\"\\ *&|>") {
		return nil
	}
	return []Edit{
		{Span: span.File.Span(span.Start, span.Start), Text: `"`},
		{Span: span.File.Span(span.End, span.End), Text: `"`},
	}
}

// Unquote returns the edits that drop the quotes around text.
func Unquote(location source.Location, text string) []Edit {
	span, quoted := unquoted(location)
	if !quoted || span.Text() != text {
		return nil
	}
	return []Edit{
		{Span: span.File.Span(span.Start-1, span.Start)},
		{Span: span.File.Span(span.End, span.End+1)},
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

// Package safetext keeps text from users' files from acting on whatever shows
// it: a terminal, a CI runner that reads commands from logs, or a Markdown page.
package safetext

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isActive reports whether a character can move the cursor, end a line or
// reorder the text around it.
func isActive(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Line returns text as one inert line. Active characters other than tabs, and
// bytes that are not UTF-8, are spelt as Go would spell them.
func Line(text string) string {
	var line strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r != '\t' && isActive(r) || r == utf8.RuneError && size == 1 {
			line.WriteString(strings.Trim(fmt.Sprintf("%+q", text[:size]), `"`))
		} else {
			line.WriteString(text[:size])
		}
		text = text[size:]
	}
	return NoCommands(line.String())
}

var (
	breakMarkers     = strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`)
	breakJSONMarkers = strings.NewReplacer("##[", `##\u005b`, "##vso[", `##vso\u005b`)
)

// NoCommands breaks up the markers that GitHub's and Azure's runners obey: "::"
// at the start of a log line, and "##[" anywhere in it.
func NoCommands(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, "::", `:\:`, 1)
	}
	if !strings.Contains(line, "##") {
		return line
	}
	return breakMarkers.Replace(line)
}

// JSON encodes a value as indented JSON that is inert as text, yet decodes to
// the same value.
func JSON(value any) ([]byte, error) {
	var encoded, inert strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	inert.Grow(encoded.Len())
	for _, r := range encoded.String() {
		if r != '\n' && isActive(r) {
			fmt.Fprintf(&inert, `\u%04x`, r)
		} else {
			inert.WriteRune(r)
		}
	}
	return []byte(breakJSONMarkers.Replace(inert.String())), nil
}

// Markdown returns text as a code span that is safe in a table cell. Escapes
// alone would not do: GitHub links URLs, mentions and issue numbers after it has
// resolved them.
func Markdown(text string) string {
	text = Line(text)
	longest := 0
	for _, run := range strings.FieldsFunc(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	if longest > 0 {
		text = " " + text + " "
	}
	fence := strings.Repeat("`", longest+1)
	// Parsers disagree on whether the pipe in `\\|` ends a cell, so none gets one.
	return fence + strings.NewReplacer(`\|`, `\ \|`, "|", `\|`).Replace(text) + fence
}

// Truncate cuts text to at most limit characters, and marks the cut.
func Truncate(text string, limit int) string {
	if len(text) <= limit || utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

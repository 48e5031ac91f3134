package source

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"sort"
	"strings"

	goccy "github.com/goccy/go-yaml"
)

// A SyntaxError says why a document could not be decoded. Its message quotes
// no text but an alias.
type SyntaxError struct {
	Span    Span
	Message string
	// OverLimit is set when the text may be valid but is past a size limit.
	OverLimit bool
}

func (e *SyntaxError) Error() string { return e.Span.String() + ": " + e.Message }

// plainWords rewords the parser's complaints. The first match wins.
var plainWords = []struct{ parser, plain string }{
	{"did not find expected key", "this line does not fit the map above it; check its indentation and quotes"},
	{"did not find expected '-' indicator", "this line does not fit the list above it; check its indentation"},
	{"mapping values are not allowed", `unexpected ":"; check the indentation, or quote the value`},
	{"block sequence entries are not allowed", "a list cannot start here; put the dash on a line of its own, or quote the value"},
	{"could not find expected ':'", `a key needs ":" and a space after it`},
	{"found a tab character", "tabs cannot indent; use spaces"},
	{"found character that cannot start any token", "a value cannot start with this character; quote it, and indent with spaces only"},
	{"found unexpected end of stream", "a quote is never closed"},
	{"did not find expected ',' or ']'", `a list in [ ] needs "," or "]" here; quote items that hold ? : or #`},
	{"did not find expected ',' or '}'", `a map in { } needs "," or "}" here; quote values that hold ? : or #`},
	{"did not find expected node content", "a value is missing here, or a bracket is never closed"},
	{"did not find expected alphabetic or numeric character", `a value that starts with "*" or "&" must be quoted`},
	{"found unknown escape character", "unknown escape in double quotes; double the backslash, or use single quotes"},
	{"control characters are not allowed", "control characters are not allowed; save the file as UTF-8"},
	{"invalid map key", "a map or list cannot be a key; quote a value that starts with {{"},
	{"unsupported map key", "a key cannot be empty or null"},
	{"unknown anchor", "the alias names no anchor in this document; quote a value that starts with *"},
	{"contains itself", "an anchor holds an alias of itself"},
	{"unsupported value", "infinity and NaN cannot be sent as JSON; quote the value"},
	{"cannot decode", "the value does not fit its tag"},
	{"cannot unmarshal number", "a number is too large"},
}

var (
	parserPrefix  = regexp.MustCompile(`^yaml: (line \d+: )?`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

func (d *Document) explain(err error) *SyntaxError {
	switch {
	case strings.Contains(err.Error(), "exceeded max depth"):
		err = errTooDeep
	case strings.Contains(err.Error(), "excessive aliasing"):
		err = errMostlyAliases
	}
	if _, isLimit := errors.AsType[limitError](err); isLimit {
		return &SyntaxError{Span: d.File.LineSpan(d.File.LineAt(d.Start)), Message: err.Error(), OverLimit: true}
	}

	span := d.placeError(err)
	message := parserPrefix.ReplaceAllString(err.Error(), "")
	anchor := unknownAnchor.FindStringSubmatch(message)
	for _, words := range plainWords {
		if strings.Contains(message, words.parser) {
			message = words.plain
			break
		}
	}
	if why := d.invisibleCause(err, span); why != "" {
		message = why
	} else if earlier, why := d.earlierCause(err, span); why != "" {
		span, message = earlier, why
	}
	if anchor != nil && d.File.host == nil {
		message = fmt.Sprintf("alias %q names no anchor in this document", "*"+anchor[1])
	}
	return &SyntaxError{Span: span, Message: "invalid YAML: " + message}
}

var (
	tabIndent = regexp.MustCompile(`^ *\t`)
	// Text copied from a web page often has these where YAML needs spaces.
	noBreakSpace = regexp.MustCompile(`^[ -]*(\S+:)?\x{a0}`)
)

// invisibleCause names the white space that breaks a line, which the excerpt
// cannot show. The parser may notice only on the next line.
func (d *Document) invisibleCause(err error, at Span) string {
	if at.File != d.File {
		return ""
	}
	line := at.From().Line
	switch {
	case noBreakSpace.MatchString(d.File.Line(line)):
		return "this line has a no-break space (U+00A0); use an ordinary space"
	case noBreakSpace.MatchString(d.File.Line(line - 1)):
		return "the line above has a no-break space (U+00A0); use an ordinary space"
	case tabIndent.MatchString(d.File.Line(line)) && strings.Contains(err.Error(), "cannot start any token"):
		return "tabs cannot indent; use spaces"
	}
	return ""
}

var (
	conflictMarker = regexp.MustCompile(`(?m)^<{7} `)
	// gluedValue is a key and its value with no space between, which YAML takes for one word.
	gluedValue = regexp.MustCompile(`^([ -]*)[\w./-]+:[^\s:/][^:]*$`)
)

// earlierCause finds the slips that the parser notices only further down.
func (d *Document) earlierCause(err error, at Span) (Span, string) {
	if at.File != d.File {
		return at, ""
	}
	if marker := conflictMarker.FindStringIndex(d.Text()); marker != nil {
		return d.File.LineSpan(d.File.LineAt(d.Start + marker[0])), "the file has the markers of an unresolved merge conflict"
	}
	line := at.From().Line
	if line <= d.File.LineAt(d.Start) || !strings.Contains(err.Error(), "mapping values are not allowed") {
		return at, ""
	}
	text := d.File.Line(line)
	if glued := gluedValue.FindStringSubmatch(d.File.Line(line - 1)); glued != nil && len(glued[1]) == len(text)-len(strings.TrimLeft(text, " ")) {
		return d.File.LineSpan(line - 1), `a key needs ":" and a space after it`
	}
	return at, ""
}

// placeError finds the first line at which the document fails in this way.
// kubectl's parser names the line where the enclosing block began, or none.
func (d *Document) placeError(err error) Span {
	problem := parserPrefix.ReplaceAllString(err.Error(), "")
	first, last := d.File.LineAt(d.Start), d.File.LineAt(max(d.End-1, d.Start))
	line := first + sort.Search(last-first, func(i int) bool {
		prefix := Document{File: d.File, Start: d.Start, End: d.File.LineStart(first+i) + len(d.File.Line(first+i))}
		got := prefix.decode(newAliasBudget(d.File))
		if got == nil || parserPrefix.ReplaceAllString(got.Error(), "") != problem {
			return false
		}
		// A cut inside valid brackets fails with the same words on another line.
		return !strings.Contains(problem, "','") || got.Error() == err.Error()
	})

	span := d.File.LineSpan(line)
	if _, parseErr := parseWithGoccy(d.Text()); parseErr != nil && d.File.host == nil {
		if placed, ok := errors.AsType[goccy.Error](parseErr); ok && placed.GetToken() != nil {
			if exact, found := d.span(scalarNode(placed.GetToken())); found && exact.From().Line == line {
				return exact
			}
		}
	}
	return span
}

// jsonError explains why the JSON value that starts at an offset is broken.
func jsonError(file *File, start int) *SyntaxError {
	var raw json.RawMessage
	broken, _ := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(file.Text[start:]), &raw))
	if broken == nil {
		return &SyntaxError{Span: file.LineSpan(file.LineAt(start)), Message: "invalid JSON"}
	}
	if strings.Contains(broken.Error(), "exceeded max depth") {
		return &SyntaxError{Span: file.LineSpan(file.LineAt(start)), Message: errTooDeep.Error(), OverLimit: true}
	}
	at := min(start+int(broken.Offset), len(strings.TrimRight(file.Text, " \t\n")))
	return &SyntaxError{Span: file.LineSpan(file.LineAt(max(at-1, 0))), Message: "invalid JSON: " + broken.Error()}
}

package simpleyaml

import (
	"math"
	"strconv"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
)

// startsPlain reports whether text can be the start of an unquoted scalar.
func startsPlain(text string) bool {
	if text[0] == '-' {
		return len(text) > 1 && text[1] != ' '
	}
	return strings.IndexByte("?:,[]{}#&*!|>'\"%@`", text[0]) < 0
}

// plainEnd returns where a key's colon or a comment ends an unquoted scalar.
func plainEnd(line string) int {
	for i := range len(line) {
		if line[i] == ':' && (i+1 == len(line) || line[i+1] == ' ') || line[i] == '#' && i > 0 && line[i-1] == ' ' {
			return i
		}
	}
	return len(line)
}

// plain reads an unquoted scalar, which goes on over the lines that are indented
// more than its parent.
func (r *reader) plain(parent int) (value any, simple bool) {
	end := plainEnd(r.line)
	text, after := strings.TrimRight(r.line[:end], " "), r.line[end:]
	var folded folder
	for rest := r.rest; after == "" && rest != ""; {
		var line string
		var indent int
		if line, indent, rest = cutLine(rest); line != "" && (indent <= parent || line[0] == '#') {
			break
		}
		if folded.Len() == 0 {
			folded.add(text)
		}
		end = plainEnd(line)
		folded.add(strings.TrimRight(line[:end], " "))
		after, r.rest = line[end:], rest
	}
	if !startsPlain(r.line) || !endsLine(after) {
		return nil, false
	}
	if folded.Len() > len(text) {
		return folded.String(), true
	}
	return resolve(text)
}

// resolve gives an unquoted scalar its YAML 1.1 type.
func resolve(text string) (value any, simple bool) {
	if value, isWord := word(text); isWord {
		return value, true
	}
	if !mayBeNumber(text) {
		return text, true
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(number, 10) == text {
		return number, true
	}
	var parsed any
	if yamlv2.Unmarshal([]byte(text), &parsed) != nil {
		return nil, false
	}
	switch parsed := parsed.(type) {
	case int:
		return int64(parsed), true
	case float64:
		// kubectl's trip through JSON changes or refuses the others.
		return parsed, parsed != math.Trunc(parsed) && !math.IsNaN(parsed)
	}
	return text, parsed == any(text)
}

// isString reports whether an unquoted scalar is surely a string.
func isString(text string) bool {
	_, isWord := word(text)
	return !isWord && !mayBeNumber(text)
}

func word(text string) (value any, isWord bool) {
	switch text {
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true, true
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false, true
	case "", "~", "null", "Null", "NULL":
		return nil, true
	}
	return nil, false
}

// mayBeNumber knows the characters of every base, and of .inf and .nan.
func mayBeNumber(text string) bool {
	return strings.IndexByte("+-.0123456789", text[0]) >= 0 && strings.Count(text, ".") < 2 &&
		strings.TrimLeft(text, "+-._0123456789abcdefinoxABCDEFINOX") == ""
}

// A folder joins lines as YAML does: with a space, or a newline for each blank line.
type folder struct {
	strings.Builder
	blankLines int
}

func (f *folder) add(line string) {
	switch {
	case line == "":
		f.blankLines++
		return
	case f.blankLines > 0:
		f.WriteString(strings.Repeat("\n", f.blankLines))
	case f.Len() > 0:
		f.WriteByte(' ')
	}
	f.WriteString(line)
	f.blankLines = 0
}

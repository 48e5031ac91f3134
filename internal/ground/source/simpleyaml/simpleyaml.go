// Package simpleyaml reads the YAML that nearly every manifest is written in,
// several times faster than kubectl's parser, which is otherwise a third of a run.
//
// It never reports an error and never guesses. Anchors, tags, tabs, repeated
// keys, mistakes and all else that is unusual are left to that parser. The tests
// hold the two to the same answer on whatever this one accepts.
package simpleyaml

import "strings"

const (
	// maxDepth leaves deep nesting to the parser that enforces the limit.
	maxDepth = 100
	// maxKeyBytes is below the length at which YAML no longer sees a key.
	maxKeyBytes = 1000
	// noColumn ends every open map and list.
	noColumn = -1
)

// Read returns the data of one document, or false if the document is not simple.
// The data holds map[string]any, []any, string, int64, float64, bool and nil.
func Read(text string) (data any, simple bool) {
	if !hasOrdinaryCharacters(text) {
		return nil, false
	}
	r := reader{rest: text}
	if r.nextLine(); r.column == noColumn {
		return nil, !r.declined
	}
	if _, _, isKey := cutKey(r.line); !isKey && !isItem(r.line) {
		return nil, false
	}
	data = r.block(noColumn)
	if r.declined || r.column != noColumn {
		return nil, false
	}
	return data, true
}

// hasOrdinaryCharacters excludes tabs, what YAML forbids, and its other line ends.
func hasOrdinaryCharacters(text string) bool {
	for _, c := range text {
		if c < ' ' && c != '\n' || c > '~' && (c < 0xA0 || c == 0x2028 || c == 0x2029 || c == 0xFEFF || c >= 0xFFFD && c <= 0xFFFF) {
			return false
		}
	}
	return true
}

type reader struct {
	// line is what is unread of the current line, and column is where that starts.
	line   string
	column int
	// rest holds the lines after it.
	rest string

	depth    int
	declined bool
}

func (r *reader) decline() any {
	r.line, r.column, r.rest, r.declined = "", noColumn, "", true
	return nil
}

// nextLine moves to the next line that is neither blank nor a comment.
func (r *reader) nextLine() {
	for r.rest != "" {
		r.line, r.column, r.rest = cutLine(r.rest)
		if r.column == 0 && (strings.HasPrefix(r.line, "...") || strings.HasPrefix(r.line, "---")) {
			r.decline()
		} else if !endsLine(r.line) {
			return
		}
	}
	r.line, r.column = "", noColumn
}

// cutLine splits off the first line, and that line's indentation.
func cutLine(text string) (line string, indent int, rest string) {
	whole, rest, _ := strings.Cut(text, "\n")
	line = skipSpaces(whole)
	return line, len(whole) - len(line), rest
}

func skipSpaces(text string) string { return strings.TrimLeft(text, " ") }

// endsLine reports whether text, which follows white space, holds no data.
func endsLine(text string) bool { return text == "" || text[0] == '#' }

func isItem(line string) bool { return line == "-" || strings.HasPrefix(line, "- ") }

// block reads the value that starts here, inside a map or list at the column parent.
func (r *reader) block(parent int) any {
	if r.depth++; r.depth > maxDepth {
		return r.decline()
	}
	defer func() { r.depth-- }()
	if isItem(r.line) {
		return r.list()
	}
	if _, _, isKey := cutKey(r.line); isKey {
		return r.fields()
	}
	return r.inline(parent)
}

func (r *reader) list() any {
	var items []any
	indent := r.column
	for r.column == indent && isItem(r.line) {
		after := skipSpaces(r.line[1:])
		if r.line, r.column = after, r.column+len(r.line)-len(after); endsLine(after) {
			r.nextLine()
		}
		var item any
		if r.column > indent {
			item = r.block(indent)
		}
		items = append(items, item)
	}
	if r.column > indent {
		return r.decline()
	}
	return items
}

func (r *reader) fields() any {
	fields := map[string]any{}
	indent := r.column
	for r.column == indent {
		key, after, isKey := cutKey(r.line)
		if !isKey {
			return r.decline()
		}
		var value any
		if r.line = after; !endsLine(after) {
			value = r.inline(indent)
		} else if r.nextLine(); r.column > indent || r.column == indent && isItem(r.line) {
			value = r.block(indent)
		}
		if !addField(fields, key, value) {
			return r.decline()
		}
	}
	if r.column > indent {
		return r.decline()
	}
	return fields
}

// addField reports false for a merge or a repeated key.
func addField(fields map[string]any, key string, value any) bool {
	before := len(fields)
	fields[key] = value
	return len(fields) > before && key != "<<"
}

// cutKey splits a line after a key that is a string, and its colon.
func cutKey(line string) (key, after string, isKey bool) {
	if isQuote(line[0]) {
		key, after, isKey = cutQuoted(line)
	} else {
		end := plainEnd(line)
		key, after = strings.TrimRight(line[:end], " "), line[end:]
		isKey = startsPlain(line) && isString(key)
	}
	if !isKey || len(line)-len(after) > maxKeyBytes || after != ":" && !strings.HasPrefix(after, ": ") {
		return "", "", false
	}
	return key, skipSpaces(after[1:]), true
}

// inline reads a value that can stand after a key, and moves on to the next line.
func (r *reader) inline(parent int) any {
	var value any
	var after string
	var simple bool
	switch first := r.line[0]; {
	case first == '|' || first == '>':
		value, simple = r.blockScalar(parent)
	case first == '[' || first == '{':
		value, after, simple = cutFlow(r.line, r.depth)
	case isQuote(first):
		value, after, simple = r.quoted()
	default:
		value, simple = r.plain(parent)
	}
	if !simple || !isLineEnd(after) {
		return r.decline()
	}
	r.nextLine()
	return value
}

// isLineEnd reports whether at most a comment follows a value.
func isLineEnd(after string) bool {
	return after == "" || after[0] == ' ' && endsLine(skipSpaces(after))
}

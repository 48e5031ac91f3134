package simpleyaml

import "strings"

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// closingQuote returns the index of the quote that ends a scalar, or -1.
func closingQuote(text string, quote byte) int {
	for i := 0; i < len(text); i++ {
		switch {
		case quote == '"' && text[i] == '\\', quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == quote:
			return i
		}
	}
	return -1
}

// cutQuoted splits a line after the quoted scalar that it starts with.
func cutQuoted(line string) (text, after string, simple bool) {
	quote, inside := line[0], line[1:]
	end := closingQuote(inside, quote)
	if end < 0 {
		return "", "", false
	}
	text, simple = unescape(inside[:end], quote)
	return text, inside[end+1:], simple
}

var commonEscapes = map[byte]byte{'"': '"', '\\': '\\', ' ': ' ', 'n': '\n', 't': '\t'}

func unescape(inside string, quote byte) (text string, simple bool) {
	if quote == '\'' {
		return strings.ReplaceAll(inside, "''", "'"), true
	}
	if !strings.Contains(inside, `\`) {
		return inside, true
	}
	unescaped := make([]byte, 0, len(inside))
	for i := 0; i < len(inside); i++ {
		c := inside[i]
		if c == '\\' {
			i++
			if c, simple = commonEscapes[inside[i]]; !simple {
				return "", false
			}
		}
		unescaped = append(unescaped, c)
	}
	return string(unescaped), true
}

// quoted reads a quoted scalar, and returns what follows it on its last line.
func (r *reader) quoted() (text, after string, simple bool) {
	quote := r.line[0]
	if closingQuote(r.line[1:], quote) >= 0 {
		return cutQuoted(r.line)
	}
	var folded folder
	folded.add(strings.TrimRight(r.line, " "))
	// An escaped line break is not folded.
	for r.rest != "" && !strings.HasSuffix(folded.String(), `\`) {
		var line string
		var indent int
		if line, indent, r.rest = cutLine(r.rest); line != "" && indent == 0 {
			break
		}
		if closingQuote(line, quote) >= 0 {
			folded.add(line)
			return cutQuoted(folded.String())
		}
		folded.add(strings.TrimRight(line, " "))
	}
	return "", "", false
}

// blockScalar reads the text below a header of |, |-, > or >-.
func (r *reader) blockScalar(parent int) (text string, simple bool) {
	isFolded := r.line[0] == '>'
	after, isStripped := strings.CutPrefix(r.line[1:], "-")
	first, margin, _ := cutLine(r.rest)
	if !isLineEnd(after) || first == "" || margin <= parent {
		return "", false
	}
	var lines folder
	for r.rest != "" {
		content, indent, rest := cutLine(r.rest)
		if content != "" && indent < margin {
			break
		}
		if isFolded && indent > margin {
			return "", false
		}
		line := r.rest[min(indent, margin) : indent+len(content)]
		if !isFolded && line != "" && lines.Len() > 0 {
			lines.add("") // which keeps the line break
		}
		lines.add(line)
		r.rest = rest
	}
	if !isStripped {
		lines.WriteByte('\n')
	}
	return lines.String(), true
}

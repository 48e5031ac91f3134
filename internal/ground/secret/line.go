package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// An extent is a range of bytes in some text.
type extent struct{ start, end int }

func (e extent) of(text string) string { return text[e.start:e.end] }

// trimmed leaves out the white space and quotes around a value.
func (e extent) trimmed(text string) extent {
	const around = " \t\"'"
	e.start = e.end - len(strings.TrimLeft(e.of(text), around))
	e.end = e.start + len(strings.TrimRight(e.of(text), around))
	return e
}

func byStart(a, b extent) int { return cmp.Compare(a.start, b.start) }

// masked returns text with Stars for each extent. They may overlap.
func masked(text string, extents []extent) string {
	if len(extents) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for i, e := range slices.SortedFunc(slices.Values(extents), byStart) {
		if i == 0 || e.start > done {
			out.WriteString(text[done:e.start] + Stars)
		}
		done = max(done, e.end)
	}
	return out.String() + text[done:]
}

var (
	placeholder     = regexp.MustCompile(`\{\{.*?\}\}|\$\{[\w.]+\}|\$\(\w+\)|\$\((?:<|cat\b)[^)]*\)?|^\$[A-Z_]+$`)
	templateDefault = regexp.MustCompile(`\bdefault "([^"]+)"`)
	// helperCall matches what gives a template's variable the text of a helper, whose name is no secret.
	helperCall = regexp.MustCompile(`^:?= *\(?include "[^"]*"[^"` + "`" + `}]*\}\}`)
	// noValue matches a switch, and what opens a block, a map or a list.
	noValue = regexp.MustCompile(`^(?i:true|false|null|~|\*\*\*|(&\S+ +|!\S+ +)?([|>][-+\d]*|<<-?\w+)|[\[\]{}(), ]*)$`)
)

// literal returns the parts of a written value that are not filled in later.
func literal(text string, value extent) (parts []extent) {
	value = value.trimmed(text)
	written := value.of(text)
	if strings.HasPrefix(written, "{{") {
		if at := templateDefault.FindStringSubmatchIndex(written); at != nil {
			return []extent{{value.start + at[2], value.start + at[3]}}
		}
		return nil
	}
	done := 0
	for _, at := range append(placeholder.FindAllStringIndex(written, -1), []int{len(written), 0}) {
		if part := (extent{value.start + done, value.start + at[0]}); !noValue.MatchString(part.of(text)) {
			parts = append(parts, part)
		}
		done = at[1]
	}
	return parts
}

// A pair is a name and its value, as YAML, JSON, HCL, an env file or a command writes them.
type pair struct {
	name string
	// at is the name's offset.
	at    int
	value extent
}

func isNameByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '-' || c == '.'
}

// longestValue bounds the search for a value's end, as minified text is one line.
const longestValue = 4096

// pairsIn finds the pairs of a line, also those inside the value of another.
func pairsIn(line string) (pairs []pair) {
	inFlow := false
	for at := 0; at < len(line); at++ {
		inFlow = inFlow || line[at] == '{' || line[at] == '['
		if !isNameByte(line[at]) {
			continue
		}
		start := at
		for at < len(line) && isNameByte(line[at]) {
			at++
		}
		name, rest := line[start:at], strings.TrimLeft(strings.TrimLeft(line[at:], `\"'`), " \t")
		at--
		switch {
		case strings.HasPrefix(rest, "==") && !strings.HasPrefix(line[at+1:], "=="), strings.HasPrefix(rest, "://"):
			continue
		case strings.HasSuffix(line[:start], "$") && helperCall.MatchString(rest):
			continue
		case strings.HasPrefix(rest, ":"), strings.HasPrefix(rest, "="):
			rest = rest[1:]
		case isFlag(name):
			if rest = strings.TrimLeft(rest, ", "); strings.HasPrefix(strings.TrimLeft(rest, `"'`), "--") {
				continue
			}
		default:
			continue
		}
		from := len(line) - len(strings.TrimLeft(rest, " \t"))
		pairs = append(pairs, pair{name, start, extent{from, from + valueLength(line[from:], inFlow)}})
	}
	return pairs
}

func valueLength(text string, inFlow bool) int {
	head := text[:min(len(text), longestValue)]
	end := strings.Index(head, " #")
	switch {
	case strings.HasPrefix(head, `"`), strings.HasPrefix(head, "'"):
		for end = 1; end < len(head) && (head[end] != head[0] || head[end-1] == '\\'); {
			end++
		}
		// Text that goes on after the quote is a value that was quoted wrongly.
		if end+1 >= len(head) || !inFlow && !strings.ContainsAny(head[end+1:end+2], ", ") {
			end = len(head)
		}
	case strings.HasPrefix(head, "#"):
		end = 0
	case inFlow && !strings.HasPrefix(head, "{{") && !strings.HasPrefix(head, "${"):
		end = strings.IndexAny(head, ",}]")
	}
	if end < 0 {
		return len(head)
	}
	return end
}

// opensMap reports whether a value is a map in braces, whose own keys then decide.
func opensMap(value string) bool {
	value = strings.TrimLeft(value, "[ ")
	return strings.HasPrefix(value, "{") && !strings.HasPrefix(value, "{{") && strings.ContainsAny(value, ":=")
}

// element matches XML's way to give a name a value.
var element = regexp.MustCompile(`<([\w.-]+)>([^<]+)</`)

// namedIn finds the values that a line gives to a secret's name.
func namedIn(line string) (found []extent) {
	if strings.Contains(line, "</") {
		for _, at := range element.FindAllStringSubmatchIndex(line, -1) {
			if IsName(line[at[2]:at[3]]) {
				found = append(found, literal(line, extent{at[4], at[5]})...)
			}
		}
	}
	pairs := pairsIn(line)
	for i, p := range pairs {
		// As in {name: DB_PASSWORD, value: x}, in either order.
		namedBy := func(j int) bool {
			return j >= 0 && j < len(pairs) && !strings.Contains(line[min(p.at, pairs[j].at):max(p.at, pairs[j].at)], "}") &&
				(IsName(pairs[j].value.trimmed(line).of(line)) || j < i && IsName(pairs[j].name) && opensMap(pairs[j].value.of(line)))
		}
		if (IsName(p.name) || isValueKey(p.name) && (namedBy(i-1) || namedBy(i+1))) && !opensMap(p.value.of(line)) {
			found = append(found, literal(line, p.value)...)
		}
	}
	return found
}

// A line is one line of text, read as leniently as broken text needs.
type line struct {
	text string
	// offset is the line's in the whole text, and column is that of its key or value.
	offset, column int
	isItem         bool
	// key is the first word, if more follows it. separated says that ":" or "=" does.
	key       string
	separated bool
	value     extent
}

func readLine(text string, offset int) line {
	l := line{text: text, offset: offset}
	rest := strings.TrimLeft(text, " \t")
	for strings.HasPrefix(rest, "- ") {
		rest, l.isItem = strings.TrimLeft(rest[1:], " \t"), true
	}
	l.column = len(text) - len(rest)
	l.value = extent{l.column, len(text)}
	word := strings.TrimLeft(strings.TrimPrefix(rest, "export "), `"'`)
	length := 0
	for length < len(word) && isNameByte(word[length]) {
		length++
	}
	after := strings.TrimLeft(word[length:], `"'`)
	value := strings.TrimLeft(after, " \t")
	// The padding of base64 is no separator.
	l.separated = length > 0 && (strings.HasPrefix(value, ":") || strings.HasPrefix(value, "=") && strings.Trim(value, "=") != "")
	if l.separated {
		value = strings.TrimLeft(value[1:], " \t")
	} else if length == 0 || value == after || value == "" {
		return l
	}
	from := len(text) - len(value)
	l.key, l.value = word[:length], extent{from, from + valueLength(value, false)}
	return l
}

func (l line) written() string { return l.value.of(l.text) }

// isBlank reports whether a line holds nothing but a comment.
func (l line) isBlank() bool { return l.column == len(l.text) || l.text[l.column] == '#' }

// lastWord returns the word that ends a line's value.
func (l line) lastWord() string {
	written := strings.TrimRight(l.written(), `"', ]}`)
	start := len(written)
	for start > 0 && isNameByte(written[start-1]) {
		start--
	}
	return written[start:]
}

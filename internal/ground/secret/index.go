package secret

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

const (
	// shortest is the length below which a value is in any text by chance.
	shortest = 4
	// enough is the length of a start that gives a value away, as when a message cuts it short.
	enough = 40
)

// An index finds known secrets in text, in time that does not grow with their number.
type index struct {
	// byStart has each spelling under its first bytes, up to enough.
	byStart map[string][]spelling
	lengths []int
}

// A spelling is one way to write a value.
type spelling struct {
	text   string
	origin source.Origin
	// lines counts the value's line breaks.
	lines int
	// isLocal is set for text that is a secret only on the line that has it.
	isLocal bool
}

// mostAlike bounds the fields that are remembered for one value.
const mostAlike = 16

func (x *index) add(value Value) {
	if source.IsCollection(value.Data) || source.IsEmpty(value.Data) {
		return
	}
	if x.byStart == nil {
		x.byStart = map[string][]spelling{}
	}
	whole := value.text()
	lines := strings.Count(strings.TrimSpace(whole), "\n")
	for _, text := range spellings(whole) {
		// A file in a Secret is mostly lines that any file has.
		isProse := isWord(strings.ToLower(text)) || strings.Contains(text, " ") || strings.HasSuffix(text, ":")
		isLine := lines > 0 && len(text) < enough && !strings.Contains(text, "\n") && !strings.Contains(text, `\n`)
		isLocal := isCommon(text) || isProse && (value.Incidental && lines == 0 || isLine)
		start := text[:min(len(text), enough)]
		if len(x.byStart[start]) < mostAlike {
			x.byStart[start] = append(x.byStart[start], spelling{text, value.Origin, strings.Count(whole, "\n"), isLocal})
		}
		if !slices.Contains(x.lengths, len(start)) {
			x.lengths = append(x.lengths, len(start))
		}
	}
}

// addWritten adds values as a file's text has them.
func (x *index) addWritten(file *source.File, values []extent) {
	for _, value := range values {
		x.add(Value{Data: value.of(file.Text), Incidental: true, Origin: source.Location{Span: source.Span{File: file, Start: value.start, End: value.end}}})
	}
}

// alias is what a parser names of an unquoted value that starts with "*".
var alias = regexp.MustCompile(`^\*[\w-]+`)

// spellings returns the ways in which a message may write a value: as it is, with
// escapes, in or out of base64, in another letter case, or one line of it.
func spellings(text string) []string {
	plain := []string{text}
	if placeholder.MatchString(text) {
		// What stands in for a secret is none.
		if plain = nil; len(literal(text, extent{0, len(text)})) > 0 {
			plain = append(placeholder.Split(text, -1), text)
		}
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && isNumber(text) {
		plain = append(plain, strconv.FormatFloat(number, 'g', -1, 64)) // as Helm prints it
	}
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && len(decoded) >= shortest && isPrintable(string(decoded)) {
		plain = append(plain, string(decoded))
	}
	var all []string
	for _, text := range plain {
		quoted := strconv.Quote(text)
		all = append(all, strings.TrimSpace(text), quoted[1:len(quoted)-1], strings.Join(strings.Fields(text), " "), alias.FindString(text))
		if !isCommon(text) {
			all = append(all, base64.StdEncoding.EncodeToString([]byte(text)))
		}
		if !isCommon(text) && !isWord(strings.ToLower(text)) {
			all = append(all, strings.ToLower(text), strings.ToUpper(text))
		}
		if strings.Contains(text, "\n") {
			for line := range strings.Lines(text) {
				if line = strings.TrimSpace(line); !isCommon(line) {
					all = append(all, line)
				}
			}
		}
		for _, inner := range inString(text) {
			all = append(all, inner.of(text))
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(text string) bool { return !strings.ContainsFunc(text, isAlphanumeric) })
}

func isPrintable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) })
}

func isWord(text string) bool { return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz") == "" }

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

// isCommon reports whether text is as likely to stand in a message by chance, as
// "true", "admin" and 8080 are. To mask those everywhere would only point them out.
func isCommon(text string) bool {
	return len(text) < shortest || len(text) <= len("admin") && (isWord(strings.ToLower(text)) || isNumber(text))
}

// find calls found for each place in text that spells a value.
func (x *index) find(text string, found func(extent, spelling)) {
	x.findCut(text, found)
	for at := range len(text) {
		for _, length := range x.lengths {
			if at+length > len(text) {
				continue
			}
			for _, known := range x.byStart[text[at:at+length]] {
				end := at + length
				for end < len(text) && end-at < len(known.text) && text[end] == known.text[end-at] {
					end++
				}
				if e := (extent{at, end}); !isCommon(known.text) && !isWord(known.text) && !isNumber(known.text) || standsAlone(text, e) {
					found(e, known)
				}
			}
		}
	}
}

// shortestCut is the length from which the start of a value counts before an ellipsis.
const shortestCut = 8

// findCut finds a value at the end of a message that was cut short.
func (x *index) findCut(text string, found func(extent, spelling)) {
	text, isCut := strings.CutSuffix(text, "...")
	if !isCut {
		return
	}
	for start, alike := range x.byStart {
		for length := len(start) - 1; length >= shortestCut; length-- {
			if strings.HasSuffix(text, start[:length]) {
				found(extent{len(text) - length, len(text)}, alike[0])
			}
		}
	}
}

// standsAlone reports whether an extent is not part of a longer word, name, path or number.
func standsAlone(text string, e extent) bool {
	before, after := text[:e.start], strings.TrimLeft(text[e.end:], ".")
	joins := func(c byte) bool { return isNameByte(c) || c == '/' }
	isIndex := strings.HasPrefix(after, "]") && strings.HasSuffix(before, "[") && len(before) > 1 && isNameByte(before[len(before)-2])
	return !isIndex && (before == "" || !joins(before[len(before)-1])) && (after == "" || !joins(after[0]))
}

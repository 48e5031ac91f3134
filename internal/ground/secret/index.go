package secret

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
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

type spelling struct {
	text  string
	value Value
}

// mostAlike bounds the fields that are remembered for one value.
const mostAlike = 16

func (x *index) add(value Value) {
	if x.byStart == nil {
		x.byStart = map[string][]spelling{}
	}
	for _, text := range spellings(value.Text) {
		start := text[:min(len(text), enough)]
		if len(x.byStart[start]) < mostAlike {
			x.byStart[start] = append(x.byStart[start], spelling{text, value})
		}
		if !slices.Contains(x.lengths, len(start)) {
			x.lengths = append(x.lengths, len(start))
		}
	}
}

// spellings returns the ways in which a message may write a value: as it is, with
// escapes, in or out of base64, in another letter case, or one line of it.
func spellings(text string) []string {
	plain := []string{text}
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && len(decoded) >= shortest && isPrintable(string(decoded)) {
		plain = append(plain, string(decoded))
	}
	var all []string
	for _, text := range plain {
		quoted := strconv.Quote(text)
		all = append(all, strings.TrimSpace(text), quoted[1:len(quoted)-1])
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

// standsAlone reports whether an extent is not part of a longer word, name, path or number.
func standsAlone(text string, e extent) bool {
	before, after := text[:e.start], strings.TrimLeft(text[e.end:], ".")
	joins := func(c byte) bool { return isNameByte(c) || c == '/' }
	isIndex := strings.HasSuffix(before, "[") && len(before) > 1 && isNameByte(before[len(before)-2])
	return !isIndex && (before == "" || !joins(before[len(before)-1])) && (after == "" || !joins(after[0]))
}

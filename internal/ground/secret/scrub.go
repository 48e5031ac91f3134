package secret

import (
	"encoding/base64"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// valuesIn indexes the values that a file's own text marks.
func (g *Gate) valuesIn(file *source.File) *index {
	if g.files[file] == nil {
		g.files[file] = &index{}
		g.files[file].addWritten(file, secretsOf(file).values)
	}
	return g.files[file]
}

// writtenAt returns the secret values on a span's line.
func (g *Gate) writtenAt(span source.Span) (values []string) {
	near, all := around(span), secretsOf(span.File).values
	if g.whole[span.File] {
		all = valuesOfLines(span.File)
	}
	for i := sort.Search(len(all), func(i int) bool { return all[i].start >= near.start }); i < len(all) && all[i].start < near.end; i++ {
		values = append(values, all[i].of(span.File.Text))
	}
	// A value that starts with "*" is taken for an alias, which the parser names.
	if _, name, found := strings.Cut(near.of(span.File.Text), "*"); found && g.isMarked(span) {
		values = append(values, "*"+name)
	}
	return values
}

// piece matches what a message quotes, and its other words.
var piece = regexp.MustCompile(`"((?:[^"\\]|\\.)+)"|\B'([^']+)'\B|([^\s"',;:()\[\]]+)`)

// Scrub masks the secrets in text about a place, such as a finding's message.
func (g *Gate) Scrub(text string, about source.Span) string {
	if text == "" {
		return ""
	}
	found := slices.Concat(credentials(text), g.spelt(&g.values, text, about), g.derived(text, about), g.encoded(text))
	if about.IsZero() {
		return masked(text, found)
	}
	found = append(found, g.spelt(g.valuesIn(about.File), text, about)...)
	// A parser quotes the part of a value that it stumbles on.
	if written := slices.DeleteFunc(slices.Clone(g.writtenAt(about)), func(value string) bool { return g.namesASecret(value, about) }); len(written) > 0 {
		own := &index{}
		for _, value := range written {
			own.add(Value{Data: value, Origin: source.Location{Span: about}})
		}
		found = append(found, g.spelt(own, text, about)...)
		for _, at := range piece.FindAllStringSubmatchIndex(text, -1) {
			e, isQuoted := extent{max(at[2], at[4], at[6]), max(at[3], at[5], at[7])}, at[6] < 0
			part := e.of(text)
			if (isQuoted || !isCommon(part) && !isWord(part)) && strings.ContainsFunc(part, isAlphanumeric) && !isKey(text, e, about) &&
				slices.ContainsFunc(written, func(value string) bool { return strings.Contains(value, part) }) {
				found = append(found, e)
			}
		}
	}
	return masked(text, found)
}

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{8,}`)

// encoded finds the base64 in text that holds a secret beside something else, as that of "user:password" does.
func (g *Gate) encoded(text string) (found []extent) {
	if len(g.values.byStart) == 0 {
		return nil
	}
	for _, at := range base64Run.FindAllStringIndex(text, -1) {
		decoded, err := base64.RawStdEncoding.DecodeString(text[at[0]:at[1]])
		if err == nil && isPrintable(string(decoded)) && len(g.spelt(&g.values, string(decoded), source.Span{})) > 0 {
			found = append(found, extent{at[0], len(text) - len(strings.TrimLeft(text[at[1]:], "="))})
		}
	}
	return found
}

// derived finds the fields in text whose origin says that they were made from a
// secret, and which need not spell it.
func (g *Gate) derived(text string, about source.Span) (found []extent) {
	if !g.hasBuilderValues {
		return nil
	}
	for _, at := range piece.FindAllStringSubmatchIndex(text, -1) {
		e, isQuoted := extent{max(at[2], at[4], at[6]), max(at[3], at[5], at[7])}, at[6] < 0
		value := e.of(text)
		if unquoted, err := strconv.Unquote(`"` + value + `"`); err == nil {
			value = unquoted
		}
		if (isQuoted || !isCommon(value) && !isWord(value)) && slices.ContainsFunc(g.open()[value], isFromSecret) && !g.isOpen(value) && !g.namesASecret(value, about) {
			found = append(found, e)
		}
	}
	return found
}

func isFromSecret(origin source.Origin) bool {
	return origin != nil && origin.Locate(nil, source.Value).Secret
}

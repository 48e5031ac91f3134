package usage

import (
	"regexp"
	"slices"
	"strings"
)

// pieced stands for a text that may be a template, and is not known.
const pieced = gap + "{{" + gap

func hasGap(text string) bool { return strings.Contains(text, gap) }

// blur forgets all of a text but whether it may be a template.
func blur(text string) string {
	if strings.Contains(text, "{{") {
		return pieced
	}
	return gap
}

// An encoding is a value as YAML or JSON. Helpers can return only text, so many
// return a map this way. It is read in full only if the text goes anywhere but
// to "fromYaml" or a hash.
type encoding struct {
	// content holds the value as what is merged into it.
	content *box
	// place is that of the call of "toYaml".
	place
}

func (w *walker) encode(v value) value {
	content := w.newBox("")
	w.grow(&content.merged, v)
	if w.encodings[content] == nil {
		w.encodings[content] = &encoding{content, w.place}
	}
	return value{w.encodings[content]}
}

// decode returns a copy of the values that a text encodes.
func (w *walker) decode(text value) value {
	copied := w.newBox("")
	encoded, other := splitEncoded(text)
	for _, member := range encoded {
		w.grow(&copied.merged, value{member.(*encoding).content})
	}
	if other = slices.DeleteFunc(other, func(member any) bool { return member == "" }); len(other) > 0 {
		w.use(other, Consumed)
		w.grow(&copied.merged, opaque)
	}
	return value{copied}
}

func (w *walker) useEncoded(e *encoding, form Form) {
	if form == Named || w.encoding[e] {
		return
	}
	w.encoding[e] = true
	outer := w.place
	if form >= Printed {
		w.place, form = e.place, Serialized
	}
	w.use(w.read(e.content, &e.content.merged), form)
	w.place = outer
	delete(w.encoding, e)
}

func splitEncoded(v value) (encoded, other value) {
	for _, member := range v {
		if _, isEncoding := member.(*encoding); isEncoding {
			encoded = append(encoded, member)
		} else {
			other = append(other, member)
		}
	}
	return encoded, other
}

// respace covers the functions that change only the white space of a text.
func (w *walker) respace(arguments []term) value {
	last := len(arguments) - 1
	w.consume(arguments[:last])
	encoded, other := splitEncoded(arguments[last].value)
	if len(encoded) == 0 && !slices.Equal(other, nothing) {
		return w.consume(arguments[last:]).value
	}
	if slices.ContainsFunc(other, isContent) {
		w.guess(func() { other = w.consume([]term{{value: other}}).value })
	}
	return union(encoded, other)
}

// nothing is the output of a template that prints white space at most.
var nothing = value{""}

// isContent reports whether a piece of output is something other than encoded values.
func isContent(member any) bool {
	_, isEncoding := member.(*encoding)
	return !isEncoding && member != ""
}

// emit adds a piece to what the running template has printed. Encoded values
// stay so only as long as nothing else is printed with them.
func (w *walker) emit(piece value) {
	encoded, other := splitEncoded(piece)
	if len(encoded) > 0 {
		w.guess(func() { w.use(other, Printed) })
	} else {
		w.use(other, Printed)
	}
	earlier, _ := splitEncoded(w.printed)
	hadContent, hasContent := slices.ContainsFunc(w.printed, isContent), slices.ContainsFunc(other, isContent)
	if hasContent {
		w.use(earlier, Printed)
	}
	if hadContent || w.running.isFile {
		w.use(encoded, Printed)
	}
	var next memberSet
	if len(piece) == 0 || slices.Contains(piece, "") {
		next.add(w.printed...)
	}
	if slices.Contains(w.printed, "") {
		next.add(encoded...)
		for _, member := range other {
			if _, isText := member.(string); !isText {
				member = gap
			}
			next.add(member)
		}
	}
	if len(earlier) > 0 && len(encoded) > 0 {
		next.add(union(earlier, encoded)...)
	}
	if hadContent && (hasContent || len(encoded) > 0) || hasContent && len(earlier) > 0 {
		next.add(gap)
	}
	w.printed = next.value
}

var formatVerb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// formatted follows the names that templates put together, such as
// print $.Template.BasePath "/config.yaml".
func (w *walker) formatted(name string, values []value) value {
	choices := [][]string{nil}
	for _, v := range values {
		texts := v.strings()
		if len(texts) != len(v) || len(texts) == 0 || len(texts)*len(choices) > maxStrings {
			texts = []string{blur(strings.Join(texts, ""))}
		}
		var longer [][]string
		for _, parts := range choices {
			w.spend(len(texts) * (1 + len(parts)))
			for _, text := range texts {
				longer = append(longer, append(slices.Clip(parts), text))
			}
		}
		choices = longer
	}
	var results memberSet
	for _, parts := range choices {
		// Text that is doubled again and again must not fill the memory.
		const longest = 1 << 12
		text := format(name, parts)
		if w.spend(len(text) / 16); len(text) > longest {
			text = blur(text)
		}
		results.add(text)
	}
	return results.value
}

func format(name string, parts []string) string {
	if name != "printf" {
		return strings.Join(parts, "")
	}
	rest := parts[1:]
	return formatVerb.ReplaceAllStringFunc(parts[0], func(verb string) string {
		if verb != "%s" && verb != "%v" || len(rest) == 0 {
			rest = nil
			return gap
		}
		part := rest[0]
		rest = rest[1:]
		return part
	})
}

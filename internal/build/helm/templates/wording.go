package templates

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// BadString starts the message for a string that tpl cannot parse.
const BadString = "the text given to tpl does not parse: "

var undefinedTemplate = regexp.MustCompile(`no template "(.*)" associated|^template "(.*)" not defined`)

// execWords rewords the complaints of text/template. The first match wins.
var execWords = []struct {
	form  *regexp.Regexp
	plain string
	kind  FailureKind
}{
	{regexp.MustCompile(`^error calling ` + hookPrepare + `: (.*)`), BadString + "$1", Broken},
	{regexp.MustCompile(`^nil pointer evaluating .*\.(\w+)$`), `cannot read "$1" of a value that is not set`, Missing},
	{regexp.MustCompile(`^can't evaluate field (\w+) in type .*`), `cannot read "$1" of a value that has no such field`, Mistyped},
	{regexp.MustCompile(`^range can't iterate over .*`), "range needs a list or a map", Mistyped},
	{regexp.MustCompile(`^(?:invalid value|wrong type for value); expected ([^;]*)(?:; got interface \{\})?$`), "a function needs $1, but its argument is not set", Missing},
	{regexp.MustCompile(`^wrong type for value; expected (.*); got (.*)`), "a function needs $1, but is given $2", Mistyped},
	{regexp.MustCompile(`^error calling (\w+): incompatible types for comparison.*`), "$1 cannot compare values of different types; numbers from values files are floats", Mistyped},
	{regexp.MustCompile(`^error calling (\w+): (.*\bnil\b.*|invalid type for comparison|.*zero Value)`), "$1 is given a value that is not set", Missing},
	{regexp.MustCompile(`^error calling (\w+): (?:len of type|can't index item of type|cannot index slice/array with type|[Cc]annot .* type) .*`), "$1 is given a value of the wrong kind", Mistyped},
	{regexp.MustCompile(`^error calling (\w+): (?:runtime error: )?(.*)`), "$1 fails: $2", Broken},
}

var typeWords = regexp.MustCompile(`(needs|given) (map\[string\]interface \{\}|\[\]interface \{\}|common\.Values|string|float64|int64|int|bool)`)

var plainTypes = map[string]string{
	"map[string]interface {}": "a map", "common.Values": "a map", "[]interface {}": "a list", "string": "a string",
	"float64": "a number", "int64": "an integer", "int": "an integer", "bool": "a boolean",
}

// explain takes the innermost complaint from an error of Helm's engine, which
// quotes every call on the way, with the hooks that were added to it.
func (s *Set) explain(err error) (FailureKind, string) {
	message := err.Error()
	if at := strings.LastIndex(message, ">:\n"); at >= 0 {
		message = message[at+len(">:"):]
	} else if at := strings.LastIndex(message, `" at <`); at >= 0 {
		_, message, _ = strings.Cut(message[at:], ">: ")
	}
	message = strings.Join(strings.Fields(message), " ")
	if parts := undefinedTemplate.FindStringSubmatch(message); parts != nil {
		name := parts[1] + parts[2]
		message = fmt.Sprintf("no template is called %q", name)
		if match, found := suggest.Nearest(name, slices.Compact(slices.Sorted(slices.Values(s.defined)))); found && match.Name != name {
			message += fmt.Sprintf("; did you mean %q?", match.Name)
		}
		return Undefined, message
	}
	for _, words := range execWords {
		if words.form.MatchString(message) {
			return words.kind, typeWords.ReplaceAllStringFunc(words.form.ReplaceAllString(message, words.plain), func(found string) string {
				verb, name, _ := strings.Cut(found, " ")
				return verb + " " + plainTypes[name]
			})
		}
	}
	return Broken, message
}

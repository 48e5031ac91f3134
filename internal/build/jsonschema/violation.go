package jsonschema

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Kind sorts violations for the callers that treat them differently.
type Kind int

const (
	// Other is any fault that has no kind of its own.
	Other Kind = iota
	// UnknownKey is a key that a closed map does not list.
	UnknownKey
	// MissingKey is a required key that a map lacks.
	MissingKey
	// WrongType is a value of a type that the schema does not allow.
	WrongType
	// OverLimit means that the data was not checked, because it took too long.
	OverLimit
)

// A Violation is one way in which data does not match a schema.
type Violation struct {
	Kind Kind
	// Path and Part are the text at fault. For a MissingKey that is the map.
	Path source.Path
	Part source.Part
	// Key is the name of an UnknownKey or a MissingKey.
	Key string
	// Allowed holds the keys beside an UnknownKey, the JSON types for a
	// WrongType, and the strings of an enum.
	Allowed []string
	// Keyword is the path in the schema of the keyword that refuses the data.
	Keyword source.Path
	// Conditional is set when other values chose the branch that holds Keyword.
	Conditional bool
	// Message is one line that names the key and may quote its value. Discreet
	// says the same without the value, for secrets.
	Message, Discreet string
	// Demand is the message without what was found, for those that say what was.
	Demand string
}

// Subject is the path of the value that the violation is about, there or not.
func (v Violation) Subject() source.Path {
	if v.Kind == MissingKey {
		return v.Path.Child(v.Key)
	}
	return v.Path
}

// TypeOf returns a value's JSON type. A whole number is an integer, however it
// is written.
func TypeOf(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case int, int64, uint64:
		return "integer"
	case float64:
		if value == math.Trunc(value) {
			return "integer"
		}
		return "number"
	case json.Number:
		rounded, _ := value.Float64() // one that is out of range becomes infinite, which is whole
		return TypeOf(rounded)
	}
	return "object"
}

var typeWords = map[string]string{
	"null": "null", "boolean": "a boolean", "string": "a string", "integer": "an integer", "number": "a number",
	"array": "a list", "object": "a map",
}

// Describe puts JSON types in the words of a YAML author: "a list or null".
func Describe(types ...string) string {
	words := make([]string, len(types))
	for i, name := range types {
		words[i] = typeWords[name]
	}
	return join(words, "or")
}

// show quotes a scalar, and names the type of anything larger.
func show(value any) string {
	switch value := value.(type) {
	case nil, []any, map[string]any:
		return Describe(TypeOf(value))
	case string:
		return quote(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// quote shortens and quotes text. Patterns read better without doubled backslashes.
func quote(text string) string {
	const longest = 80
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "..."
	}
	return strings.ReplaceAll(strconv.Quote(text), `\\`, `\`)
}

func quoteAll(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return quoted
}

// join lists words as in "a, b or c", and leaves out the end of a long list.
func join(words []string, conjunction string) string {
	const most = 10
	switch {
	case len(words) < 2:
		return strings.Join(words, "")
	case len(words) > most+1:
		return fmt.Sprintf("%s %s %d more", strings.Join(words[:most], ", "), conjunction, len(words)-most)
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}

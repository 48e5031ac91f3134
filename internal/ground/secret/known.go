package secret

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Known is what a builder knows to be secret, and neither a file's text nor the
// built objects would show: a generator's env file, or a value that is meant for a
// Secret that did not render.
type Known struct {
	Values []Value
	// Objects were read, and may not be among the built ones.
	Objects []Object
	// Files hold nothing but secrets and their names, as an env file does.
	Files []*source.File
	// Spans cover lines that are not to be shown.
	Spans []source.Span
	// MayHold, if set, tells further such lines, where they are too costly to list.
	MayHold func(line source.Span) bool
}

// A Value is a secret, and who wrote it.
type Value struct {
	// Data is decoded. Only a scalar counts.
	Data any
	// Origin may be nil.
	Origin source.Origin
	// Incidental is set for a value that is secret only for the company it keeps, as
	// a setting in a Secret's configuration file is. If it is an ordinary word, it
	// is masked only in what is said of its own line.
	Incidental bool
}

func (v Value) text() string {
	if number, isFloat := v.Data.(float64); isFloat {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(v.Data)
}

// AfterName returns the value in text such as "NAME=value", or all of the text if it
// starts with no name.
func AfterName(text string) string { return afterName(text).of(text) }

func afterName(text string) extent {
	l := readLine(text, 0)
	if l.separated || IsName(l.key) {
		return extent{l.value.start, len(text)}.trimmed(text)
	}
	return extent{l.column, len(text)}.trimmed(text)
}

// valuesOfLines returns the value on each line of a file that is all secret.
var valuesOfLines = source.PerFile(func(file *source.File) (values []extent) {
	for line := 1; line <= file.LineCount(); line++ {
		if value := afterName(file.Line(line)); value.start < value.end && !strings.HasPrefix(file.Line(line), "#") {
			values = append(values, extent{file.LineStart(line) + value.start, file.LineStart(line) + value.end})
		}
	}
	return values
})

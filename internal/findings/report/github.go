package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

// maxAnnotation leaves room for the place within GitHub's 4,096 characters.
const maxAnnotation = 3500

var (
	annotationCommands = []string{model.Note: "notice", model.Warning: "warning", model.Error: "error"}

	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotations writes GitHub workflow commands.
func annotations(r *Report) ([]byte, error) {
	var out bytes.Buffer
	for _, f := range r.Findings {
		from, to := f.Span.From(), f.Span.To()
		position := fmt.Sprintf("line=%d,endLine=%d", from.Line, to.Line)
		if from.Line == to.Line { // GitHub takes columns only then
			position += fmt.Sprintf(",col=%d,endColumn=%d", from.Column, to.Column)
		}
		// The log shows none of the properties, and past the tenth annotation of a
		// level the log is all there is, so the message repeats the place.
		message := strings.Join(append([]string{safetext.Line(f.Message)}, f.details(fromRoot)...), "\n")
		message = fmt.Sprintf("%s\nat %s [%s]", safetext.Truncate(message, maxAnnotation), place(f.Span, fromRoot), f.Rule.ID)
		fmt.Fprintf(&out, "::%s file=%s,%s,title=%s::%s\n", annotationCommands[f.Level],
			escapeProperty.Replace(safetext.Line(f.path())), position, escapeProperty.Replace(toolName+" "+f.Rule.ID), escapeData.Replace(message))
	}
	return out.Bytes(), nil
}

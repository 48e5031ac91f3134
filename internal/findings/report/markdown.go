package report

import (
	"bytes"
	"fmt"

	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

const (
	// maxMarkdownBytes stays under the 1 MiB past which GitHub drops a step's
	// summary whole, with room for what else the step writes.
	maxMarkdownBytes = 900 << 10
	maxCell          = 1000
)

// markdown writes a job summary, the gravest findings first.
func markdown(r *Report) ([]byte, error) {
	var out bytes.Buffer
	lines := r.SummaryLines()
	fmt.Fprintf(&out, "## %s %s\n\n", toolName, r.verdict())
	for _, line := range lines[:len(lines)-1] {
		// As an indented code block, the lines need no escapes.
		fmt.Fprintf(&out, "    %s\n", line)
	}
	if len(r.Findings) > 0 {
		out.WriteString("\n| Level | Place | Finding | Rule |\n| --- | --- | --- | --- |\n")
	}
	for i, f := range r.gravestFirst() {
		row := markdownRow(f)
		if out.Len()+len(row) > maxMarkdownBytes {
			fmt.Fprintf(&out, "\nThis summary has no room for %s.\n", Count(len(r.Findings)-i, "more finding"))
			break
		}
		out.WriteString(row)
	}
	return out.Bytes(), nil
}

func markdownRow(f Finding) string {
	cell := func(text string) string { return safetext.Markdown(safetext.Truncate(text, maxCell)) }
	text := cell(f.Message)
	for _, detail := range f.details(fromRoot) {
		text += "<br>" + cell(detail)
	}
	return fmt.Sprintf("| %s | %s | %s | %s |\n", f.Level, cell(place(f.Span, fromRoot)), text, cell(f.Rule.ID))
}

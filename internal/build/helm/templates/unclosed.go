package templates

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var blockEdge = regexp.MustCompile(`(?s)\{\{-?\s*(?:/\*.*?\*/|(if|with|range|define|block|end)\b)`)

// unclosedBlock returns the line of the block that lacks its {{ end }}. The parser
// only meets the end of the file, having given that block the end of the one
// around it, so this goes by which of them an end is lined up with.
func unclosedBlock(file *source.File) (line int, found bool) {
	var open []source.Position
	for _, edge := range blockEdge.FindAllStringSubmatchIndex(file.Text, -1) {
		if edge[2] < 0 {
			continue // a comment
		}
		at, keyword := file.Span(edge[0], edge[0]).From(), file.Text[edge[2]:edge[3]]
		switch last := len(open) - 1; {
		case keyword == "define" && last >= 0:
			return open[last].Line, true
		case keyword != "end":
			open = append(open, at)
		case last >= 0:
			linedUp := func(start source.Position) bool { return start.Column == at.Column }
			if open[last].Line < at.Line && !linedUp(open[last]) && slices.ContainsFunc(open, linedUp) && line == 0 {
				line = open[last].Line
			}
			open = open[:last]
		}
	}
	if line == 0 && len(open) > 0 {
		line = open[len(open)-1].Line
	}
	return line, line > 0
}

// unclosedComment returns the line on which the comment that starts on a line ends.
func unclosedComment(file *source.File, start int) int {
	comment, _, _ := strings.Cut(file.Text[file.LineStart(start):], "*/")
	return start + strings.Count(comment, "\n")
}

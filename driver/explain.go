package driver

import (
	"os"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"golang.org/x/term"
)

// widestPage keeps lines easy to follow on a wide terminal.
const widestPage = 100

// laidOut returns a rule's page for a terminal, or as Markdown for anything else.
func laidOut(markdown string, stream *os.File) string {
	width, _, err := term.GetSize(int(stream.Fd()))
	if err != nil || width == 0 {
		return markdown
	}
	return wrapPage(markdown, uint(min(width, widestPage)))
}

// wrapPage fills the paragraphs and list items, indents the examples, and leaves tables as they are.
func wrapPage(markdown string, width uint) string {
	var lines []string
	var paragraph string
	flush := func() {
		if item, isItem := strings.CutPrefix(paragraph, "- "); isItem {
			lines = append(lines, "- "+strings.ReplaceAll(wordwrap.WrapString(item, width-2), "\n", "\n  "))
		} else if paragraph != "" {
			lines = append(lines, wordwrap.WrapString(paragraph, width))
		}
		paragraph = ""
	}
	inExample := false
	for line := range strings.SplitSeq(markdown, "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			flush()
			inExample = !inExample
		case inExample:
			lines = append(lines, "    "+line)
		case strings.HasPrefix(line, "#"):
			heading := strings.TrimLeft(line, "# ")
			lines = append(lines, heading, strings.Repeat("-", len(heading)))
		case line == "" || strings.HasPrefix(line, "|"):
			flush()
			lines = append(lines, line)
		case strings.HasPrefix(line, "- "):
			flush()
			paragraph = line
		default:
			paragraph = strings.TrimSpace(paragraph + " " + strings.TrimSpace(line))
		}
	}
	flush()
	return strings.Join(lines, "\n")
}

package report

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

// A long line is cut to a window: this many characters on either side of the
// marked text, and this many of the marked text itself.
const (
	windowSide   = 60
	windowMarked = 80
)

// An excerpt is a span's first line, made safe to show, and carets to put below it.
type excerpt struct {
	line                 int
	text, margin, carets string
}

// excerptOf reports false for a line that is blank or may hold a secret.
func excerptOf(f Finding) (excerpt, bool) {
	span, file := f.Span, f.Span.File
	line := file.LineAt(span.Start)
	text, start := file.Line(line), span.Start-file.LineStart(line)
	if strings.TrimSpace(text) == "" || f.HidesLine() {
		return excerpt{}, false
	}
	end := min(start+span.End-span.Start, len(text))
	before := visible(lastRunes(text[:start], windowSide))
	marked := firstRunes(text[start:end], windowMarked)
	after := ""
	if marked == text[start:end] {
		after = visible(firstRunes(text[end:], windowSide))
	}
	marked = visible(marked)
	return excerpt{
		line:   line,
		text:   strings.TrimRight(before+marked+after, " "),
		margin: strings.Repeat(" ", cells(before)),
		carets: strings.Repeat("^", max(cells(marked), 1)),
	}, true
}

// visible also replaces tabs, whose width depends on the terminal.
func visible(text string) string { return strings.ReplaceAll(safetext.Line(text), "\t", "    ") }

func firstRunes(text string, count int) string {
	return safetext.Truncate(text[:min(len(text), (count+1)*utf8.UTFMax)], count)
}

func lastRunes(text string, count int) string {
	runes := []rune(text[max(len(text)-(count+1)*utf8.UTFMax, 0):])
	if len(runes) <= count {
		return text
	}
	return "…" + string(runes[len(runes)-count+1:])
}

// cells returns the number of terminal columns that text takes.
func cells(text string) (n int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

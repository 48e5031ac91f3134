package report

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

// notesPerRule is how many notes of one rule the text format lists by default.
const notesPerRule = 10

// A style is an ANSI graphic rendition.
type style string

const (
	bold style = "1"
	dim  style = "2"
)

var levelStyles = []style{model.Note: "1;36", model.Warning: "1;33", model.Error: "1;31"}

type textWriter struct {
	*Report
	out      bytes.Buffer
	coloured bool
}

func plainText(r *Report) ([]byte, error) { return (&textWriter{Report: r}).write(), nil }

// ColouredText is the text format for a terminal.
func ColouredText(r *Report) ([]byte, error) {
	return (&textWriter{Report: r, coloured: true}).write(), nil
}

// write puts the brief notes first, so that what must be repaired stands next
// to the summary, where the reader of a terminal or a log begins.
func (w *textWriter) write() []byte {
	var full []Finding
	notes := map[string]int{}
	for _, finding := range w.Findings {
		if finding.Level > model.Note || w.Verbose || w.fails(finding) {
			full = append(full, finding)
		} else if notes[finding.Rule.ID]++; notes[finding.Rule.ID] <= notesPerRule {
			w.headline(finding)
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(notes)) {
		if more := notes[rule] - notesPerRule; more > 0 {
			w.line(w.paint(dim, fmt.Sprintf("and %s of rule %s; --verbose lists them", Count(more, "more note"), rule)))
		}
	}
	if len(notes) > 0 {
		w.line("")
	}
	for _, finding := range full {
		w.headline(finding)
		w.excerpt(finding)
		for _, detail := range finding.details(w.Display) {
			w.line("  " + detail)
		}
		w.line("")
	}
	return w.out.Bytes()
}

func (w *textWriter) headline(f Finding) {
	w.line(fmt.Sprintf("%s %s %s %s", w.paint(bold, place(f.Span, w.Display)+":"), w.paint(levelStyles[f.Level], f.Level.String()+":"),
		safetext.Line(f.Message), w.paint(dim, "["+safetext.Line(f.Rule.ID)+"]")))
}

func (w *textWriter) excerpt(f Finding) {
	shown, has := excerptOf(f)
	if !has {
		return
	}
	number := fmt.Sprintf("%5d", shown.line)
	w.line(w.paint(dim, number+" |") + " " + shown.text)
	w.line(w.paint(dim, fmt.Sprintf("%*s |", len(number), "")) + " " + shown.margin + w.paint(levelStyles[f.Level], shown.carets))
}

func (w *textWriter) line(text string) { w.out.WriteString(safetext.NoCommands(text) + "\n") }

func (w *textWriter) paint(s style, text string) string {
	if !w.coloured {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

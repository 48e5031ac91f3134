package report

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

// briefFindings is how many notes of one rule, or findings with one excuse, the text
// format lists by default. More are folded into one line.
const briefFindings = 3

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
	brief := map[string][]Finding{}
	for _, finding := range w.Findings {
		if w.Verbose || w.fails(finding) || finding.Level > model.Note && finding.Excuse == "" {
			full = append(full, finding)
		} else {
			alike := cmp.Or(finding.Excuse, finding.Rule.ID)
			brief[alike] = append(brief[alike], finding)
		}
	}
	for _, alike := range slices.Sorted(maps.Keys(brief)) {
		w.fold(brief[alike])
	}
	if len(brief) > 0 {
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

// fold lists a few alike findings by their first lines, or the first of many.
func (w *textWriter) fold(alike []Finding) {
	shown, first := alike, alike[0]
	if len(alike) > briefFindings {
		shown = alike[:1]
	}
	for _, finding := range shown {
		w.headline(finding)
	}
	var remarks []string
	if more := len(alike) - len(shown); more > 0 {
		remarks = append(remarks, fmt.Sprintf("and %d more like it, which --verbose lists", more))
	}
	if first.Excuse != "" {
		remarks = append(remarks, "no error, because "+first.Excuse)
	}
	if len(remarks) > 0 {
		w.line("  " + w.paint(dim, safetext.Line(strings.Join(remarks, "; "))))
	}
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

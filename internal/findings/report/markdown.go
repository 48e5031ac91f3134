package report

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

const (
	// The sections of a summary may each fill it up to these sizes, which stay under the
	// 1 MiB past which GitHub drops it whole, with room for what else the step writes.
	findingsUpTo, changesUpTo, maxMarkdownBytes = 550 << 10, 850 << 10, 900 << 10
	maxCell                                     = 1000
)

// A page is Markdown in which users' text is only ever code.
type page struct {
	bytes.Buffer
	fileURL string
}

// markdown writes a job summary: the verdict, the findings by file, what changes, and
// what was not checked.
func markdown(r *Report) ([]byte, error) {
	p, lines := &page{fileURL: r.FileURL}, r.SummaryLines()
	fmt.Fprintf(&p.Buffer, "## %s %s\n\n", toolName, r.verdict())
	p.WriteString(block("", "text", lines[:len(lines)-1]))
	isGap := func(f Finding) bool { return f.Level == model.Note && f.Rule.IsGap() }
	p.findings(slices.DeleteFunc(r.gravestFirst(), isGap))
	if r.Changes != nil {
		p.changes(r.Changes)
	}
	var gaps []string
	for _, f := range r.Findings {
		if isGap(f) {
			gaps = append(gaps, fmt.Sprintf("- %s %s %s\n", p.place(f), code(f.Message), code(f.Rule.ID)))
		}
	}
	p.collapsed("Not checked", "note", gaps)
	return p.Bytes(), nil
}

// findings starts with the file that has the gravest.
func (p *page) findings(gravestFirst []Finding) {
	rank := map[string]int{}
	for _, f := range gravestFirst {
		rank[f.path()] = cmp.Or(rank[f.path()], len(rank)+1)
	}
	slices.SortStableFunc(gravestFirst, func(a, b Finding) int { return rank[a.path()] - rank[b.path()] })
	entries := make([]string, len(gravestFirst))
	for i, f := range gravestFirst {
		if i == 0 || f.path() != gravestFirst[i-1].path() {
			entries[i] = fmt.Sprintf("\n### %s\n", code(f.path()))
		}
		entries[i] += fmt.Sprintf("\n**%s** %s %s\n\n%s", f.Level, p.place(f), code(f.Rule.ID), block("", "text", f.asLines()))
	}
	p.fill(entries, "more finding", findingsUpTo)
}

// asLines is the message, the excerpt and the details. A block does not wrap its lines, so this does.
func (f Finding) asLines() []string {
	lines := wrapped(f.Message)
	if shown, found := excerptOf(f); found {
		number := fmt.Sprintf("%4d", shown.line)
		lines = append(lines, "", number+" | "+shown.text, strings.Repeat(" ", len(number))+" | "+shown.margin+shown.carets)
	}
	for _, detail := range f.details(fromRoot) {
		lines = append(lines, wrapped(detail)...)
	}
	return lines
}

func wrapped(text string) (lines []string) {
	const width = 110
	line := ""
	for word := range strings.SplitAfterSeq(safetext.Line(safetext.Truncate(text, maxCell)), " ") {
		if len(line)+len(word) > width && strings.TrimSpace(line) != "" {
			lines, line = append(lines, strings.TrimRight(line, " ")), "  "
		}
		line += word
	}
	return append(lines, line)
}

// Markdown writes the changes as a job summary has them.
func (c *Changes) Markdown(fileURL string) []byte {
	p := &page{fileURL: fileURL}
	p.changes(c)
	return bytes.TrimPrefix(p.Bytes(), []byte("\n"))
}

func (p *page) changes(c *Changes) {
	total := c.total()
	fmt.Fprintf(&p.Buffer, "\n## What changes\n\n%s%s.\n", strings.ToUpper(total[:1]), total[1:])
	sections := make([]string, len(c.Groups))
	for i, group := range c.Groups {
		sections[i] = p.group(group)
	}
	p.fill(sections, "more group", changesUpTo)
	var units []string
	for _, unit := range c.NotCompared {
		units = append(units, fmt.Sprintf("- %s %s\n", code(unit.String()), code(unit.Reason)))
	}
	p.collapsed("Not compared", "unit", units)
}

func (p *page) group(group ChangeGroup) string {
	const mostObjects, mostFields = 100, 40
	var body strings.Builder
	places := group.places()
	// A summary element holds HTML, and no Markdown.
	title := "<code>" + html.EscapeString(safetext.Line(safetext.Truncate(places[0], longestValue))) + "</code>"
	if len(places) > 1 {
		title += fmt.Sprintf(" and %d more", len(places)-1)
	}
	fmt.Fprintf(&body, "\n<details><summary>%s: %s</summary>\n\n", title, Count(len(group.Objects), "change"))
	if len(places) > 1 || len(places[0]) > longestValue {
		body.WriteString(block("", "text", cutShort(places, mostLines)) + "\n")
	}
	for _, object := range group.Objects[:min(len(group.Objects), mostObjects)] {
		fmt.Fprintf(&body, "- **%s** %s%s\n", object.Action, code(object.title()), p.from(object.Source))
		for _, field := range object.Fields[:min(len(object.Fields), mostFields)] {
			fmt.Fprintf(&body, "  - %s: %s%s\n", code(field.Path), code(field.summary()), p.from(field.Source))
			if len(field.Lines) > 0 {
				body.WriteString(block("    ", "diff", field.shownLines()))
			}
		}
		if more := len(object.Fields) - mostFields; more > 0 {
			fmt.Fprintf(&body, "  - and %s\n", Count(more, "more field"))
		}
	}
	if more := len(group.Objects) - mostObjects; more > 0 {
		fmt.Fprintf(&body, "- and %s\n", Count(more, "more change"))
	}
	return body.String() + "\n</details>\n"
}

func (p *page) collapsed(title, noun string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(&p.Buffer, "\n## %s\n\n<details><summary>%s</summary>\n\n", title, Count(len(items), noun))
		p.fill(items, "more "+noun, maxMarkdownBytes)
		p.WriteString("\n</details>\n")
	}
}

// fill writes entries until the page has a size, and counts the rest.
func (p *page) fill(entries []string, noun string, upTo int) {
	for i, entry := range entries {
		if p.Len()+len(entry) > upTo {
			fmt.Fprintf(&p.Buffer, "\nThis summary has no room for %s.\n", Count(len(entries)-i, noun))
			return
		}
		p.WriteString(entry)
	}
}

func (p *page) place(f Finding) string {
	return p.link(place(f.Span, fromRoot), SourceLine{f.path(), f.Span.From().Line})
}

func (p *page) from(at *SourceLine) string {
	if at == nil {
		return ""
	}
	return " from " + p.link(fmt.Sprintf("%s:%d", at.Path, at.Line), *at)
}

func (p *page) link(text string, at SourceLine) string {
	if p.fileURL == "" {
		return code(text)
	}
	address := strings.NewReplacer("%2F", "/", "&", "%26").Replace(url.PathEscape(at.Path))
	return fmt.Sprintf("[%s](%s%s#L%d)", code(text), p.fileURL, address, at.Line)
}

// code is a code span outside a table, where a pipe needs no escape.
func code(text string) string {
	return strings.ReplaceAll(safetext.Markdown(safetext.Truncate(text, maxCell)), `\|`, "|")
}

// block is a code block that no line of its own can end.
func block(indent, language string, lines []string) string {
	fence, body := "```", ""
	for _, line := range lines {
		body += indent + safetext.Line(line) + "\n"
	}
	for strings.Contains(body, fence) {
		fence += "`"
	}
	return indent + fence + language + "\n" + body + indent + fence + "\n"
}

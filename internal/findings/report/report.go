// Package report writes a run's findings in each output format.
package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/findings/baseline"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

const (
	toolName = "kval-lint"
	toolURL  = "https://github.com/kval-lint/kval-lint"
)

// A Report is all that a run has to say.
type Report struct {
	Version string
	Rules   rules.Set
	// Findings are sorted by path and place, and each has a span.
	Findings []Finding
	// Files are the paths that were checked, sorted.
	Files []string
	// Deployed holds those that a deployer's unit reads.
	Deployed map[string]bool
	Summary  Summary

	// Display converts a path for the text format. The others keep paths
	// relative to the repository root.
	Display func(path string) string
	// Changes and FileURL are for the Markdown format, and may be unset. FileURL is
	// the address that a path is put after to link to its file.
	Changes *Changes
	FileURL string
	// Verbose shows notes in full in the text format.
	Verbose bool
}

// A Finding is a finding at the level that the user's settings give it.
type Finding struct {
	model.Finding
	Level model.Level
}

// A Format encodes a report. It may add hints to the report's summary.
type Format func(*Report) ([]byte, error)

// The formats that are lines of a log, and so can share a stream.
const (
	Text   = "text"
	GitHub = "github"
)

// Markdown is the format of a job summary.
const Markdown = "markdown"

var formats = map[string]Format{
	Text:         plainText,
	GitHub:       annotations,
	"checkstyle": checkstyle,
	"gitlab":     codeQuality,
	"json":       jsonReport,
	"junit":      junit,
	Markdown:     markdown,
	"sarif":      sarifLog,
}

// ShowsEdits reports whether a format holds the findings' edits.
func ShowsEdits(format string) bool { return format == "json" || format == "sarif" }

// FormatNames lists the formats, sorted.
func FormatNames() []string { return slices.Sorted(maps.Keys(formats)) }

// FormatNamed returns the format with a name.
func FormatNamed(name string) (Format, error) {
	if format, known := formats[name]; known {
		return format, nil
	}
	if match, found := suggest.Nearest(name, FormatNames()); found {
		return nil, fmt.Errorf("unknown format %q; did you mean %q?", name, match.Name)
	}
	return nil, fmt.Errorf("unknown format %q; choose one of %s", name, strings.Join(FormatNames(), ", "))
}

// Failed reports whether a finding is at or above the level that fails the run.
func (r *Report) Failed() bool { return slices.ContainsFunc(r.Findings, r.fails) }

func (r *Report) fails(finding Finding) bool { return finding.Level >= r.Summary.FailOn }

func (r *Report) count(level model.Level) (n int) {
	for _, finding := range r.Findings {
		if finding.Level == level {
			n++
		}
	}
	return n
}

// gravestFirst is for the formats whose readers cut a long list short.
func (r *Report) gravestFirst() []Finding {
	return slices.SortedStableFunc(slices.Values(r.Findings), func(a, b Finding) int { return cmp.Compare(b.Level, a.Level) })
}

// fingerprints returns a distinct, stable name for each finding.
func (r *Report) fingerprints() []string {
	fingerprints, seen := make([]string, len(r.Findings)), baseline.Baseline{}
	for i, finding := range r.Findings {
		identity := baseline.Identify(finding.Finding)
		seen[identity]++
		fingerprints[i] = identity.Fingerprint(seen[identity])
	}
	return fingerprints
}

func (f Finding) path() string { return f.Span.File.Path }

// details returns the notes and the help as safe lines.
func (f Finding) details(display func(string) string) []string {
	var lines []string
	for _, note := range f.Notes {
		if note.Span.IsZero() {
			lines = append(lines, safetext.Line("note: "+note.Message))
		} else {
			lines = append(lines, safetext.Line("note: "+place(note.Span, display)+" "+note.Message))
		}
	}
	if f.Help != "" {
		lines = append(lines, safetext.Line("help: "+f.Help))
	}
	return lines
}

// shownEdits returns the edits, unless one could give a secret away.
func (f Finding) shownEdits() []model.Edit {
	if slices.ContainsFunc(f.Edits, func(edit model.Edit) bool { return edit.Span.IsZero() || f.Hides(edit.Span) }) {
		return nil
	}
	return f.Edits
}

// place returns path:line:column. An external file's path is only a label.
func place(span source.Span, display func(string) string) string {
	path, from := span.File.Path, span.From()
	if !span.File.External {
		path = display(path)
	}
	return safetext.Line(fmt.Sprintf("%s:%d:%d", path, from.Line, from.Column))
}

// fromRoot leaves a path relative to the repository root.
func fromRoot(path string) string { return path }

// Count spells a number of things, as in "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

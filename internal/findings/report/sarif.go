package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/sarif"
)

func sarifLog(r *Report) ([]byte, error) {
	log := sarif.Log{Tool: sarif.Tool{Name: toolName, Version: r.Version, URL: toolURL}}
	reported := map[string]bool{}
	for i, fingerprint := range r.fingerprints() {
		log.Results = append(log.Results, sarifResult(r.Findings[i], fingerprint))
		reported[r.Findings[i].Rule.ID] = true
	}
	for _, id := range slices.Sorted(maps.Keys(reported)) {
		rule := r.Rules[id]
		log.Rules = append(log.Rules, sarif.Rule{ID: id, Summary: rule.Summary, Help: rule.Help, Level: sarif.Level(rule.Level.String())})
	}
	encoded, omitted, err := sarif.Encode(log)
	if omitted > 0 {
		r.Summary.Hints = append(r.Summary.Hints, fmt.Sprintf("to stay within GitHub's limits, the SARIF log leaves out the least severe %s", Count(omitted, "finding")))
	}
	return encoded, err
}

func sarifResult(f Finding, fingerprint string) sarif.Result {
	result := sarif.Result{
		RuleID: f.Rule.ID, Level: sarif.Level(f.Level.String()), Message: f.Message,
		Location: sarifLocation(f.Span), Fingerprint: fingerprint,
	}
	for _, note := range f.Notes {
		remark := sarif.Remark{Text: note.Message}
		switch {
		case note.Span.IsZero():
		case note.Span.File.External: // there is no file to link to
			remark.Text = place(note.Span, fromRoot) + " " + note.Message
		default:
			remark.Location = new(sarifLocation(note.Span))
		}
		result.Remarks = append(result.Remarks, remark)
	}
	if f.Help != "" {
		result.Remarks = append(result.Remarks, sarif.Remark{Text: "help: " + f.Help})
	}
	for _, edit := range f.shownEdits() {
		result.Fix = append(result.Fix, sarif.Edit{Location: sarifLocation(edit.Span), Text: edit.Text})
	}
	return result
}

func sarifLocation(span source.Span) sarif.Location {
	from, to := span.From(), span.To()
	return sarif.Location{Path: span.File.Path, StartLine: from.Line, StartColumn: from.Column, EndLine: to.Line, EndColumn: to.Column}
}

package report

import (
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// jsonVersion goes up when a field is removed or changes its meaning.
const jsonVersion = 1

type jsonDocument struct {
	Version           int           `json:"version"`
	ToolVersion       string        `json:"toolVersion"`
	KubernetesVersion string        `json:"kubernetesVersion"`
	Findings          []jsonFinding `json:"findings"`
	Summary           jsonSummary   `json:"summary"`
}

type jsonFinding struct {
	Rule    string `json:"rule"`
	Level   string `json:"level"`
	Message string `json:"message"`
	*jsonSpan
	Notes       []jsonNote `json:"notes,omitempty"`
	Help        string     `json:"help,omitempty"`
	Edits       []jsonEdit `json:"edits,omitempty"`
	Fingerprint string     `json:"fingerprint"`
}

type jsonSpan struct {
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
}

type jsonNote struct {
	Message string `json:"message"`
	*jsonSpan
}

type jsonEdit struct {
	*jsonSpan
	Text string `json:"text"`
}

type jsonSummary struct {
	Errors        int    `json:"errors"`
	Warnings      int    `json:"warnings"`
	Notes         int    `json:"notes"`
	FailOn        string `json:"failOn"`
	Failed        bool   `json:"failed"`
	Files         int    `json:"files"`
	Builds        int    `json:"builds"`
	Objects       int    `json:"objects"`
	WithoutSchema int    `json:"withoutSchema"`
	Skipped       int    `json:"skipped"`
	Ignored       int    `json:"ignored"`
	InBaseline    int    `json:"inBaseline"`
	InRevision    int    `json:"inRevision"`
}

func jsonReport(r *Report) ([]byte, error) {
	s := r.Summary
	doc := jsonDocument{
		Version: jsonVersion, ToolVersion: r.Version, KubernetesVersion: s.Kubernetes,
		Findings: make([]jsonFinding, len(r.Findings)),
		Summary: jsonSummary{
			Errors: r.count(model.Error), Warnings: r.count(model.Warning), Notes: r.count(model.Note),
			FailOn: s.FailOn.String(), Failed: r.Failed(),
			Files: len(r.Files), Builds: s.Builds, Objects: s.Objects, WithoutSchema: s.WithoutSchema, Skipped: s.Skipped,
			Ignored: s.Ignored, InBaseline: s.InBaseline, InRevision: s.InRevision,
		},
	}
	for i, fingerprint := range r.fingerprints() {
		doc.Findings[i] = newJSONFinding(r.Findings[i], fingerprint)
	}
	return safetext.JSON(doc)
}

func newJSONFinding(f Finding, fingerprint string) jsonFinding {
	out := jsonFinding{Rule: f.Rule.ID, Level: f.Level.String(), Message: f.Message, jsonSpan: newJSONSpan(f.Span), Help: f.Help, Fingerprint: fingerprint}
	for _, note := range f.Notes {
		out.Notes = append(out.Notes, jsonNote{note.Message, newJSONSpan(note.Span)})
	}
	for _, edit := range f.shownEdits() {
		out.Edits = append(out.Edits, jsonEdit{newJSONSpan(edit.Span), edit.Text})
	}
	return out
}

func newJSONSpan(span source.Span) *jsonSpan {
	if span.IsZero() {
		return nil
	}
	from, to := span.From(), span.To()
	return &jsonSpan{Path: span.File.Path, Line: from.Line, Column: from.Column, EndLine: to.Line, EndColumn: to.Column}
}

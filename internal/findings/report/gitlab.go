package report

import (
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

var gitLabSeverities = []string{model.Note: "info", model.Warning: "minor", model.Error: "major"}

type gitLabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	// Fingerprint must be distinct: GitLab shows one issue for each.
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// codeQuality writes a GitLab Code Quality report.
func codeQuality(r *Report) ([]byte, error) {
	issues := make([]gitLabIssue, len(r.Findings))
	for i, fingerprint := range r.fingerprints() {
		f := r.Findings[i]
		issues[i] = gitLabIssue{Description: safetext.Line(f.Message), CheckName: f.Rule.ID, Fingerprint: fingerprint, Severity: gitLabSeverities[f.Level]}
		issues[i].Location.Path, issues[i].Location.Lines.Begin = f.path(), f.Span.From().Line
	}
	return safetext.JSON(issues)
}

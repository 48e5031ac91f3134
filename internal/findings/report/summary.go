package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/safetext"
)

// A Summary holds what a run knows besides its findings.
type Summary struct {
	model.Counts
	// Kubernetes is the minor version that was checked against.
	Kubernetes string
	FailOn     model.Level
	// ByRule counts the findings before any are left out: hiding a note does not
	// make its subject checked.
	ByRule map[string]int
	// Ignored, InBaseline and InRevision count the findings that are left out by
	// comments, by the baseline, and for not being new.
	Ignored, InBaseline, InRevision int
	// Fixing is set when --fix or --diff has been tried already.
	Fixing bool
	// Actions say what the run changed, and Hints what the user could do next.
	Actions, Hints []string
}

// SummaryLines says what was checked, what was not, and why the run failed.
func (r *Report) SummaryLines() []string {
	lines := []string{r.checked()}
	if parts := r.notChecked(); len(parts) > 0 {
		lines = append(lines, "not checked: "+strings.Join(parts, ", "))
	}
	s := r.Summary
	if parts := tally(
		tallied{s.Ignored, "finding", " under ignore comments"},
		tallied{s.InBaseline, "finding", " in the baseline"},
		tallied{s.InRevision, "finding", " that the revision already had"},
	); len(parts) > 0 {
		lines = append(lines, "left out: "+strings.Join(parts, ", "))
	}
	lines = append(lines, s.Actions...)
	for _, hint := range slices.Concat(s.Hints, r.fixHint(), r.excludeHint()) {
		lines = append(lines, "hint: "+hint)
	}
	lines = append(lines, r.verdict())
	for i, line := range lines {
		lines[i] = safetext.Line(line)
	}
	return lines
}

func (r *Report) checked() string {
	s := r.Summary
	if s.Objects == 0 && len(r.Files) == 0 {
		// A deleted file, say, can only break others.
		if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Level == model.Error }) {
			return "checked what depends on the paths against Kubernetes " + s.Kubernetes
		}
		return "found no Kubernetes files to check"
	}
	line := fmt.Sprintf("checked %s in %s", Count(s.Objects-s.WithoutSchema-s.Skipped, "object"), Count(len(r.Files), "file"))
	if s.Builds > 0 {
		line += " (" + Count(s.Builds, "build") + ")"
	}
	return line + " against Kubernetes " + s.Kubernetes
}

func (r *Report) notChecked() []string {
	byRule := r.Summary.ByRule
	return tally(
		tallied{r.Summary.WithoutSchema, "object", " with no schema (see --crds)"},
		tallied{r.Summary.Skipped, "skipped object", ""},
		tallied{byRule[model.RuleMissingInput.ID], "remote input", " (see `kval-lint fetch`)"},
		tallied{byRule[model.RuleUnknownValue.ID], "value", " not known offline"},
		tallied{byRule[model.RuleNotChecked.ID], "input", " that cannot be read or run here"},
		tallied{byRule[model.RuleNotCompared.ID], "update", " whose base cannot be built"},
	)
}

func (r *Report) verdict() string {
	var failing, others []string
	for level := model.Error; level >= model.Note; level-- {
		if part := tally(tallied{r.count(level), level.String(), ""}); level >= r.Summary.FailOn {
			failing = append(failing, part...)
		} else {
			others = append(others, part...)
		}
	}
	threshold := ""
	if r.Summary.FailOn != model.Error {
		threshold = fmt.Sprintf(" (--fail-on %s)", r.Summary.FailOn)
	}
	none := "no findings"
	if r.Summary.InBaseline+r.Summary.InRevision > 0 {
		none = "no new findings"
	}
	switch {
	case len(failing) == 0:
		return "passed: " + cmp.Or(strings.Join(others, ", "), none) + threshold
	case len(others) == 0:
		return "failed: " + strings.Join(failing, ", ") + threshold
	}
	return "failed: " + strings.Join(failing, ", ") + threshold + "; also " + strings.Join(others, ", ")
}

type tallied struct {
	count      int
	noun, rest string
}

// tally spells the counts that are not zero.
func tally(counts ...tallied) (parts []string) {
	for _, c := range counts {
		if c.count > 0 {
			parts = append(parts, Count(c.count, c.noun)+c.rest)
		}
	}
	return parts
}

package engine

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

type unitFinding struct {
	model.Finding
	unit string
	// version is set when the run checks for several.
	version string
	// worded is the message before the gate. It never leaves the engine.
	worded string
}

// finish is the one way out for the findings of every builder and analyzer. It
// puts each on a line that the user can edit, and weighs it by the unit's purpose.
func finish(unit *model.Unit, findings []model.Finding) (finished []unitFinding) {
	for _, finding := range findings {
		if finding.Explained {
			continue
		}
		var kept bool
		if finding, kept = onOwnLine(unit, finding); !kept {
			continue
		}
		if finding, kept = weighed(unit.Purpose, finding); kept {
			finished = append(finished, unitFinding{Finding: finding, unit: unit.Name})
		}
	}
	return finished
}

// onOwnLine moves a finding out of fetched or packaged text, to the line that asks
// for the unit. The unit still fails, however far the trace got.
func onOwnLine(unit *model.Unit, finding model.Finding) (_ model.Finding, kept bool) {
	if !finding.Span.IsZero() && !finding.Span.File.External {
		return finding, true
	}
	if !finding.Span.IsZero() {
		if finding.Rule.IsForAuthors() {
			return finding, false
		}
		finding.Notes = append(slices.Clip(finding.Notes), source.Related{Span: finding.Span, Message: "is the place in what this line asks for"})
	}
	finding.Edits = nil
	for asker := unit.Deployment; asker != nil; asker = asker.Parent {
		if finding.Span = asker.At.Locate(nil, source.Value).Span; !finding.Span.IsZero() && !finding.Span.File.External {
			return finding, true
		}
	}
	panic("the job " + unit.ID + " has no place of its own")
}

// weighed lowers the errors of a unit that nobody applies, and drops the rest:
// advice on it, and what could not be checked in it, are no news.
func weighed(purpose model.Purpose, finding model.Finding) (_ model.Finding, kept bool) {
	switch {
	case purpose.Use == model.Possible && finding.Rule.Level == model.Error:
		finding.Excuse, finding.Edits = purpose.Evidence, nil
		return finding.AtMost(model.Warning), true
	case purpose.Use.IsApplied():
		return finding, true
	case purpose.Use == model.SwitchedOff:
		if finding.Rule != model.RuleInactive {
			finding.Message = "in a file that no build uses: " + finding.Message
		}
		kept, finding.Rule = !finding.Rule.IsGap(), model.RuleInactive
		return finding, kept
	}
	ceiling := model.Warning
	if purpose.Use == model.Fixture {
		ceiling = model.Note
	}
	kept = finding.Rule.Level == model.Error && finding.Ceiling() == model.Error
	finding.Excuse, finding.Edits = purpose.Evidence, nil
	return finding.AtMost(ceiling), kept
}

package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// mostUnitsNamed keeps the note on a widely shared base to a few lines.
const mostUnitsNamed = 25

func merge(outcomes []outcome) *Result {
	result := &Result{InPart: map[string]bool{}, Deployed: map[string]bool{}}
	var all []unitFinding
	for _, out := range outcomes {
		all = append(all, out.findings...)
		result.Files = append(result.Files, out.files...)
		for _, file := range out.files {
			if out.inPart {
				result.InPart[file.Path] = true
			}
			if out.deployed {
				result.Deployed[file.Path] = true
			}
		}
		if out.checked != nil {
			checked := *out.checked
			for _, finding := range out.findings {
				checked.Findings = append(checked.Findings, finding.Finding)
			}
			result.Units = append(result.Units, checked)
		}
		result.Counts.Add(out.counts)
	}
	slices.SortFunc(result.Files, func(a, b *source.File) int { return cmp.Compare(a.Path, b.Path) })
	result.Files = slices.CompactFunc(result.Files, func(a, b *source.File) bool { return a.Path == b.Path })

	shareSecrecy(all)
	slices.SortStableFunc(all, func(a, b unitFinding) int { return cmp.Or(compareFaults(a, b), cmp.Compare(a.unit, b.unit)) })
	kindsNoted := map[string]bool{}
	for len(all) > 0 {
		same := 1
		for same < len(all) && compareFaults(all[0], all[same]) == 0 {
			same++
		}
		finding := mergeEqual(all[:same])
		all = all[same:]
		// A kind without a schema is one note, on the first object of that kind.
		if finding.Rule == model.RuleMissingSchema {
			if kindsNoted[finding.Message] {
				continue
			}
			kindsNoted[finding.Message] = true
		}
		result.Findings = append(result.Findings, finding)
	}
	result.Findings = withoutIdleNotes(withoutYielding(result.Findings))
	return result
}

// withoutYielding keeps one finding of a yielding rule on a line, and none where
// another rule has found the fault.
func withoutYielding(findings []model.Finding) []model.Finding {
	type line struct {
		path   string
		number int
	}
	lineOf := func(f model.Finding) line { return line{f.Span.File.Path, f.Span.From().Line} }
	if !slices.ContainsFunc(findings, func(f model.Finding) bool { return f.Rule.Yields() }) {
		return findings
	}
	taken := map[line]bool{}
	for _, finding := range findings {
		if !finding.Rule.Yields() && finding.Rule.Level > model.Note {
			taken[lineOf(finding)] = true
		}
	}
	return slices.DeleteFunc(findings, func(f model.Finding) (isTaken bool) {
		if f.Rule.Yields() {
			isTaken, taken[lineOf(f)] = taken[lineOf(f)], true
		}
		return isTaken
	})
}

// withoutIdleNotes drops the notes on unknown values that another finding makes
// needless, by pointing at the same text or at a part of it.
func withoutIdleNotes(findings []model.Finding) []model.Finding {
	kept := make([]model.Finding, 0, len(findings))
	for i, finding := range findings {
		within := func(other model.Finding) bool {
			return other.Span.File.Path == finding.Span.File.Path && other.Span.Start >= finding.Span.Start && other.Span.End <= finding.Span.End
		}
		// The findings are sorted by place, so such a one is a neighbour.
		before := len(kept) > 0 && within(kept[len(kept)-1]) && kept[len(kept)-1].Rule != model.RuleUnknownValue
		after := i+1 < len(findings) && within(findings[i+1]) && findings[i+1].Span != finding.Span
		if finding.Rule != model.RuleUnknownValue || !before && !after {
			kept = append(kept, finding)
		}
	}
	return kept
}

func compareFaults(a, b unitFinding) int {
	return cmp.Or(cmp.Compare(a.Span.File.Path, b.Span.File.Path), cmp.Compare(a.Span.Start, b.Span.Start),
		cmp.Compare(a.Rule.ID, b.Rule.ID), cmp.Compare(a.Message, b.Message))
}

// mergeEqual makes one finding of a fault that several units reach.
func mergeEqual(equal []unitFinding) model.Finding {
	// It is as grave as it is in any unit.
	finding := slices.MinFunc(equal, func(a, b unitFinding) int { return cmp.Compare(a.Lowered, b.Lowered) }).Finding
	var units []string
	for _, other := range equal {
		if other.unit != "" {
			units = append(units, other.unit)
		}
		if !slices.Equal(finding.Hidden, other.Hidden) {
			finding.Hidden = slices.Concat(finding.Hidden, other.Hidden)
		}
		// A fix must be sure in every unit that shares the line.
		finding.Edits = model.MergeEdits(finding.Edits, other.Edits)
	}
	finding.Notes = append(slices.Clip(finding.Notes), whereItHolds(equal)...)
	if units = slices.Compact(units); len(units) > 0 {
		names := strings.Join(units[:min(len(units), mostUnitsNamed)], ", ")
		if len(units) > mostUnitsNamed {
			names += fmt.Sprintf(" and %d more", len(units)-mostUnitsNamed)
		}
		finding.Notes = append(slices.Clip(finding.Notes), source.Related{Message: "found in " + names})
	}
	if finding.Excuse != "" {
		finding.Notes = append(slices.Clip(finding.Notes), source.Related{Message: "is not an error, because " + finding.Excuse})
	}
	return finding
}

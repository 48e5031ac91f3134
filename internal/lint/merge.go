package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/source"
)

// mostUnitsNamed keeps the note on a widely shared base to a few lines.
const mostUnitsNamed = 25

func merge(outcomes []outcome) *Result {
	result := &Result{}
	var all []unitFinding
	for _, out := range outcomes {
		all = append(all, out.findings...)
		result.Files = append(result.Files, out.files...)
		result.Counts.Builds += out.counts.Builds
		result.Counts.Objects += out.counts.Objects
		result.Counts.WithoutSchema += out.counts.WithoutSchema
		result.Counts.Skipped += out.counts.Skipped
	}
	slices.SortFunc(result.Files, func(a, b *source.File) int { return cmp.Compare(a.Path, b.Path) })
	result.Files = slices.Compact(result.Files)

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
	return result
}

func compareFaults(a, b unitFinding) int {
	return cmp.Or(cmp.Compare(a.Span.File.Path, b.Span.File.Path), cmp.Compare(a.Span.Start, b.Span.Start),
		cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
}

// mergeEqual makes one finding of a fault that several units reach.
func mergeEqual(equal []unitFinding) model.Finding {
	finding := equal[0].Finding
	var units []string
	for _, other := range equal {
		if other.unit != "" {
			units = append(units, other.unit)
		}
		// A fix must be sure in every unit that shares the line.
		if len(other.Edits) == 0 {
			finding.Edits = nil
		}
	}
	if units = slices.Compact(units); len(units) > 0 {
		names := strings.Join(units[:min(len(units), mostUnitsNamed)], ", ")
		if len(units) > mostUnitsNamed {
			names += fmt.Sprintf(" and %d more", len(units)-mostUnitsNamed)
		}
		finding.Notes = append(slices.Clip(finding.Notes), source.Related{Message: "found in " + names})
	}
	return finding
}

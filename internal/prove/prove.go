// Package prove tries the edits of findings before anyone is given them. It lays
// them over the repository, has the engine build again what they reach, and keeps
// a repair only if its finding goes, no finding appears, and the objects differ
// only as the repair intends.
package prove

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/findings/fix"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Withheld is a finding that has lost its edits.
type Withheld struct {
	At source.Span
	// Note says why, and is also the finding's last note.
	Note string
}

// One returns a finding as it is if its edits are safe, and else without them and
// with a note that says why. files is the state of the repository that the engine
// is in, and is in again on return, even after an error. What the edits reach is
// built anew when it is next needed.
func One(ctx context.Context, e *engine.Engine, files fs.FS, finding model.Finding) (model.Finding, error) {
	findings := []model.Finding{finding}
	if _, err := All(ctx, e, files, findings); err != nil {
		return model.Finding{}, err
	}
	return findings[0], nil
}

// All is One for many findings, which it changes in place. The edits that it leaves
// can be made together. It takes one trial if all are safe.
func All(ctx context.Context, e *engine.Engine, files fs.FS, findings []model.Finding) (withheld []Withheld, err error) {
	of, repairs := repairsOf(findings)
	if len(repairs) > 0 {
		b := newBench(e, files)
		defer b.clear()
		if err := b.search(ctx, repairs); err != nil {
			return nil, err
		}
	}
	for i, r := range of {
		if r != nil && r.objection != "" {
			finding, note := &findings[i], "not repaired, because the edit "+r.objection
			finding.Edits, finding.Notes = nil, append(slices.Clip(finding.Notes), source.Related{Message: note})
			withheld = append(withheld, Withheld{finding.Span, note})
		}
	}
	return withheld, nil
}

// A repair is the edits that one or more findings offer.
type repair struct {
	fix.Repair
	intent   model.Intent
	findings []model.Finding
	// fields are those at fault, in any finding that offers these edits.
	fields []source.Path
	// retitles is set once it is seen to change what kind of object something is.
	retitles bool
	// objection completes "the edit ...", and is empty while nothing speaks against it.
	objection string
}

func (r *repair) path() string { return r.File().Path }

func (r *repair) isOfError() bool {
	return slices.ContainsFunc(r.findings, func(f model.Finding) bool { return min(f.Rule.Level, f.Ceiling()) == model.Error })
}

func compareRepairs(a, b fix.Repair) int {
	return cmp.Or(strings.Compare(a.File().Path, b.File().Path), slices.CompareFunc(a, b, func(a, b model.Edit) int {
		return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End), strings.Compare(a.Text, b.Text))
	}))
}

// repairsOf returns each finding's repair or nil, and those to try, sorted and apart.
func repairsOf(findings []model.Finding) (of, toTry []*repair) {
	of = make([]*repair, len(findings))
	var usable []int
	for i, finding := range findings {
		if edits, isRepair := fix.NewRepair(finding.Edits); isRepair {
			of[i], usable = &repair{Repair: edits, intent: edits[0].Intent}, append(usable, i)
		} else if len(finding.Edits) > 0 {
			of[i] = &repair{objection: "overlaps itself, or is not within one of the repository's files"}
		}
	}
	slices.SortStableFunc(usable, func(a, b int) int { return compareRepairs(of[a].Repair, of[b].Repair) })
	var last *repair
	for _, i := range usable {
		switch r := of[i]; {
		case last != nil && compareRepairs(last.Repair, r.Repair) == 0:
			of[i] = last
		case last != nil && last.path() == r.path() && r.Start() <= last.End():
			r.objection = "overlaps that of another finding"
		default:
			last, toTry = r, append(toTry, r)
		}
		of[i].findings = append(of[i].findings, findings[i])
	}
	return of, toTry
}

// learnFields reads the fields at fault from all the findings that there are, since
// one value may be wrong in several.
func learnFields(repairs []*repair, findings []model.Finding) {
	for _, finding := range findings {
		edits, isRepair := fix.NewRepair(finding.Edits)
		if !isRepair {
			continue
		}
		if i, found := slices.BinarySearchFunc(repairs, edits, func(r *repair, edits fix.Repair) int { return compareRepairs(r.Repair, edits) }); found {
			repairs[i].fields = append(repairs[i].fields, edits[0].Intent.Fields...)
		}
	}
}

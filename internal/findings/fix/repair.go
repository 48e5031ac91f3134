package fix

import (
	"cmp"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Repair is the edits of one finding: in one file, in order and apart.
type Repair []model.Edit

// NewRepair sorts edits, and reports whether they make a Repair.
func NewRepair(edits []model.Edit) (Repair, bool) {
	r := Repair(slices.SortedStableFunc(slices.Values(edits), func(a, b model.Edit) int { return cmp.Compare(a.Span.Start, b.Span.Start) }))
	if len(r) == 0 || r[0].Span.IsZero() || r.File().External {
		return nil, false
	}
	for i := 1; i < len(r); i++ {
		if r[i].Span.File != r.File() || r[i].Span.Start < r[i-1].Span.End {
			return nil, false
		}
	}
	return r, true
}

// File returns the file that is edited.
func (r Repair) File() *source.File { return r[0].Span.File }

// Start is the offset at which the first edit starts.
func (r Repair) Start() int { return r[0].Span.Start }

// End is the offset at which the last edit ends.
func (r Repair) End() int { return r[len(r)-1].Span.End }

// apart sorts repairs, and drops each that overlaps or touches an earlier one.
func apart(repairs []Repair) (kept []Repair) {
	slices.SortStableFunc(repairs, func(a, b Repair) int { return cmp.Compare(a.Start(), b.Start()) })
	for _, r := range repairs {
		if len(kept) == 0 || r.Start() > kept[len(kept)-1].End() {
			kept = append(kept, r)
		}
	}
	return kept
}

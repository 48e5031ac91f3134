// Package updates judges a change against its base: what the live cluster will
// refuse, what will be deleted, and what breaks the users of a CRD.
package updates

import (
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/change"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var (
	ruleRejected      = model.OfChange(model.Documented("rejected-update"))
	ruleDeleted       = model.OfChange(model.Documented("deleted-data"))
	ruleRemovedTarget = model.OfChange(model.Yielding(model.Documented("removed-target")))
	ruleBreakingCRD   = model.OfChange(model.ForAuthors("breaking-crd-change"))
)

// Analyzer reports the rules rejected-update, deleted-data, breaking-crd-change,
// removed-target and not-compared. It does nothing in a run without a base.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "updates",
	Doc:      "report what a change does to the objects that its base has deployed",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleRejected, ruleDeleted, ruleBreakingCRD, ruleRemovedTarget, model.RuleNotCompared)

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	if in.Change == nil {
		return nil, nil
	}
	unit := in.Change.Of(in.Unit)
	if unit == nil {
		return nil, nil
	}
	kinds := map[string]bool{} // the settings may skip some
	for _, object := range in.Objects {
		kinds[object.Kind()] = true
	}
	judge := &judge{Scope: in}
	for _, pair := range unit.Pairs {
		if !kinds[pair.New.Kind()] || pair.New.Partial {
			continue
		}
		scope.Report(pass, removedTargets(in.Change, pair.New)...)
		if !pair.IsChanged() || pair.Old.Partial || !pair.Old.Unit.Purpose.Use.IsApplied() {
			continue
		}
		if in.Enabled(ruleRejected) {
			scope.Report(pass, judge.rejected(pair)...)
		}
		if _, _, isCRD := pair.New.Defines(); isCRD {
			scope.Report(pass, breakages(in.Change, pair)...)
		}
	}
	scope.Report(pass, deletions(in.Change)[unit]...)
	scope.Report(pass, notCompared(in.Change, unit)...)
	return nil, nil
}

// notCompared says when the base's half is missing. A unit that fails now has its own finding.
func notCompared(c *change.Comparison, unit *change.Unit) []model.Finding {
	at := slices.IndexFunc(unit.Twins, (*change.Unit).IsFaulty)
	if at < 0 || slices.ContainsFunc(unit.Twins[at].Twins, (*change.Unit).IsFaulty) {
		return nil
	}
	fault, _ := unit.Twins[at].Fault()
	return []model.Finding{{
		Rule: model.RuleNotCompared, Message: "not checked as an update, because it could not be built in full as the base has it",
		Notes: []source.Related{{Message: "in the base: " + c.Scrub(unit.Twins[at], fault.Message, fault.Span)}},
	}}
}

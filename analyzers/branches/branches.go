// Package branches checks the parts of a chart's templates that its values switch off.
package branches

import (
	"fmt"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/apiversion"
	"github.com/kval-lint/kval-lint/analyzers/conformance"
	"github.com/kval-lint/kval-lint/analyzers/customresource"
	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/analyzers/unknownfield"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var rule = model.Yielding(model.ForAuthors("broken-branch"))

// Analyzer flips the switches of each chart in the repository.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "branches",
	Doc:      "find what is wrong in a chart once its switches are flipped",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, rule)

// judges give the API server's verdict.
var judges = []*analysis.Analyzer{apiversion.Analyzer, conformance.Analyzer, customresource.Analyzer, unknownfield.Analyzer}

// A fault is something that no value can mend.
type fault struct {
	switches helm.Switches
	findings func() []model.Finding
}

// run looks for faults with many switches flipped at once, and reports those that
// are still there with only the switches that lead to them.
func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	render, isRender := model.StageOf[*helm.Render](in.Unit)
	if !isRender || !render.HasBranches() {
		return nil, nil
	}
	var suspects []helm.Switches
	left := render.EachTrial(in.Context, func(trial *helm.Trial) {
		for _, found := range faults(in, trial) {
			if !slices.ContainsFunc(suspects, isSameAs(found.switches)) {
				suspects = append(suspects, found.switches)
			}
		}
	})
	c := confirmer{in, render, map[string][]model.Finding{}}
	for _, switches := range suspects[:min(len(suspects), limits.SwitchedRenders)] {
		for _, finding := range c.findings(switches) {
			finding.Message = fmt.Sprintf("with %s: %s", c.fewest(switches, finding), finding.Message)
			finding.Rule, finding.Edits = rule, nil
			scope.Report(pass, finding)
		}
	}
	if left += max(len(suspects)-limits.SwitchedRenders, 0); left > 0 {
		message := fmt.Sprintf("%d branches of the templates are not checked, as that takes more than the limit of %d renders", left, limits.SwitchedRenders)
		scope.Report(pass, model.At(render.Release.Place(), model.RuleNotChecked, message))
	}
	return nil, nil
}

func isSameAs(switches helm.Switches) func(helm.Switches) bool {
	return func(other helm.Switches) bool { return other.String() == switches.String() }
}

// A confirmer renders a chart with a few switches at a time.
type confirmer struct {
	in     *scope.Scope
	render *helm.Render
	found  map[string][]model.Finding
}

func (c confirmer) findings(switches helm.Switches) []model.Finding {
	findings, isKnown := c.found[switches.String()]
	if isKnown || len(switches) == 0 {
		return findings
	}
	if trial := c.render.Try(c.in.Context, switches); trial != nil {
		for _, found := range faults(c.in, trial) {
			findings = append(findings, found.findings()...)
		}
	}
	findings = slices.DeleteFunc(findings, func(f model.Finding) bool { return !isRefusal(f) || f.Span.File.External })
	c.found[switches.String()] = findings
	return findings
}

// fewest leaves out the switches that a finding does not need.
func (c confirmer) fewest(switches helm.Switches, finding model.Finding) helm.Switches {
	for i := len(switches) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(switches), i, i+1); has(c.findings(fewer), finding) {
			switches = fewer
		}
	}
	return switches
}

func has(findings []model.Finding, finding model.Finding) bool {
	return slices.ContainsFunc(findings, func(other model.Finding) bool { return other.Span == finding.Span && other.Message == finding.Message })
}

func isRefusal(finding model.Finding) bool {
	return min(finding.Rule.Level, finding.Ceiling()) == model.Error && finding.Rule != model.RuleCrash && finding.Rule != model.RuleLimit
}

// faults lists what the trial's switches bring about, and no other value can mend.
func faults(in *scope.Scope, trial *helm.Trial) (found []fault) {
	for _, broken := range trial.Breaks() {
		if !broken.WantsValue {
			found = append(found, fault{broken.Switches, broken.Findings})
		}
	}
	// These hold for an object however it is completed.
	alone := sync.OnceValue(func() []model.Finding { return in.Judge(partial(trial.Objects), judges...) })
	for _, finding := range in.Judge(trial.Objects, judges...) {
		field, isField := trial.Field(finding.Span)
		if isField && isRefusal(finding) && isForEveryValue(finding, field, alone) {
			found = append(found, fault{field.Switches(), func() []model.Finding { return []model.Finding{traced(finding, field)} }})
		}
	}
	return slices.DeleteFunc(found, func(f fault) bool { return len(f.switches) == 0 })
}

func isForEveryValue(finding model.Finding, field helm.Field, alone func() []model.Finding) bool {
	switch {
	case finding.Rule == model.RuleUnknownField:
		return !field.ContinuesALoop()
	case field.ReadsMisspelling():
		return true
	case field.IsTheInstallers():
		return false
	case has(alone(), finding):
		return true
	case finding.Rule == model.RuleMissingField:
		return !field.MayGain()
	}
	// Another field may be what is wrong, such as a switch that this one excludes.
	return field.HasFixedSurroundings()
}

func partial(objects []*model.Object) []*model.Object {
	copies := make([]*model.Object, len(objects))
	for i, object := range objects {
		copies[i] = &model.Object{Data: object.Data, Origin: object.Origin, Partial: true}
	}
	return copies
}

// traced moves a finding from the output to the chart.
func traced(finding model.Finding, field helm.Field) model.Finding {
	location := field.Locate()
	if field.ReadsMisspelling() {
		location.Trust = source.Derived // it is not the installer's to set
	}
	moved := model.At(location, finding.Rule, finding.Message)
	moved.Help = finding.Help
	inOutput := func(note source.Related) bool { return !note.Span.IsZero() }
	moved.Notes = append(slices.DeleteFunc(slices.Clone(finding.Notes), inOutput), moved.Notes...)
	return moved
}

// Package references reports valid objects that do not fit together. That an object
// is absent proves nothing, so it speaks only when the target is here and
// contradicts the reference, or when something here shows the slip.
package references

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var (
	ruleBroken    = model.Documented("broken-reference")
	ruleSelector  = model.Documented("selects-nothing")
	ruleCycle     = model.Documented("dependency-cycle")
	ruleDuplicate = model.Documented("duplicate-object")
	ruleTooEarly  = model.Documented("applied-too-early")
)

// Analyzer reports the rules broken-reference, selects-nothing, dependency-cycle,
// duplicate-object and applied-too-early.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "references",
	Doc:      "report objects of one cluster that do not fit together",
	Requires: []*analysis.Analyzer{objects.Analyzer, objects.Together},
	Run:      run,
}, ruleBroken, ruleSelector, ruleCycle, ruleDuplicate, ruleTooEarly)

// A check is the analysis of one unit.
type check struct {
	*scope.Scope
	targets *reference.Index
}

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	if !in.Purpose.Use.IsApplied() {
		return nil, nil
	}
	c := check{in, reference.In(in.Cluster)}
	for _, object := range in.Objects {
		m := model.Member{Object: object, Unit: in.Unit}
		if !isFinal(m) {
			continue
		}
		for _, ref := range reference.Of(m) {
			c.reference(ref)
		}
		if selector, selects := reference.SelectorOf(m); selects {
			c.selector(selector)
		}
		c.probes(m)
		c.cycle(m)
		c.duplicate(m)
	}
	return nil, nil
}

func (c check) reference(ref reference.Reference) {
	if ref.Optional || model.AnyPlaceholder(ref.To.Name, ref.To.Place.Namespace) && len(c.targets.Resolve(ref.To)) == 0 {
		return
	}
	switch targets := c.targets.Resolve(ref.To); {
	case len(targets) == 0:
		c.absent(ref)
	case !slices.ContainsFunc(targets, func(t *reference.Target) bool { return !isFinal(t.Member) }):
		c.parts(ref, targets)
		c.environment(ref, targets)
		c.order(ref, targets)
	}
}

// isFinal is false for an object that something which is not at hand may change.
func isFinal(m model.Member) bool {
	if m.Partial || m.MayBePatch {
		return false
	}
	for _, stage := range m.Unit.Stages {
		if render, isRender := stage.(*helm.Render); isRender && render.Incomplete {
			return false
		}
	}
	return true
}

// An end is a field of a finding, with what is said of it.
type end struct {
	object *model.Object
	path   source.Path
	says   string
}

// locate passes over a chart's helper, which spells the names of many objects, for
// the line that calls it.
func (e end) locate() source.Location {
	at := e.object.Origin.Locate(e.path, source.Value)
	if at.Trust == source.Derived && !at.Span.IsZero() && path.Ext(at.Span.File.Path) == ".tpl" {
		return e.object.Origin.Locate(e.path, source.Key).AtMost(at.Trust)
	}
	return at
}

// report makes a finding of its own end and the others. There is none if one of them
// hangs on what is not known.
func (c check) report(rule *model.Rule, own end, help string, others ...end) {
	at := own.locate()
	finding := model.At(at, rule, own.says)
	finding.About, finding.Help = own.object, help
	for _, other := range others {
		there := other.locate()
		if there.Trust == source.Unknown {
			return
		}
		finding.Notes = append(finding.Notes, source.Related{Span: there.Span, Message: other.says})
	}
	if at.Trust != source.Unknown {
		c.Findings = append(c.Findings, finding)
	}
}

// describe leaves out a generator's hash, which differs between overlays.
func describe(id reference.ID) string {
	return fmt.Sprintf("%s %q", id.Kind.Name, ledger.WithoutHash(id.Name))
}

func definition(t *reference.Target) end {
	if t.IsMade() {
		return end{t.Object, t.Path, fmt.Sprintf("has the %s make %s", t.Kind(), describe(t.ID))}
	}
	return end{t.Object, t.Path, "defines " + describe(t.ID)}
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// Package objects gives an analyzer the Kubernetes objects of one unit: a plain
// file, a kustomize build or a chart render. It is to kval-lint what package
// inspect is to Go analyzers.
//
// List [Analyzer] in Requires, read the objects with [Of], and report on the
// range of a field. The range is in the file that a person wrote, however many
// patches and templates lie between, and the finding gets the notes of that trace.
// Pass the analyzer to driver.Main, and test it with package wanttest.
package objects

import (
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// Analyzer provides the objects, which are read with [Of].
var Analyzer = scope.Root

// Together is required, besides [Analyzer], by an analyzer that calls [Find] or
// [OfKind]. It then runs for each unit once the whole cluster is built.
var Together = scope.Together

// A Rule has an ID, a one-sentence Summary, a Help page in Markdown and a default Level.
type Rule = model.Rule

// The levels of a rule.
const (
	Note    = model.Note
	Warning = model.Warning
	Error   = model.Error
)

// Declare gives an analyzer its rules, and returns it. A diagnostic's Category is
// the ID of its rule, and defaults to the first. Without Declare, an analyzer has
// one rule: a warning with its Name and Doc.
func Declare(analyzer *analysis.Analyzer, rules ...*Rule) *analysis.Analyzer {
	return scope.Declare(analyzer, rules...)
}

// Enabled reports whether a rule is on for any path. An analyzer whose rules are
// all off does not run at all.
func Enabled(pass *analysis.Pass, rule *Rule) bool { return scope.Of(pass).Enabled(rule) }

// Report reports a finding of a rule. Further notes are in related, whose
// messages read on from their place, as in "defines the Service".
func Report(pass *analysis.Pass, rule *Rule, at analysis.Range, message, help string, related ...analysis.RelatedInformation) {
	pass.Report(analysis.Diagnostic{
		Category: rule.ID, Pos: at.Pos(), End: at.End(), Message: message, Related: related,
		SuggestedFixes: []analysis.SuggestedFix{{Message: help}},
	})
}

// Of returns the objects of the unit.
func Of(pass *analysis.Pass) []*Object {
	s := scope.Of(pass)
	objects := make([]*Object, len(s.Objects))
	for i, object := range s.Objects {
		objects[i] = &Object{member: model.Member{Object: object, Unit: s.Unit}, scope: s}
	}
	return objects
}

// Find returns the cluster's objects with a kind, namespace and name. There may be
// several, and that there is none proves nothing: it may be made elsewhere.
func Find(pass *analysis.Pass, kind, namespace, name string) []*Object {
	return wrap(pass, cluster(pass).Find(kind, namespace, name))
}

// OfKind returns the cluster's objects of a kind.
func OfKind(pass *analysis.Pass, kind string) []*Object {
	return wrap(pass, cluster(pass).OfKind(kind))
}

func cluster(pass *analysis.Pass) *model.Cluster {
	if scope.Of(pass).Cluster == nil {
		panic("an analyzer that looks up other objects must require objects.Together")
	}
	return scope.Of(pass).Cluster
}

func wrap(pass *analysis.Pass, members []model.Member) []*Object {
	objects := make([]*Object, len(members))
	for i, member := range members {
		objects[i] = &Object{member: member, scope: scope.Of(pass)}
	}
	return objects
}

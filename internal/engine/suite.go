package engine

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/change"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/target"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// A suite runs analyzers over units.
type suite struct {
	// first and second hold the analyzers of each pass, each after those that it
	// requires. One whose rules are all off is left out.
	first, second []*analysis.Analyzer
	enabled       func(*model.Rule) bool
	skip, reject  []string
	// change is set once the repository has been compared with a base.
	change *change.Comparison
}

func newSuite(options Options) (*suite, error) {
	if err := analysis.Validate(options.Analyzers); err != nil {
		return nil, fmt.Errorf("invalid analyzers: %w", err)
	}
	s := &suite{enabled: options.Enabled, skip: options.SkipKinds, reject: options.RejectKinds}
	if s.enabled == nil {
		s.enabled = func(*model.Rule) bool { return true }
	}
	for _, analyzer := range options.Analyzers {
		switch {
		case !slices.ContainsFunc(scope.RulesOf(analyzer), s.enabled):
		case looksAcross(analyzer):
			s.second = withRequired(s.second, analyzer)
		default:
			s.first = withRequired(s.first, analyzer)
		}
	}
	return s, nil
}

func looksAcross(analyzer *analysis.Analyzer) bool {
	return analyzer == scope.Together || slices.ContainsFunc(analyzer.Requires, looksAcross)
}

func withRequired(ordered []*analysis.Analyzer, analyzer *analysis.Analyzer) []*analysis.Analyzer {
	if analyzer == scope.Root || analyzer == scope.Together || slices.Contains(ordered, analyzer) {
		return ordered
	}
	for _, required := range analyzer.Requires {
		ordered = withRequired(ordered, required)
	}
	return append(ordered, analyzer)
}

// judge is the first pass over a unit. What failed in its build is reported
// whichever analyzers there are, as type errors are in Go.
func (s *suite) judge(ctx context.Context, server *target.Server, unit *model.Unit) (out outcome) {
	for _, part := range append([]*model.Unit{unit}, unit.Charts...) {
		in := s.newScope(ctx, server, part, unit.Deployment)
		in.Findings = slices.Clone(part.Problems)
		for _, doc := range part.Documents {
			if doc.Err != nil {
				in.Findings = append(in.Findings, model.SyntaxFinding(doc.Err))
			}
		}
		analyze(in, s.first)
		out.findings = append(out.findings, finish(in.Unit, in.Findings)...)
		out.counts.Add(count(part, in))
	}
	guard(out.findings, unit.Gate)
	return out
}

// judgeTogether is the second pass over a unit.
func (s *suite) judgeTogether(ctx context.Context, server *target.Server, unit *model.Unit, cluster *model.Cluster) []unitFinding {
	in := s.newScope(ctx, server, unit, unit.Deployment)
	in.Cluster = cluster
	analyze(in, s.second)
	findings := finish(in.Unit, in.Findings)
	guard(findings, unit.Gate)
	return findings
}

// newScope takes the skipped and rejected kinds out of a unit.
func (s *suite) newScope(ctx context.Context, server *target.Server, unit *model.Unit, deployment *model.Deployment) *scope.Scope {
	in := &scope.Scope{Unit: unit, Context: ctx, Server: server, Enabled: s.enabled, Change: s.change}
	in.Judge = func(objects []*model.Object, analyzers ...*analysis.Analyzer) []model.Finding {
		var ordered []*analysis.Analyzer
		for _, analyzer := range analyzers {
			ordered = withRequired(ordered, analyzer)
		}
		other := s.newScope(ctx, server, &model.Unit{Deployment: deployment, Objects: objects}, deployment)
		analyze(other, ordered)
		return other.Findings
	}
	if len(s.skip)+len(s.reject) == 0 && unit.Deployment == deployment {
		return in
	}
	in.Unit = unit.Copy()
	in.Deployment = deployment
	in.Objects = slices.DeleteFunc(in.Objects, func(object *model.Object) bool {
		listed := func(kinds []string) bool {
			return slices.Contains(kinds, object.Kind()) || slices.Contains(kinds, object.APIVersion()+"/"+object.Kind())
		}
		if listed(s.reject) && !listed(s.skip) {
			in.Rejected = append(in.Rejected, object)
		}
		return listed(s.skip) || listed(s.reject)
	})
	return in
}

func analyze(in *scope.Scope, ordered []*analysis.Analyzer) {
	results := map[*analysis.Analyzer]any{scope.Root: in, scope.Together: nil}
	// A pass lasts only as long as its analyzer runs, so one is refilled for each.
	pass := &analysis.Pass{}
	report := func(diagnostic analysis.Diagnostic) { in.Diagnose(pass.Analyzer, diagnostic) }
	for _, analyzer := range ordered {
		if slices.ContainsFunc(analyzer.Requires, func(needed *analysis.Analyzer) bool { _, ran := results[needed]; return !ran }) {
			continue // the prerequisite's failure is already a finding
		}
		*pass = analysis.Pass{Analyzer: analyzer, Fset: in.FileSet(), ResultOf: results, Report: report}
		result, err := runGuarded(pass)
		if err != nil {
			in.Findings = append(in.Findings, model.Crash(source.Span{}, fmt.Errorf("%s: %w", analyzer.Name, err)))
			continue
		}
		results[analyzer] = result
	}
}

func runGuarded(pass *analysis.Pass) (result any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return pass.Analyzer.Run(pass)
}

func count(unit *model.Unit, in *scope.Scope) model.Counts {
	counts := model.Counts{Objects: len(unit.Objects), Skipped: len(unit.Objects) - len(in.Objects) - len(in.Rejected)}
	if len(model.StagesOf[*helm.Render](unit))+len(model.StagesOf[*kustomize.Build](unit)) > 0 {
		counts.Builds++
	}
	for _, judged := range in.VerdictsSoFar() {
		switch judged.Basis {
		case kube.OtherTool:
			counts.Objects--
		case kube.NoSchema:
			if _, found := in.Server.CatalogSchema(judged.Object); !found {
				counts.WithoutSchema++
			}
		}
	}
	return counts
}

// Package scope is what an analyzer's pass is given: one unit, and what the run
// knows around it. Package analyzers/objects is its public face.
package scope

import (
	"context"
	"errors"
	"go/token"
	"reflect"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/change"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// Root is the prerequisite of every analyzer. The engine supplies its result, a
// *Scope, in place of running it.
var Root = &analysis.Analyzer{
	Name:       "objects",
	Doc:        "provide the Kubernetes objects of a unit to later analyzers",
	ResultType: reflect.TypeFor[*Scope](),
	Run:        onlyUnderOwnDriver,
}

// Together is the prerequisite of the analyzers that look across a cluster. They
// run in a second pass, once all its units are built.
var Together = &analysis.Analyzer{
	Name:     "cluster",
	Doc:      "wait until every unit of the cluster is built",
	Requires: []*analysis.Analyzer{Root},
	Run:      onlyUnderOwnDriver,
}

func onlyUnderOwnDriver(*analysis.Pass) (any, error) {
	return nil, errors.New("kval-lint's analyzers run only under its own driver")
}

// A Scope is one unit under analysis. It serves one goroutine.
type Scope struct {
	*model.Unit
	// Context ends when the run is cancelled.
	Context context.Context
	Server  *target.Server
	// Cluster is set in the second pass.
	Cluster *model.Cluster
	// Change is set in a run that has a base.
	Change *change.Comparison
	// Rejected are the objects of the kinds that the settings refuse. They are not
	// among the unit's Objects.
	Rejected []*model.Object
	// Enabled reports whether a rule is on for any path.
	Enabled func(*model.Rule) bool
	// Judge returns what some analyzers would find in other objects than the unit's.
	Judge func(objects []*model.Object, analyzers ...*analysis.Analyzer) []model.Finding
	// Findings are those reported so far.
	Findings []model.Finding

	verdicts []kube.Judged
	positions
}

// Of returns the scope of a pass whose analyzer requires Root.
func Of(pass *analysis.Pass) *Scope { return pass.ResultOf[Root].(*Scope) }

// Report reports findings. Unlike a diagnostic, a finding needs no token.Pos.
func Report(pass *analysis.Pass, findings ...model.Finding) {
	scope := Of(pass)
	scope.Findings = append(scope.Findings, findings...)
}

// Verdicts returns the API server's verdict on each object, in the unit's order.
func (s *Scope) Verdicts() []kube.Judged {
	if s.verdicts == nil {
		var crashes []model.Finding
		s.verdicts, crashes = kube.JudgeAll(s.Server, s.Unit)
		s.Findings = append(s.Findings, crashes...)
	}
	return s.verdicts
}

// VerdictsSoFar is Verdicts if an analyzer has asked for them, and else empty.
func (s *Scope) VerdictsSoFar() []kube.Judged { return s.verdicts }

// FileSet holds the files that ranges have pointed into so far.
func (s *Scope) FileSet() *token.FileSet {
	if s.fset == nil {
		s.fset = token.NewFileSet()
	}
	return s.fset
}

// declared holds each analyzer's rules, for which analysis.Analyzer has no field.
var declared sync.Map

// Declare makes an analyzer the owner of some rules, and returns it.
func Declare(analyzer *analysis.Analyzer, rules ...*model.Rule) *analysis.Analyzer {
	declared.Store(analyzer, rules)
	return analyzer
}

// RulesOf returns an analyzer's rules. One that declares none has a single rule,
// which is a warning named after it.
func RulesOf(analyzer *analysis.Analyzer) []*model.Rule {
	rules, known := declared.Load(analyzer)
	if !known {
		summary, _, _ := strings.Cut(analyzer.Doc, "\n\n")
		own := &model.Rule{ID: analyzer.Name, Summary: strings.Join(strings.Fields(summary), " "), Help: analyzer.Doc, Level: model.Warning}
		rules, _ = declared.LoadOrStore(analyzer, []*model.Rule{own})
	}
	return rules.([]*model.Rule)
}

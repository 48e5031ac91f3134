package engine

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube"
)

// A suite runs analyzers over units.
type suite struct {
	// ordered holds each analyzer after those that it requires.
	ordered      []*analysis.Analyzer
	cluster      *model.Cluster
	skip, reject []string
}

func newSuite(options Options) (*suite, error) {
	if err := analysis.Validate(options.Analyzers); err != nil {
		return nil, fmt.Errorf("invalid analyzers: %w", err)
	}
	s := &suite{skip: options.SkipKinds, reject: options.RejectKinds}
	s.add(options.Analyzers)
	return s, nil
}

func (s *suite) add(analyzers []*analysis.Analyzer) {
	for _, analyzer := range analyzers {
		if analyzer != model.Root && !slices.Contains(s.ordered, analyzer) {
			s.add(analyzer.Requires)
			s.ordered = append(s.ordered, analyzer)
		}
	}
}

// An outcome is what one job adds to the result.
type outcome struct {
	findings []unitFinding
	files    []*source.File
	counts   Counts
}

type unitFinding struct {
	model.Finding
	unit string
}

// notFaults say what could not be checked, which is no news of a switched-off file.
var notFaults = []string{model.RuleMissingSchema, model.RuleMissingInput, model.RuleUnknownValue, model.RuleNotChecked}

func (s *suite) runJob(ctx context.Context, job *model.Job, selection *selection) outcome {
	var out outcome
	units := job.Units(ctx)
	for _, unit := range units {
		for _, finding := range s.analyze(unit, &out.counts) {
			if finding.Span.IsZero() {
				finding.Span = selection.plan.Repo.Head(job.Home)
			}
			if unit.Name == "" && selection.plan.Role(job.Home) == model.Fragment {
				if slices.Contains(notFaults, finding.Rule) {
					continue
				}
				finding.Rule, finding.Message = "inactive-patch", "in a file that no build uses: "+finding.Message
			}
			if !finding.Span.File.External && selection.reports(job, finding.Span.File.Path) {
				out.findings = append(out.findings, unitFinding{finding, unit.Name})
			}
		}
	}
	if len(units) > 0 {
		for _, name := range selection.plan.Files(job) {
			if file := selection.plan.Repo.Loaded(name); file != nil && selection.has(name) && !selection.excluded(name) {
				out.files = append(out.files, file)
			}
		}
	}
	return out
}

func (s *suite) analyze(unit *model.Unit, counts *Counts) []model.Finding {
	if unit.Name != "" {
		counts.Builds++
	}
	unit, findings := s.screenKinds(unit, counts)
	scope := model.NewScope(unit, s.cluster)
	results := make(map[*analysis.Analyzer]any, len(s.ordered)+1)
	results[model.Root] = scope
	// A pass lasts only as long as its analyzer runs, so one is refilled for each.
	pass := &analysis.Pass{}
	report := func(diagnostic analysis.Diagnostic) {
		if diagnostic.Category == "" || !usesModel(pass.Analyzer) {
			diagnostic.Category = pass.Analyzer.Name
		}
		findings = append(findings, scope.Finding(diagnostic))
	}
	for _, analyzer := range s.ordered {
		if slices.ContainsFunc(analyzer.Requires, func(needed *analysis.Analyzer) bool { _, ran := results[needed]; return !ran }) {
			continue // the prerequisite's failure is already a finding
		}
		*pass = analysis.Pass{Analyzer: analyzer, Fset: scope.FileSet(), ResultOf: results, Report: report}
		result, err := runGuarded(pass)
		if err != nil {
			findings = append(findings, model.Crash(source.Span{}, fmt.Errorf("%s: %w", analyzer.Name, err)))
			continue
		}
		results[analyzer] = result
	}

	verdicts, _ := results[kube.Analyzer].([]kube.Judged)
	for _, judged := range verdicts {
		switch judged.Basis {
		case kube.OtherTool:
			counts.Objects--
		case kube.NoSchema:
			if _, found := s.cluster.CatalogSchema(judged.Object); !found {
				counts.WithoutSchema++
			}
		}
	}
	return findings
}

// usesModel tells our own analyzers, which name a rule in each diagnostic, from
// outside ones, whose rule is their name.
func usesModel(analyzer *analysis.Analyzer) bool {
	return slices.Contains(analyzer.Requires, model.Root)
}

func runGuarded(pass *analysis.Pass) (result any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return pass.Analyzer.Run(pass)
}

// screenKinds takes the skipped and rejected kinds out of a unit.
func (s *suite) screenKinds(unit *model.Unit, counts *Counts) (*model.Unit, []model.Finding) {
	counts.Objects += len(unit.Objects)
	if len(s.skip)+len(s.reject) == 0 {
		return unit, nil
	}
	var findings []model.Finding
	screened := *unit
	screened.Objects = slices.DeleteFunc(slices.Clone(unit.Objects), func(object *model.Object) bool {
		listed := func(kinds []string) bool {
			return slices.Contains(kinds, object.Kind()) || slices.Contains(kinds, object.APIVersion()+"/"+object.Kind())
		}
		switch {
		case listed(s.skip):
			counts.Skipped++
		case listed(s.reject):
			at := object.Origin.Locate(source.Path{"kind"}, source.Value)
			findings = append(findings, model.At(at, "rejected-kind", fmt.Sprintf("kind %s is on the list of rejected kinds", object.Kind())))
		default:
			return false
		}
		return true
	})
	return &screened, findings
}

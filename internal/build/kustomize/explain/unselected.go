package explain

import (
	"fmt"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Unselected adds the cause to a finding on a selector that matches nothing.
// asker names the selector, as in "the target".
func Unselected(finding model.Finding, s *ledger.Outcome, asker string, selector *types.Selector) model.Finding {
	if miss, found := s.MissOfSelector(selector); found {
		return withMiss(finding, asker, miss)
	}
	if s.Patch == nil || len(s.Targets) == 0 {
		finding.Help = ledger.Instead(s.Candidates, selector.ResId)
	}
	return finding
}

// unnamed is Unselected for a step that needs an object of just one name.
func unnamed(finding model.Finding, s *ledger.Outcome, asker string, id resid.ResId) model.Finding {
	if miss, found := s.MissOfName(id); found {
		return withMiss(finding, asker, miss)
	}
	finding.Help = ledger.Instead(s.Candidates, id)
	return finding
}

func withMiss(finding model.Finding, asker string, miss ledger.Miss) model.Finding {
	finding.Message += ": " + miss.Clause(asker)
	finding.Notes = append(finding.Notes, steps.Related(miss.Item.Source(), "is the object"))
	if miss.Later {
		finding.Help = "a kustomization applies its namespace, prefix, suffix and labels after its generators and patches; ask for the object as it is before that"
	}
	return finding
}

// Clash reports an entry that adds an object which the build has. name is how
// the entry is to be called.
func Clash(c *ledger.Clash, name string) model.Finding {
	finding := c.At.Finding(steps.RuleBuild, "%s adds %s, which the build already has", name, ledger.Describe(c.Second.ID()))
	first := steps.Related(c.First.Source(), "defines it first")
	finding.Notes = append(finding.Notes, first)
	if c.First.Source() != c.Second.Source() {
		finding.Message += from(c.First)
		finding.Notes = append(finding.Notes, steps.Related(c.Second.Source(), "defines it again"))
		return finding
	}
	// One file is reached twice, so the way to it is what differs.
	way := c.First.Touches[0].Step
	for way.Scope != c.At.Scope && way.Scope.Via != nil {
		way = way.Scope.Via
	}
	finding.Message += from(c.First)
	finding.Notes = append(finding.Notes, source.Related{Span: way.At().Span, Message: "brings in the same file first"})
	return finding
}

// doubled reports a step that gives two objects one name.
func doubled(s *ledger.Outcome) model.Finding {
	first, second, id := s.Doubled()
	if first == nil {
		return s.Finding(steps.RuleBuild, "this %s entry leaves two objects with the same kind, name and namespace", s.Field)
	}
	finding := s.Finding(steps.RuleBuild, "this %s entry leaves two objects that are both %s", s.Field, ledger.Describe(id))
	if one, other := from(first), from(second); one != other {
		finding.Message += fmt.Sprintf(": one%s and one%s", one, other)
	} else if one != "" {
		finding.Message += ", both" + one
	}
	finding.Notes = append(finding.Notes, steps.Related(first.Source(), "defines one"), steps.Related(second.Source(), "defines the other"))
	return finding
}

// from names the file that defines an item, if one does.
func from(it *ledger.Item) string {
	if at := steps.Related(it.Source(), "").Span; !at.IsZero() && at.File.Path != "" {
		return " from " + at.File.Path
	}
	return ""
}

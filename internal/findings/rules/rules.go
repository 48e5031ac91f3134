// Package rules knows which rules there are, and at which level each is
// reported for a path.
package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/rulesdocs"
)

// A Rule is one kind of finding.
type Rule struct {
	ID, Summary string
	// Help is Markdown.
	Help string
	// Level is the default level.
	Level Level
}

// A Set holds the rules that a run can report, by ID.
type Set map[string]Rule

// NewSet returns the documented rules, and one for each outside analyzer.
func NewSet(outside []*analysis.Analyzer) Set {
	set := Set{}
	for _, analyzer := range outside {
		summary, _, _ := strings.Cut(analyzer.Doc, "\n\n")
		set[analyzer.Name] = Rule{ID: analyzer.Name, Summary: strings.Join(strings.Fields(summary), " "), Help: analyzer.Doc, Level: Warning}
	}
	for _, page := range rulesdocs.All() {
		level, _ := parseLevel(page.Level) // rulesdocs' test checks every page's level
		set[page.ID] = Rule{ID: page.ID, Summary: page.Summary, Help: page.Markdown, Level: level}
	}
	return set
}

// IDs lists the rules' IDs, sorted.
func (s Set) IDs() []string { return slices.Sorted(maps.Keys(s)) }

// Get returns a rule. One without a page is an error, so that it cannot go unseen.
func (s Set) Get(id string) Rule {
	if rule, known := s[id]; known {
		return rule
	}
	return Rule{ID: id, Summary: id, Help: id, Level: Error}
}

// Check returns an error, with a suggestion, unless id names a rule.
func (s Set) Check(id string) error {
	if _, known := s[id]; known {
		return nil
	}
	if match, found := suggest.Nearest(id, s.IDs()); found {
		return fmt.Errorf("unknown rule %q; did you mean %q?", id, match.Name)
	}
	return fmt.Errorf("unknown rule %q; `kval-lint rules` lists them", id)
}

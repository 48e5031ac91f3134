// Package rules knows which rules there are, and at which level each is
// reported for a path.
package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/rulesdocs"
)

// A Set holds the rules that a run can report, by ID.
type Set map[string]*model.Rule

// NewSet returns the documented rules and some further ones. It fails if two
// different rules have one ID.
func NewSet(further ...*model.Rule) (Set, error) {
	set := Set{}
	for _, page := range rulesdocs.All() {
		set[page.ID] = model.Documented(page.ID)
	}
	for _, rule := range further {
		if other, taken := set[rule.ID]; taken && other != rule {
			return nil, fmt.Errorf("two rules have the id %q", rule.ID)
		}
		set[rule.ID] = rule
	}
	return set, nil
}

// IDs lists the rules' IDs, sorted.
func (s Set) IDs() []string { return slices.Sorted(maps.Keys(s)) }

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

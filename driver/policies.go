package driver

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/analyzers/policies"
	"github.com/kval-lint/kval-lint/internal/findings/rules"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/input/workspace"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

// addPolicies makes rules of the policies that the settings name, for this session alone.
func (s *session) addPolicies() error {
	if len(s.config.Policies.Rules) == 0 {
		return nil
	}
	// The server's validation keeps the CEL libraries of the release that it first meets.
	if err := server.Emulate(cmp.Or(s.config.Release(), api.Newest()).WithGates(s.config.FeatureGates)); err != nil {
		return err
	}
	analyzer, err := policies.Own(s.config.Policies)
	if err != nil {
		return err
	}
	extended := *s.program
	extended.rules, extended.analyzers = s.rulesWithPolicies(), append(slices.Clip(s.analyzers), analyzer)
	s.program = &extended
	return nil
}

func (s *session) rulesWithPolicies() rules.Set {
	all := maps.Clone(s.rules)
	for _, own := range s.config.Policies.Rules {
		all[own.Rule.ID] = own.Rule
	}
	return all
}

// rulesHere returns the program's rules with those of the working directory's settings.
// If these cannot be read, it returns the former and the error.
func (p *program) rulesHere(flags *inputFlags) (rules.Set, error) {
	space, err := workspace.Open([]string{"."}, nil, "")
	if err != nil {
		return p.rules, err
	}
	s := &session{program: p, workspace: space, saved: snapshot.New(space.Root.FS())}
	if s.config, err = s.readConfig(flags); err != nil {
		return p.rules, err
	}
	return s.rulesWithPolicies(), nil
}

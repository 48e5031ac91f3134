package lint

import (
	"context"

	"github.com/kval-lint/kval-lint/internal/helm"
	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/plain"
)

// makePlan lists every job in the repository. The order matters: each planner
// leaves alone the files that an earlier one has claimed.
func makePlan(ctx context.Context, env model.Env, options Options) *model.Plan {
	plan := &model.Plan{Env: env, Roles: map[string]model.Role{}, Excluded: options.Excluded}
	named := map[string]bool{}
	for _, target := range options.Targets {
		named[target.Path] = true
	}

	helm.Plan(plan, options.ValueSets)

	// kustomize

	plain.Plan(plan, named)

	// gitops

	return plan
}

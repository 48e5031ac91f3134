package deploy

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// FindAtHome returns the objects with a kind and name in the cluster that the consumer is
// applied to, if it deploys to another. Otherwise, rules find them in the unit's own cluster.
func (c Consumer) FindAtHome(ctx context.Context, kind, name string) []*model.Object {
	if c.How.Cluster == c.parent.Cluster {
		return nil
	}
	found := slices.Clone(job.Memo(c.Site.Env, objectsKey{c.unit, kind}, func(job.Env) byName { return indexOf(c.unit.Objects, kind) }).named[name])
	for _, provider := range c.Site.providers(Ref{Kind: kind, Name: name}) {
		if provider != c.parent && provider.Cluster == c.parent.Cluster && provider.Purpose.Use.IsApplied() {
			found = append(found, c.Site.objectsOf(ctx, provider, kind).named[name]...)
		}
	}
	return found
}

package navigate

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

// referred returns the objects that the name or selector under the cursor stands for.
func (c cursor) referred(unit *model.Unit, cluster func() *model.Cluster) (found []source.Span) {
	for _, object := range unit.Objects {
		member := model.Member{Object: object, Unit: unit}
		isOn := func(field source.Path) bool {
			at := object.Origin.Locate(field, source.Value)
			return at.Trust != source.Enclosing && c.isOn(at.Span)
		}
		for _, ref := range reference.Of(member) {
			if isOn(ref.Path) || slices.ContainsFunc(ref.Parts, func(part reference.Part) bool { return isOn(part.Path) }) {
				for _, target := range reference.In(cluster()).Resolve(ref.To) {
					found = append(found, target.Origin.Locate(target.Path, source.Value).Span)
				}
			}
		}
		selector, selects := reference.SelectorOf(member)
		if labels, _ := selector.Path.Lookup(object.Data); selects && c.field(labels, source.Below(object.Origin, selector.Path...)) != nil {
			for _, selected := range reference.LabelsIn(cluster()).Select(selector) {
				found = append(found, keyOf(selected.Object, selected.Path))
			}
		}
	}
	return found
}

// clusters builds each cluster when it is first asked for.
type clusters struct {
	engine *engine.Engine
	byName map[string]*model.Cluster
}

func (c clusters) named(ctx context.Context, name string) *model.Cluster {
	if c.byName[name] == nil {
		var units []*model.Unit
		for _, j := range c.engine.Plan().Jobs {
			if j.Cluster != name || ctx.Err() != nil {
				continue
			}
			if unit := c.engine.Unit(j); unit != nil {
				units = append(units, unit)
			}
		}
		c.byName[name] = model.NewCluster(name, units)
	}
	return c.byName[name]
}

package flux

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// ExcuseUndeployed takes the jobs that no tool is known to deploy. Where
// Kustomizations patch every object of a kind, such objects would get those
// defaults too once they were switched on, so nothing is missing from them.
func ExcuseUndeployed(site *deploy.Site, jobs []*model.Job) {
	kinds := defaultedKinds(site)
	if len(kinds) == 0 {
		return
	}
	for i, job := range jobs {
		jobs[i] = &model.Job{Home: job.Home, Inputs: job.Inputs, Opaque: job.Opaque, Definitions: job.Definitions}
		jobs[i].Build = func(ctx context.Context) (units []*model.Unit) {
			for _, unit := range job.Units(ctx) {
				excused := *unit
				excused.Objects = slices.Clone(unit.Objects)
				for j, object := range excused.Objects {
					if kinds[object.Kind()] {
						excused.Objects[j] = &model.Object{Data: object.Data, Origin: object.Origin, Partial: true}
					}
				}
				units = append(units, &excused)
			}
			return units
		}
	}
}

// defaultedKinds returns the kinds that a Kustomization patches whatever their name.
func defaultedKinds(site *deploy.Site) map[string]bool {
	kinds := map[string]bool{}
	for _, consumer := range site.Declared {
		for _, patch := range source.Get[[]any](consumer.Data, "spec", "patches") {
			if kind := source.Get[string](patch, "target", "kind"); kind != "" && source.Get[string](patch, "target", "name") == "" {
				kinds[kind] = true
			}
		}
	}
	return kinds
}

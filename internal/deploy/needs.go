package deploy

import (
	"context"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// bearsOnRun reports whether what a deployment's objects ask for can have a
// finding in the requested paths. It keeps a run on one file from building the
// releases of a whole cluster.
func (w *walk) bearsOnRun(d *Deployment) bool {
	return w.MayReachRequested(d.demand) || w.Needs(d.Job)
}

type requestedKey struct{}

// MayReachRequested reports whether an object with a demand can draw on a
// requested file that it was not made from.
func (s *Site) MayReachRequested(demand Demand) bool {
	return demand >= memo(s, requestedKey{}, s.leastDemandOnRequested)
}

func (s *Site) leastDemandOnRequested() Demand {
	least := Folders
	for _, name := range s.Repo.Names {
		if !s.Needs(&model.Job{Home: name}) {
			continue
		}
		if s.isInChart(name) {
			return Charts
		}
		if file := s.Repo.Loaded(name); file == nil || mayHoldValues(file.Text) {
			least = ValuesElsewhere
		}
	}
	return least
}

func (s *Site) isInChart(name string) bool {
	for name != "." {
		name = path.Dir(name)
		if s.Repo.Lists(path.Join(name, "Chart.yaml")) {
			return true
		}
	}
	return false
}

var (
	anyKind      = regexp.MustCompile(`(?m)^kind\s*:`)
	valuesHolder = regexp.MustCompile(`(?m)^\s*kind\s*:\s*["']?(ConfigMap|Secret|List)\b|Generator`)
)

// mayHoldValues is true of ConfigMaps, Secrets, their generators and what those read.
func mayHoldValues(text string) bool {
	return !strings.Contains(text, "metadata") || !anyKind.MatchString(text) || valuesHolder.MatchString(text)
}

// forDefinitions stands in for the releases of a deployment that does not bear on
// the run. It is built only if a CRD is looked for, which their charts may hold.
func (w *walk) forDefinitions(d *Deployment) *Deployment {
	var once sync.Once
	var releases []*Deployment
	job := NewJob(func(context.Context) *model.Unit { return &model.Unit{} })
	job.Home, job.Opaque = d.Job.Home, true
	job.Definitions = func(ctx context.Context, kind string) (objects []*model.Object) {
		once.Do(func() {
			for _, consumer := range w.consumers(ctx, []*Deployment{d}) {
				releases = append(releases, follow(ctx, consumer)...)
			}
		})
		for _, release := range releases {
			objects = append(objects, release.Job.MayDefine(ctx, kind)...)
		}
		return objects
	}
	return &Deployment{Job: job}
}

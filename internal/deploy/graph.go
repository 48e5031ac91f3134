package deploy

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy/purpose"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// Outline is what a result assumes when it depends on the graph as a whole: which
// jobs there are, what they read, and which repository this is.
const Outline = "the outline of the graph"

// A Graph plans the jobs of one snapshot, and again after each update of it.
type Graph struct {
	env       job.Env
	settings  job.Settings
	deployers []Deployer

	// survey changes only between the rounds of a walk, so jobs may read it at any time.
	survey  *survey
	outline string
	// journal is nil unless the plan is kept between runs.
	journal *Journal
}

// A survey is what a walk has found out so far.
type survey struct {
	identity identity
	// readers lists, by file, the jobs whose objects are made from it.
	readers map[string][]*job.Job
	// replaced holds the homes of the repository's own jobs that are superseded.
	replaced map[string]bool
	// opaque holds the homes of those that read fetched content.
	opaque map[string]bool
	// defaulted holds the kinds that some deployer patches whatever their name.
	defaulted map[string]bool
	// patchers are the IDs of the objects that patch others of their kind.
	patchers []string
	// shared holds the sources of values that several charts get.
	shared map[any]bool
}

// NewGraph returns a graph that has planned nothing yet. Each deployer leaves
// alone the files that an earlier one has claimed.
func NewGraph(env job.Env, settings job.Settings, deployers []Deployer) *Graph {
	return &Graph{env: env, settings: settings, deployers: deployers}
}

// Plan lists every job. It builds only those that can make a deployer's objects.
//
// Results that were kept from an earlier plan assume its outline. Few edits change
// that, so they are used as they are, and dropped if the assumption turns out wrong.
func (g *Graph) Plan(ctx context.Context) *job.Plan {
	plan, outline := g.plan(ctx)
	if g.outline != "" && g.outline != outline {
		g.env.Repo.Retract(Outline)
		plan, outline = g.plan(ctx)
	}
	g.outline = outline
	return plan
}

func (g *Graph) plan(ctx context.Context) (plan *job.Plan, outline string) {
	g.survey = &survey{readers: map[string][]*job.Job{}, replaced: map[string]bool{}, opaque: map[string]bool{}, defaulted: map[string]bool{}}
	plan = &job.Plan{Env: g.env, Settings: g.settings, Roles: map[string]job.Role{}}
	site := g.site(g.env)
	for _, deployer := range g.deployers {
		deployer.Start(plan, site)
	}
	for _, own := range plan.Jobs {
		own.Purpose = purpose.Of(plan, own)
	}
	g.journal.start(plan.Jobs)
	asked := newWalk(site).follow(ctx, plan.Jobs)
	outline = g.survey.outline(slices.Concat(plan.Jobs, asked))
	plan.Jobs = slices.DeleteFunc(plan.Jobs, g.survey.isSuperseded)
	for i, own := range plan.Jobs {
		plan.Jobs[i] = g.excuseUndeployed(own)
		plan.Jobs[i].Purpose = own.Purpose
	}
	plan.Jobs = append(plan.Jobs, asked...)
	g.survey.shared = sharedSources(plan.Jobs)
	g.journal.addShared(g.survey.shared, plan.Jobs)
	return plan, outline
}

func (s *survey) isSuperseded(j *job.Job) bool { return j.Deployer == "" && s.replaced[j.Home] }

// outline condenses all that a kept result may have learnt from the survey.
func (s *survey) outline(jobs []*job.Job) string {
	sum := sha256.New()
	_, _ = fmt.Fprint(sum, s.identity, s.defaulted, s.patchers) // a hash takes every write
	for _, j := range jobs {
		_, _ = sum.Write([]byte(strings.Join(slices.Concat([]string{j.ID, j.Cluster, strconv.FormatBool(j.Opaque), j.Purpose.Use.String()}, j.Reads, j.Replaces), "\x00")))
		for _, pass := range j.Passes {
			_, _ = fmt.Fprint(sum, pass)
		}
	}
	return string(sum.Sum(nil))
}

func sharedSources(jobs []*job.Job) map[any]bool {
	firstChart, shared := map[any]string{}, map[any]bool{}
	for _, j := range jobs {
		for _, pass := range j.Passes {
			if first, passed := firstChart[pass.Source]; !passed {
				firstChart[pass.Source] = pass.Chart
			} else if first != pass.Chart {
				shared[pass.Source] = true
			}
		}
	}
	return shared
}

type excusedKey struct {
	job   *job.Job
	kinds string
}

// excuseUndeployed takes a job that no deployer is known to apply. Where deployers
// patch every object of a kind, its objects would get those defaults too once they
// were switched on, so nothing is missing from them.
func (g *Graph) excuseUndeployed(own *job.Job) *job.Job {
	kinds := g.survey.defaulted
	if len(kinds) == 0 || own.Deployer != "" {
		return own
	}
	return job.Keep(g.env, excusedKey{own, fmt.Sprint(slices.Sorted(maps.Keys(kinds)))}, func(env job.Env) *job.Job {
		env.Repo.Use(own.Repo)
		excused := &job.Job{Deployment: own.Deployment, Home: own.Home, Inputs: own.Inputs, Reads: own.Reads, Opaque: own.Opaque, Definitions: own.Definitions}
		excused.Build = func(ctx context.Context) *model.Unit {
			unit := own.Unit(ctx)
			if unit == nil {
				return nil
			}
			unit = unit.Copy()
			for i, object := range unit.Objects {
				if kinds[object.Kind()] {
					unit.Objects[i] = &model.Object{Data: object.Data, Origin: object.Origin, Partial: true}
				}
			}
			return unit
		}
		return excused
	})
}

// Package engine checks a repository: it has the deployers plan their jobs, builds
// the units that bear on the targets, and runs the analyzers on them.
package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"runtime"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/deploy/deployers"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// An Engine holds one repository and all that has been worked out from it, so
// that a check after an Update repeats only what the update can reach. It serves
// one goroutine.
type Engine struct {
	// ctx is for builds, whose results outlive the check that asked for them.
	ctx     context.Context
	options Options
	env     job.Env
	graph   *deploy.Graph
	suite   *suite
	// given are the CRDs of Options.CRDFiles.
	given []*model.Object
	// plan is nil until it is needed, and again after an update.
	plan *job.Plan
	byID map[string]*job.Job
	// once is set when there will be no second check to keep units for.
	once bool
	// others check for further Kubernetes versions.
	others []*Engine
	// keeper is nil unless results are kept between runs.
	keeper *keeper
}

// Run checks a repository once. Whatever is wrong in it is a finding; an error
// means that the run itself could not be done.
func Run(ctx context.Context, options Options) (*Result, error) {
	if key, canKeep := options.cacheKey(); canKeep {
		if result, err := runKept(ctx, options, key); !errors.Is(err, errOutdated) {
			return result, err
		}
	}
	e, err := New(ctx, options)
	if err != nil {
		return nil, err
	}
	e.once = true
	return e.Check(ctx, options.Targets)
}

// New discovers a repository's files. The engine is of no use once ctx has ended.
func New(ctx context.Context, options Options) (*Engine, error) {
	e, err := newEngine(ctx, options)
	if err != nil {
		return nil, err
	}
	return e, e.withOtherVersions()
}

func newEngine(ctx context.Context, options Options) (e *Engine, err error) {
	if options.Excluded == nil {
		options.Excluded = func(string) bool { return false }
	}
	if options.Purpose == nil {
		options.Purpose = func(string) (model.Use, bool) { return 0, false }
	}
	e = &Engine{ctx: ctx, options: options, env: job.Env{
		Repo:          snapshot.New(options.FS),
		Remote:        cmp.Or[remote.Store](options.Remote, remote.Empty{}),
		API:           cmp.Or(options.Kubernetes, api.Newest()).WithGates(options.FeatureGates),
		VersionChosen: options.Kubernetes != nil,
		BuildTime:     cmp.Or(options.BuildTime, limits.BuildTime),
		Workers:       cmp.Or(options.Workers, runtime.GOMAXPROCS(0)),
	}}
	if e.suite, err = newSuite(options); err != nil {
		return nil, err
	}
	if e.given, err = readCRDs(options.CRDFiles); err != nil {
		return nil, err
	}
	settings := job.Settings{ValueSets: options.ValueSets, Named: map[string]bool{}, Excluded: options.Excluded, Purpose: options.Purpose, Roots: options.Roots}
	var named []string
	for _, target := range options.Targets {
		named, settings.Named[target.Path] = append(named, target.Path), true
	}
	e.graph = deploy.NewGraph(e.env, settings, deployers.All)
	if options.Tracked != nil {
		e.env.Repo.Track(options.Tracked)
	}
	e.env.Repo.Discover(named)
	// Planning would otherwise read the files one at a time.
	names := e.env.Repo.Names()
	e.env.InParallel(ctx, len(names), func(i int) {
		if inventory.FormatOf(names[i]) != 0 {
			inventory.Of(e.env.Repo, names[i])
		}
	})
	return e, nil
}

// Update moves on to a state of the repository that differs at the given paths.
func (e *Engine) Update(files fs.FS, changed []string) {
	e.env.Repo.Update(files, changed)
	e.plan = nil
	for _, other := range e.others {
		other.Update(files, changed)
	}
}

// Files returns the repository as the engine sees it.
func (e *Engine) Files() *snapshot.Files { return e.env.Repo }

// Plan returns every job of the repository, and what its files are for.
func (e *Engine) Plan() *job.Plan {
	if e.plan == nil {
		e.plan = e.graph.Plan(e.ctx)
		e.byID = byID(e.plan.Jobs)
	}
	return e.plan
}

// Unit builds a job's unit, with its Deployment set. It is nil for a file that is
// not meant for a cluster.
func (e *Engine) Unit(j *job.Job) *model.Unit {
	built := j.Unit(e.ctx)
	if built == nil {
		return nil
	}
	unit := *built
	unit.Deployment = &j.Deployment
	return &unit
}

// Check returns the findings that bear on the targets, or all of them if there
// are none. When ctx ends it stops after the jobs that are under way.
func (e *Engine) Check(ctx context.Context, targets []model.Target) (*Result, error) {
	selection := e.Select(targets)
	outcomes, err := e.checkVersion(ctx, selection)
	for _, other := range e.others {
		other.once = e.once
		further, furtherErr := other.checkVersion(ctx, other.Select(targets))
		outcomes, err = append(outcomes, further...), cmp.Or(err, furtherErr)
	}
	if err := cmp.Or(err, context.Cause(ctx), context.Cause(e.ctx)); err != nil {
		return nil, err
	}
	result := merge(append(outcomes, e.unread(selection, outcomes)))
	result.Change = e.suite.change
	return result, nil
}

// Problems returns what failed in the builds of some jobs, and what they could not know.
func (e *Engine) Problems(jobs []*job.Job) []model.Finding {
	var outcomes []outcome
	noAnalyzers := &suite{enabled: e.suite.enabled}
	for _, j := range jobs {
		if unit := e.Unit(j); unit != nil {
			outcomes = append(outcomes, noAnalyzers.judge(e.ctx, e.server(e.env.Repo), unit))
		}
	}
	return merge(outcomes).Findings
}

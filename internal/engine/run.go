// Package engine discovers a repository's files, plans the jobs,
// builds the units that bear on the targets, and runs the analyzers on them.
package engine

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// Run checks a repository. Whatever is wrong in it is a finding; an error means
// that the run itself could not be done.
func Run(ctx context.Context, options Options) (*Result, error) {
	env := model.Env{
		Repo:          snapshot.New(options.FS),
		Remote:        cmp.Or[remote.Store](options.Remote, remote.Empty{}),
		API:           cmp.Or(options.Kubernetes, api.Newest()),
		VersionChosen: options.Kubernetes != nil,
		BuildTime:     cmp.Or(options.BuildTime, limits.BuildTime),
		Workers:       cmp.Or(options.Workers, runtime.GOMAXPROCS(0)),
	}
	if err := kube.Emulate(env.API); err != nil {
		return nil, err
	}
	suite, err := newSuite(options)
	if err != nil {
		return nil, err
	}

	discover(ctx, env, options.Targets)
	plan, selection := makePlan(ctx, env, options)
	crds, err := newCRDIndex(ctx, plan, options.CRDFiles)
	if err != nil {
		return nil, err
	}
	suite.cluster = &model.Cluster{API: env.API, VersionChosen: env.VersionChosen, CRDs: crds.find, Catalog: options.Catalog, Remote: env.Remote}

	jobs := slices.DeleteFunc(plan.Jobs, func(job *model.Job) bool { return !selection.needs(job) })
	outcomes := make([]outcome, len(jobs))
	var done atomic.Int64
	env.InParallel(ctx, len(jobs), func(i int) {
		outcomes[i] = suite.runJob(ctx, jobs[i], selection)
		jobs[i] = nil // lets its objects go
		if options.Progress != nil {
			options.Progress(int(done.Add(1)), len(outcomes))
		}
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return merge(outcomes), nil
}

// discover lists the files and reads the YAML and JSON among them, which
// planning would otherwise do one at a time.
func discover(ctx context.Context, env model.Env, targets []Target) {
	files := env.Repo
	var named []string
	for _, target := range targets {
		named = append(named, target.Path)
	}
	files.Discover(named)
	env.InParallel(ctx, len(files.Names), func(i int) {
		if snapshot.IsData(files.Names[i]) {
			_, _ = files.File(files.Names[i]) // the job that needs it reports a failure
		}
	})
}

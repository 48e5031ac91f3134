// Package job holds what deployers ask of builders. Planning lists every job in a
// repository cheaply; a job's unit is built only when something needs it.
package job

import (
	"context"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Job is the promise of one unit. It lasts until a file that it read changes.
type Job struct {
	model.Deployment
	// Planned is the purpose that its builder sees in it. The graph weighs that
	// against the rest of the repository, and sets Purpose.
	Planned model.Purpose
	// Home is the file that defines the job: a manifest, a kustomization, a
	// Chart.yaml, an Application. Naming its folder selects all its findings.
	Home string
	// Inputs are the other files and folders on which its findings can land.
	Inputs []string
	// Shared are further inputs, which other jobs check.
	Shared []*Shared
	// StandIns are those of Inputs that the real build takes from elsewhere. Naming
	// such a folder does not ask for the job, though naming a file in it does.
	StandIns []string
	// Opaque is set when it reads archives or fetched content, which may define
	// CRDs that a search of Inputs would not find.
	Opaque bool
	// Build makes the unit, or nil if the files turn out not to be for a cluster.
	// It must not wait on analysis.
	Build func(ctx context.Context) *model.Unit
	// Definitions, if set, returns objects among which are the job's CRDs for a
	// kind. It does as little of the build as that takes.
	Definitions func(ctx context.Context, kind string) []*model.Object

	// Above is the job whose unit holds Owner.
	Above *Job
	// Reads are the files and folders that its objects are made from. They default
	// to Home and Inputs, for a job that no object asks for.
	Reads []string
	// Replaces are the homes of the repository's own jobs that it supersedes.
	Replaces []string
	// Provides, if set, builds the objects that other jobs may look up while they
	// are built. It must look up nothing itself.
	Provides *Job
	// Passes says which chart gets each source of values.
	Passes []Pass

	// Repo is the view through which the job reads.
	Repo *snapshot.Files

	mu    sync.Mutex
	built bool
	unit  *model.Unit
}

// A Pass is a file or object of values that a chart gets.
type Pass struct {
	// Source is a file's path, or anything else that can be compared.
	Source any
	Chart  string
}

// Keep returns the job for a key, planning it if the memo has none.
func Keep(env Env, key any, plan func(Env) *Job) *Job {
	return Memo(env, key, func(env Env) *Job {
		planned := plan(env)
		planned.Repo = env.Repo
		return planned
	})
}

// Report returns a job that has only findings.
func Report(findings ...model.Finding) *Job {
	return &Job{Build: func(context.Context) *model.Unit { return &model.Unit{Problems: findings} }}
}

// Unit builds the job's unit, or returns the one already built, which must not be
// changed. A panic becomes a finding on the job's home.
func (j *Job) Unit(ctx context.Context) (unit *model.Unit) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.built {
		return j.unit
	}
	defer func() {
		if cause := recover(); cause != nil {
			unit = &model.Unit{Problems: []model.Finding{model.Crash(source.NewFile(j.Home, nil).Span(0, 0), cause)}}
		}
		j.built, j.unit = true, unit
	}()
	return j.Build(ctx)
}

// Objects returns the objects of the job's unit.
func (j *Job) Objects(ctx context.Context) []*model.Object {
	if unit := j.Unit(ctx); unit != nil {
		return unit.Objects
	}
	return nil
}

// Release lets the unit go. It is built again if it is asked for.
func (j *Job) Release() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.built, j.unit = false, nil
}

// MayDefine returns objects among which are the job's CRDs for a kind.
func (j *Job) MayDefine(ctx context.Context, kind string) []*model.Object {
	if j.Definitions == nil {
		return j.Objects(ctx)
	}
	defer func() { _ = recover() }() // the job's own build meets the panic too, and reports it
	return j.Definitions(ctx, kind)
}

// Top returns the job that this one descends from, and that no object asks for.
func (j *Job) Top() *Job {
	for j.Above != nil {
		j = j.Above
	}
	return j
}

// Files lists the discovered files among the job's home and inputs.
func (j *Job) Files(repo *snapshot.Files) []string {
	return append([]string{j.Home}, Expand(repo, j.Inputs)...)
}

// Expand replaces each folder among some paths by the files below it.
func Expand(repo *snapshot.Files, paths []string) (files []string) {
	for _, name := range paths {
		if repo.Lists(name) {
			files = append(files, name)
		} else if below := repo.Below(name); len(below) > 0 {
			files = append(files, below...)
		} else {
			files = append(files, name)
		}
	}
	return files
}

// Sources lists the files that the job's objects are made from.
func (j *Job) Sources(repo *snapshot.Files) []string { return Expand(repo, j.Reads) }

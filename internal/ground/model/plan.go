package model

import (
	"context"
	"fmt"
	"path"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Job builds units on demand. Planning lists every job in the repository
// cheaply; only those that bear on the requested paths are then run.
type Job struct {
	// Home is the file that defines the job: a manifest, a kustomization, a
	// Chart.yaml, an Application. Naming its folder selects all its findings.
	Home string
	// Inputs are the other files and folders on which its findings can land.
	Inputs []string
	// Opaque is set when it reads archives or fetched content, which may define
	// CRDs that a search of Inputs would not find.
	Opaque bool
	// Build makes the units. It runs at most once, and must not wait on analysis.
	Build func(ctx context.Context) []*Unit
	// Definitions, if set, returns objects among which are the job's CRDs for a
	// kind. It does as little of the build as that takes.
	Definitions func(ctx context.Context, kind string) []*Object

	once  sync.Once
	units []*Unit
}

// Units builds the job's units, or returns those already built. A panic
// becomes a finding on the job's home.
func (j *Job) Units(ctx context.Context) []*Unit {
	j.once.Do(func() {
		defer func() {
			if cause := recover(); cause != nil {
				j.units = []*Unit{{Problems: []Finding{Crash(source.NewFile(j.Home, nil).Span(0, 0), cause)}}}
			}
		}()
		j.units = j.Build(ctx)
	})
	return j.units
}

// MayDefine returns objects among which are the job's CRDs for a kind.
func (j *Job) MayDefine(ctx context.Context, kind string) (objects []*Object) {
	if j.Definitions != nil {
		defer func() { _ = recover() }() // the job's own build meets the panic too, and reports it
		return j.Definitions(ctx, kind)
	}
	for _, unit := range j.Units(ctx) {
		objects = append(objects, unit.Objects...)
	}
	return objects
}

// Crash reports a recovered panic.
func Crash(at source.Span, cause any) Finding {
	return Finding{Rule: RuleCrash, Span: at, Message: fmt.Sprintf("could not be checked because of an internal error: %v", cause)}
}

// A Role is what a file is for, when it is not simply a manifest.
type Role int

const (
	// Plain files are judged as they stand, if they look like manifests.
	Plain Role = iota
	// Fragment files are judged as Partial objects: nothing builds them, but
	// they are plainly meant as patches.
	Fragment
	// Claimed files are judged only through the builds that read them.
	Claimed
)

// A Plan is every job in a repository. The planners add to it in turn: Helm,
// kustomize, plain files, and then the tools that deploy what those make.
type Plan struct {
	Env
	Jobs []*Job
	// Roles holds the files that are not Plain. A folder's role covers all that
	// is in it, unless a file or folder further down has a role of its own.
	Roles map[string]Role
	// Kustomizations holds the folders that have one.
	Kustomizations map[string]bool
	// Excluded, if set, reports the paths that the user has taken out of the run.
	Excluded func(path string) bool
	// Needs reports whether a job bears on the requested paths, and so will run.
	Needs func(*Job) bool
}

// Role returns what a file is for.
func (p *Plan) Role(name string) Role {
	for ; ; name = path.Dir(name) {
		if role, set := p.Roles[name]; set || name == "." {
			return role
		}
	}
}

// IsBelowKustomization reports whether a folder above a file has a kustomization.
func (p *Plan) IsBelowKustomization(name string) bool {
	for len(p.Kustomizations) > 0 && name != "." {
		if name = path.Dir(name); p.Kustomizations[name] {
			return true
		}
	}
	return false
}

// Files lists the discovered files among a job's home and inputs.
func (p *Plan) Files(job *Job) []string {
	files := []string{job.Home}
	for _, input := range job.Inputs {
		if below := p.Repo.Below(input); len(below) > 0 {
			files = append(files, below...)
		} else {
			files = append(files, input)
		}
	}
	return files
}

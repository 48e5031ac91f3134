package job

import (
	"path"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// A Role is what a file is for, when it is not simply a manifest.
type Role int

const (
	// Plain files are judged as they stand, if they look like manifests.
	Plain Role = iota
	// Fragment files are judged as Partial objects: nothing builds them, but
	// they are plainly meant as patches.
	Fragment
	// Leftover files are Fragments that no kustomization names, even in a comment.
	Leftover
	// Unlisted files are no patches, but are like those that a kustomization
	// lists and then completes with one patch for their whole kind.
	Unlisted
	// Claimed files are judged only through the builds that read them.
	Claimed
)

// Settings are the user's choices that decide which jobs there are.
type Settings struct {
	// ValueSets are further ways to render charts.
	ValueSets []model.ValueSet
	// Named holds the paths that were asked for one by one.
	Named map[string]bool
	// Roots holds the folders to build even if another kustomization includes them.
	Roots []string
	// Excluded reports the paths that the user has taken out of the run.
	Excluded func(path string) bool
	// Purpose returns what the settings say that a path is for, if they say.
	Purpose func(path string) (model.Use, bool)
}

// A Plan is every job in a repository, and what its files are for.
type Plan struct {
	Env
	Settings
	Jobs []*Job
	// Roles holds the files that are not Plain. A folder's role covers all that
	// is in it, unless a file or folder further down has a role of its own.
	Roles map[string]Role
	// Kustomizations holds the folders that have one.
	Kustomizations map[string]bool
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

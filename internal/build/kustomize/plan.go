package kustomize

import (
	"context"
	"path"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// Plan reads every kustomization, gives a role to the files they use, and adds a
// job for each root, whose Home is its kustomization file. It builds nothing.
func (b *Builder) Plan(plan *job.Plan) {
	all, seconds := b.discover()
	// A folder's second kustomization file is reported by the first's build.
	for _, name := range seconds {
		plan.Roles[name] = job.Claimed
	}
	plan.Kustomizations = map[string]bool{}
	for _, k := range all {
		plan.Kustomizations[k.dir.path] = true
	}
	roots := b.findRoots(all)
	for _, k := range all {
		if slices.Contains(plan.Roots, k.dir.path) && !slices.Contains(roots, k) {
			roots = append(roots, k)
		}
	}
	for _, root := range roots {
		planned := job.Keep(b.env, rootKey(root.dir.path), func(env job.Env) *job.Job { return New(env, b.inflate).newJob(root.dir.path) })
		plan.Roles[planned.Home] = job.Claimed
		for _, name := range planned.Inputs {
			plan.Roles[name] = job.Claimed
		}
		plan.Jobs = append(plan.Jobs, planned)
	}
	b.markFragments(plan, all)
	markUnlisted(plan, all)
}

type rootKey string

func (b *Builder) newJob(dir string) *job.Job {
	root := b.kustomization(place{b.env.Repo, dir})
	inputs, opaque := b.inputs(root)
	var purpose model.Purpose
	if root.empty {
		purpose = model.Purpose{Use: model.NotApplied, Evidence: "it lists nothing, and nothing includes or deploys it"}
	}
	return &job.Job{
		Planned:     purpose,
		Deployment:  model.Deployment{ID: root.path, Cluster: dir, At: source.Location{Span: b.env.Repo.Head(root.path)}},
		Home:        root.path,
		Inputs:      slices.DeleteFunc(inputs, func(name string) bool { return name == root.path }),
		Opaque:      opaque,
		Definitions: func(ctx context.Context, kind string) []*model.Object { return b.definitions(ctx, root, kind) },
		Build:       func(ctx context.Context) *model.Unit { return b.Build(ctx, Request{Dir: dir}) },
	}
}

// discover returns the kustomizations of the repository, sorted by path, and the
// further kustomization files of their folders.
func (b *Builder) discover() (all []*kustomization, seconds []string) {
	for _, name := range b.env.Repo.Names() {
		if !isKustomizationFile(name) || b.isChartTemplate(name) {
			continue
		}
		switch k := b.kustomization(place{b.env.Repo, path.Dir(name)}); {
		case k.isForeign():
		case k.path == name:
			all = append(all, k)
		default:
			seconds = append(seconds, name)
		}
	}
	return all, seconds
}

func (b *Builder) isChartTemplate(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == "templates" && b.env.Repo.Lists(path.Join(path.Dir(dir), "Chart.yaml")) {
			return true
		}
	}
	return false
}

// findRoots returns the kustomizations that nothing includes. An unused
// Component is among them, but is built only as far as it can be alone.
func (b *Builder) findRoots(all []*kustomization) []*kustomization {
	included := map[*kustomization]bool{}
	for _, k := range all {
		for _, other := range b.references(k).included {
			included[other] = true
		}
	}
	roots := slices.DeleteFunc(slices.Clone(all), func(k *kustomization) bool { return included[k] })

	// What no root reaches is in a cycle, or below one.
	reached := map[*kustomization]bool{}
	for _, k := range b.reach(roots...) {
		reached[k] = true
	}
	for _, k := range all {
		if reached[k] {
			continue
		}
		if below := b.reach(b.references(k).included...); slices.Contains(below, k) {
			roots = append(roots, k)
			for _, member := range below {
				reached[member] = true
			}
		}
	}
	return roots
}

type usersKey struct{}

// users gives the folders of the roots that include each Component's folder.
func (b *Builder) users() map[string][]string {
	return snapshot.Fact(b.env.Repo, usersKey{}, func(files *snapshot.Files) map[string][]string {
		b, users := New(b.env.Over(files), b.inflate), map[string][]string{}
		all, _ := b.discover()
		for _, root := range b.findRoots(all) {
			for _, k := range b.reach(root) {
				if k.isComponent() {
					users[k.dir.path] = append(users[k.dir.path], root.dir.path)
				}
			}
		}
		return users
	})
}

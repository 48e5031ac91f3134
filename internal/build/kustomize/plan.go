package kustomize

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// Plan reads every kustomization, gives a role to the files they use, and adds a
// job for each root, whose Home is its kustomization file. It builds nothing.
func Plan(plan *model.Plan, inflate Inflater) *Builder {
	b := &Builder{env: plan.Env, inflate: inflate}
	b.loadsAnywhere = sync.OnceValue(func() bool { return liftsLoadRestrictor(plan.Repo) })
	all := b.discover(plan)
	plan.Kustomizations = map[string]bool{}
	for _, k := range all {
		plan.Kustomizations[k.dir.path] = true
	}
	roots := b.findRoots(all)
	b.users = sync.OnceValue(func() map[*kustomization][]*kustomization { return b.findUsers(roots) })
	for _, root := range roots {
		inputs, opaque := b.inputs(root)
		for _, name := range inputs {
			plan.Roles[name] = model.Claimed
		}
		plan.Jobs = append(plan.Jobs, &model.Job{
			Home:        root.path,
			Inputs:      slices.DeleteFunc(inputs, func(name string) bool { return name == root.path }),
			Opaque:      opaque,
			Definitions: func(ctx context.Context, kind string) []*model.Object { return b.definitions(ctx, root, kind) },
			Build: func(ctx context.Context) []*model.Unit {
				unit := b.Build(ctx, Request{Dir: root.dir.path})
				return append([]*model.Unit{unit}, Charts(unit)...)
			},
		})
	}
	markFragments(plan, all)
	return b
}

// discover returns the kustomizations of the repository, sorted by path.
func (b *Builder) discover(plan *model.Plan) []*kustomization {
	var all []*kustomization
	for _, name := range plan.Repo.Names {
		isChartTemplate := strings.Contains("/"+name, "/templates/") && plan.Role(name) == model.Claimed
		if !isKustomizationFile(name) || isChartTemplate {
			continue
		}
		k := b.kustomization(place{plan.Repo, path.Dir(name)})
		switch {
		case k.isForeign():
		case k.path == name:
			all = append(all, k)
		default:
			// A folder's second kustomization file is reported by the first's build.
			plan.Roles[name] = model.Claimed
		}
	}
	return all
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

func (b *Builder) findUsers(roots []*kustomization) map[*kustomization][]*kustomization {
	users := map[*kustomization][]*kustomization{}
	for _, root := range roots {
		for _, k := range b.reach(root) {
			if k.isComponent() {
				users[k] = append(users[k], root)
			}
		}
	}
	return users
}

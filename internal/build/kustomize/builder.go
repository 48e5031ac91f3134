// Package kustomize works out what each file is to kustomize, builds the roots
// in process, and traces every built field back to the line that set it.
//
// This package reads the kustomizations into a tree of [steps], and resolves every
// path itself, so that kustomize sees only made-up file names and can reach neither
// the disk nor the network. The [ledger] works out which steps touch which object.
// The [runner] has kustomize build them; a step that fails is worded by [explain]
// and dropped, and the rest run again. Last, each built object gets an origin from
// [trace], which answers from the ledger when a finding needs a place.
package kustomize

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Builder builds kustomizations. It is safe for concurrent use.
type Builder struct {
	env     job.Env
	inflate Inflater
}

// New returns a builder. Many roots share a base, so all that it reads is kept in
// the snapshot's memo.
func New(env job.Env, inflate Inflater) *Builder { return &Builder{env: env, inflate: inflate} }

// memo is snapshot.Memo for a result that is computed with a builder.
func memo[T any](b *Builder, key any, compute func(*Builder) T) T {
	return job.Memo(b.env, key, func(env job.Env) T { return compute(New(env, b.inflate)) })
}

// StageName implements model.Stage.
func (*Build) StageName() string { return "kustomize" }

// Build builds a request. What fails is left out and reported in Problems, and
// the objects that it could have completed are Partial. An object's Origin leads
// to the patch or base that set a field; for a generated value that was read
// from a file, it leads to the start of that file. The unit's stage is a *Build.
func (b *Builder) Build(ctx context.Context, request Request) *model.Unit {
	build := b.expand(ctx, request, nil)
	unit := build.unit()
	unit.Name, unit.Dir = cmp.Or(request.Name, request.Dir), request.Dir
	return unit
}

// Inputs lists, sorted, the files and folders of the checked repository that a
// request reads. It builds nothing.
func (b *Builder) Inputs(request Request) []string {
	if b.dir(request).repo.IsExternal() {
		return nil
	}
	k := b.requested(request)
	names, _ := b.inputs(k)
	added, _ := b.inputs(&kustomization{dir: k.dir, Entry: steps.Entry{Value: request.Fields}})
	return slices.Compact(slices.Sorted(slices.Values(append(names, added...))))
}

// File returns the path of the kustomization file in a request's folder, or "".
func (b *Builder) File(request Request) string { return b.requested(request).path }

func (b *Builder) dir(request Request) place {
	root := place{cmp.Or(request.Repo, b.env.Repo), "."}
	if dir, err := root.resolve(request.Dir); err == nil {
		return dir
	}
	return place{root.repo, request.Dir}
}

// requested returns the kustomization of a request's folder, or else one that
// lists its Resources.
func (b *Builder) requested(request Request) *kustomization {
	dir := b.dir(request)
	if k := b.kustomization(dir); k != nil && request.Dir != "" {
		return k
	}
	var resources []any
	for _, name := range request.Resources {
		if relative, err := filepath.Rel(dir.path, name); err == nil {
			resources = append(resources, filepath.ToSlash(relative))
		}
	}
	return &kustomization{dir: dir, Entry: steps.Entry{Value: map[string]any{"resources": resources}, Origin: source.Location{Span: request.At, Trust: source.Derived}}}
}

// edited returns a field's entries once a request's own are edited in.
func edited(own, added []steps.Entry) []steps.Entry {
	if len(added) == 0 {
		return own
	}
	switch added[0].Field {
	case "namespace", "namePrefix", "nameSuffix":
		if added[0].Text() == "" {
			return own
		}
		return added
	case "images", "replicas":
		own = slices.DeleteFunc(own, func(e steps.Entry) bool {
			return slices.ContainsFunc(added, func(other steps.Entry) bool { return other.Text("name") == e.Text("name") })
		})
	}
	return append(own, added...)
}

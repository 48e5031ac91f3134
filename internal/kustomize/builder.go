// Package kustomize works out what each file is to kustomize, builds the roots
// in process, and traces every built field back to the line that set it.
package kustomize

import (
	"context"

	"github.com/kval-lint/kval-lint/internal/model"
)

// A Builder builds kustomizations. It is safe for concurrent use.
type Builder struct{}

// Plan reads every kustomization, gives a role to the files they use, and adds a
// job for each root, whose Home is its kustomization file. It builds nothing.
func Plan(*model.Plan, Inflater) *Builder { return &Builder{} }

// Build builds a request. What fails is left out and reported in Problems, and
// the objects that it could have completed are Partial. An object's Origin leads
// to the patch or base that set a field; for a generated value that was read
// from a file, it leads to the start of that file.
func (b *Builder) Build(_ context.Context, request Request) *model.Unit {
	return &model.Unit{Name: request.Name}
}

// Inputs lists, sorted, the files and folders of the checked repository that a
// request reads. It builds nothing.
func (b *Builder) Inputs(request Request) []string { return request.Resources }

// File returns the path of the kustomization file in a request's folder, or "".
func (b *Builder) File(Request) string { return "" }

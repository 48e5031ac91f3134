package kustomize

import (
	"iter"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
)

// IsSubstituted reports whether variables are replaced around the build, so that
// an entry with a placeholder may match after all.
func (b *Build) IsSubstituted() bool { return b.request.Substituted }

// IsUnrestricted reports whether the deployer lets the build read any file, as Flux does.
func (b *Build) IsUnrestricted() bool { return b.request.Unrestricted }

type outlineKey[T any] string

// InEachUser summarizes each root of the repository that uses a Component. The
// roots are not built: summarize sees their steps and ledger. Its results are
// kept by their type, so give each summarize a type of its own.
func InEachUser[T any](b *Build, component *steps.Scope, summarize func(*Build) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, root := range b.builder.users()[component.Dir] {
			summary := memo(b.builder, outlineKey[T](root), func(builder *Builder) T {
				other := builder.expand(b.ctx, Request{Dir: root}, nil)
				other.keepLedger()
				return summarize(other)
			})
			if !yield(summary) {
				return
			}
		}
	}
}

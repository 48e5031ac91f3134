package references

import (
	"fmt"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

func didYouMean(t *reference.Target) clue {
	if t == nil {
		return clue{}
	}
	return clue{meant: t, says: fmt.Sprintf("; did you mean %q?", ledger.WithoutHash(t.ID.Name))}
}

// renamed finds a target that had the name until kustomize changed it.
func (s search) renamed() clue {
	t := first(s.shelf.byName[s.ref.To.Name], func(t *reference.Target) bool {
		// A generator's hash is the matter of unhashed-reference.
		return s.isBeside(t) && ledger.WithoutHash(t.ID.Name) == t.ID.Name
	})
	if t == nil {
		return clue{}
	}
	help := `write the new name, or list the field under nameReference in a "configurations" file`
	return clue{t, fmt.Sprintf(": kustomize renames it to %q, and leaves this field as it is", t.ID.Name), help}
}

// misspelt finds a target whose name is one slip away.
func (s search) misspelt() clue {
	if s.shelf.spelling == nil || len(s.shelf.byName[s.ref.To.Name]) > 0 {
		return clue{}
	}
	match, isNear := s.shelf.spelling().Nearest(s.ref.To.Name)
	if !isNear || !suggest.IsSlip(s.ref.To.Name, match.Name) {
		return clue{}
	}
	t := first(s.shelf.byName[match.Name], func(t *reference.Target) bool { return t.Object != s.ref.From.Object })
	if t == nil {
		return clue{}
	}
	// Any two of these three leave little doubt.
	typo, idle, unmade := isTypo(s.ref.To.Name, match.Name), s.isIdle(t) || s.isShared(), !s.mayBeMade()
	if typo && (idle || unmade) || idle && unmade {
		return didYouMean(t)
	}
	return clue{}
}

// isTelling reports whether a target that is nearly the one named shows a mistake. One
// that has its own users is mostly just another object, unless there can be no more.
func (s search) isTelling(t *reference.Target) bool {
	if s.ref.To.Kind.IsFlux() {
		return s.isClosed() || s.isBeside(t) && s.isIdle(t) && s.ref.Use != reference.Dependency
	}
	return s.isBeside(t) && s.isIdle(t)
}

func (s search) ofOtherKind() clue {
	place := s.ref.To.Place
	if place == (reference.Place{}) {
		place = reference.PlaceOf(s.ref.From)
	}
	for _, kind := range s.ref.To.Kind.Family() {
		t := first(s.targets.Resolve(s.ref.To.In(kind, place)), func(t *reference.Target) bool {
			return isFinal(t.Member) && s.fits(t) && s.isTelling(t)
		})
		if t == nil || s.mayBeMade() {
			continue
		}
		found := clue{meant: t, says: fmt.Sprintf(", but a %s has that name", kind.Name)}
		if s.ref.Use == reference.Dependency {
			found.help = fmt.Sprintf("a %s can depend only on another %[1]s", s.ref.To.Kind.Name)
		}
		return found
	}
	return clue{}
}

func (s search) inOtherNamespace() clue {
	key := batchedID{reference.ID{Kind: s.ref.To.Kind, Name: s.ref.To.Name}, reference.Batch(s.Unit)}
	if s.ref.To.Kind.IsFlux() && s.isClosed() {
		key.batch = ""
	}
	t := first(s.names().namesakes[key], func(t *reference.Target) bool { return s.fits(t) && s.isTelling(t) })
	if t == nil || s.ref.Use == reference.Nominal || s.mayBeMade() {
		return clue{}
	}
	return clue{meant: t, says: fmt.Sprintf(" in namespace %q; it is in %q", s.ref.To.Place.Namespace, t.ID.Place.Namespace)}
}

// reworded finds an idle target beside the reference whose name has a word more or a
// word less. One with another word must have the very keys that are asked for.
func (s search) reworded() clue {
	if s.ref.Use == reference.Nominal || len(s.shelf.byName[s.ref.To.Name]) > 0 {
		return clue{}
	}
	accepts := func(t *reference.Target) bool { return s.fits(t) && s.isTelling(t) }
	hasKeys := func(t *reference.Target) bool {
		return accepts(t) && len(s.ref.Parts) > 0 && s.ref.Parts[0].Sort == reference.Key && s.offerOf(t).holds(s.ref.Parts[0])
	}
	t := first(s.shelf.byStem[s.ref.To.Name], accepts)
	for _, stem := range stemsOf(s.ref.To.Name) {
		if t == nil {
			t = first(s.shelf.byName[stem], accepts)
		}
		if t == nil {
			t = first(s.shelf.byStem[stem], hasKeys)
		}
	}
	if t == nil || s.mayBeMade() || s.gapsFor(s.ref.To.Kind).anywhere {
		return clue{}
	}
	return didYouMean(t)
}

// leftOver finds the only target of its kind in the namespace, if it comes with the
// reference and is of no use unless something names it.
func (s search) leftOver() clue {
	if len(s.shelf.targets) != 1 || !s.ref.To.Kind.IsOnlyNamed() || s.Deployer == "" && s.Name == "" {
		return clue{}
	}
	t := s.shelf.targets[0]
	if !s.isBeside(t) || !s.fits(t) || !s.isIdle(t) || s.mayBeMade() || s.gapsFor(t.ID.Kind).anywhere {
		return clue{}
	}
	return clue{meant: t, says: fmt.Sprintf(", and nothing uses %q", t.ID.Name)}
}

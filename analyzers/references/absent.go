package references

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

// A search looks for evidence that a reference without a target is a slip.
type search struct {
	check
	ref reference.Reference
	// shelf is empty if the place has no object of the kind.
	shelf *shelf
}

// A clue is the target that was meant, and how the message goes on.
type clue struct {
	meant      *reference.Target
	says, help string
}

func (c check) absent(ref reference.Reference) {
	if c.targets.MayResolve(ref.To) || isSupplied(ref.To) || !c.IsWhole() {
		return
	}
	s := search{c, ref, c.names().shelves[reference.ID{Kind: ref.To.Kind, Place: ref.To.Place}]}
	if s.shelf == nil {
		s.shelf = &shelf{}
	}
	for _, find := range []func() clue{s.renamed, s.misspelt, s.ofOtherKind, s.inOtherNamespace, s.reworded, s.leftOver} {
		if found := find(); found.meant != nil {
			c.report(ruleBroken, end{ref.From.Object, ref.Path, "there is no " + describe(ref.To) + found.says}, found.help, definition(found.meant))
			return
		}
	}
	// Whoever bootstraps Flux gives it every Kustomization and release through that root.
	if ref.Use == reference.Dependency && c.isClosed() && ref.To.Place.IsKnown() {
		message := fmt.Sprintf("there is no %s in namespace %q, so Flux waits for ever", describe(ref.To), ref.To.Place.Namespace)
		c.report(ruleBroken, end{ref.From.Object, ref.Path, message}, "deploy it, or remove it from dependsOn")
	}
}

// isSupplied reports the objects that Kubernetes, or the bootstrap of Flux, makes.
func isSupplied(id reference.ID) bool {
	switch id.Kind {
	case reference.ServiceAccount:
		return id.Name == "default"
	case reference.ConfigMap:
		return id.Name == "kube-root-ca.crt"
	case reference.Role, reference.ClusterRole:
		return strings.HasPrefix(id.Name, "system:") || slices.Contains([]string{"admin", "edit", "view", "cluster-admin"}, id.Name)
	}
	return id.Name == "flux-system"
}

// mayBeMade reports whether something that is here may make the target when it runs.
func (s search) mayBeMade() bool {
	if s.gapsFor(s.ref.To.Kind).in[s.ref.To.Place] {
		return true
	}
	place, name := s.ref.To.Place, s.ref.To.Name
	if place == (reference.Place{}) {
		place = reference.PlaceOf(s.ref.From)
	}
	if s.ref.To.Kind.IsFlux() {
		return false
	}
	// A program is told of a Service in order to call it, and of a Secret perhaps to write it.
	return s.hints().isOperated(place, name) || s.ref.To.Kind != reference.Service && s.hints().spoken[placedName{place, name}]
}

// isIdle reports whether nothing is seen to use a target, so that it may be waiting for this reference.
func (s search) isIdle(t *reference.Target) bool {
	if t.Everywhere || s.isUsed(t, s.ref) {
		return false
	}
	isData := t.ID.Kind == reference.Secret || t.ID.Kind == reference.ConfigMap
	return !isData || !s.hints().spoken[placedName{t.ID.Place, t.ID.Name}]
}

// isShared reports whether the target is one of a few that serve the whole cluster, so
// that its having other users says nothing.
func (s search) isShared() bool {
	return s.ref.To.Kind.IsShared() || s.ref.To.Kind.IsFlux() && s.isClosed()
}

func (s search) isBeside(t *reference.Target) bool {
	return reference.Batch(t.Unit) == reference.Batch(s.Unit)
}

// fits reports whether the reference would work if it named a target.
func (s search) fits(t *reference.Target) bool {
	return t.Object != s.ref.From.Object && t.Suits(s.ref.Use) && !slices.ContainsFunc(s.ref.Parts, s.offerOf(t).refuses)
}

func first(targets []*reference.Target, accepts func(*reference.Target) bool) *reference.Target {
	if i := slices.IndexFunc(targets[:min(len(targets), mostCompared)], accepts); i >= 0 {
		return targets[i]
	}
	return nil
}

package references

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

// gaps say where a cluster may have objects that were not built.
type gaps struct {
	in map[reference.Place]bool
	// anywhere is set by a unit of which not even the namespaces are known.
	anywhere bool
}

type gapsKey struct{ ofFlux bool }

// gapsFor returns the gaps that may hide an object of a kind.
func (c check) gapsFor(kind reference.Kind) gaps {
	return model.Across(c.Cluster, gapsKey{kind.IsFlux()}, func() gaps {
		g := gaps{in: map[reference.Place]bool{}}
		for _, unit := range c.Cluster.Units {
			// Published charts install applications, and not further deployments.
			if !unit.IsWhole() && unit.Purpose.Use.IsApplied() && (!kind.IsFlux() || !unit.Apply.Release) {
				g.add(unit)
			}
		}
		for _, m := range c.targets.Members {
			if model.Placeholder(m.Name()) != "" && reference.KindOf(m.Object).IsFlux() == kind.IsFlux() {
				g.in[reference.PlaceOf(m)] = true
			}
		}
		g.anywhere = g.anywhere || len(c.Cluster.OfKind("ResourceSet")) > 0
		return g
	})
}

func (g *gaps) add(unit *model.Unit) {
	namespace := unit.Namespace
	if unit.Owner != nil {
		namespace = cmp.Or(namespace, source.Get[string](unit.Owner.Data, "spec", "targetNamespace"))
	}
	g.in[reference.PlaceIn(unit, namespace)] = true
	g.anywhere = g.anywhere || namespace == "" || model.Placeholder(namespace) != ""
	for _, object := range unit.Objects {
		g.in[reference.PlaceOf(model.Member{Object: object, Unit: unit})] = true
	}
}

// isClosed reports whether all that Flux puts in the cluster was built: the top is the
// one that Flux starts from, and no part of the tree below it is missing.
func (c check) isClosed() bool {
	type closedKey struct{}
	return model.Across(c.Cluster, closedKey{}, func() bool {
		g := c.gapsFor(reference.Kustomization)
		return !g.anywhere && len(g.in) == 0 && slices.ContainsFunc(c.targets.Members, c.bootstraps)
	})
}

// bootstraps is true of the Kustomization that "flux bootstrap" writes, which deploys
// itself, and of Flux Operator's settings if they name this cluster's folder.
func (c check) bootstraps(m model.Member) bool {
	var synced string
	switch kind := reference.KindOf(m.Object); {
	case kind == reference.Kustomization:
		return m.Unit.Owner != nil && isSameOwner(m.Unit.Owner, m.Object) && m.Name() == m.Namespace()
	case kind == reference.HelmRelease:
		synced = source.Get[string](m.Data, "spec", "values", "instance", "sync", "path")
	case kind.Name == "FluxInstance":
		synced = source.Get[string](m.Data, "spec", "sync", "path")
	}
	if synced == "" {
		return false
	}
	// Without a kustomization Flux takes the folders below too, which are clusters apart here.
	dir := path.Clean(synced)
	return c.Cluster.Name == dir || c.Cluster.Name == path.Join(dir, "*") &&
		!slices.ContainsFunc(c.Server.Files.Below(dir), func(name string) bool { return path.Dir(name) != dir })
}

// hints are the signs that something in the cluster makes or uses an object by itself.
type hints struct {
	// operated holds the names of the resources whose operators are not known.
	operated map[placedName]bool
	// spoken holds the names in those resources, and in containers' arguments.
	spoken map[placedName]bool
}

type placedName struct {
	place reference.Place
	name  string
}

func (c check) hints() hints {
	type hintsKey struct{}
	return model.Across(c.Cluster, hintsKey{}, func() hints {
		h := hints{operated: map[placedName]bool{}, spoken: map[placedName]bool{}}
		for _, m := range c.targets.Members {
			place := reference.PlaceOf(m)
			note := func(_ source.Path, value any) { h.hear(place, value) }
			if reference.KindOf(m.Object).MayMakeAnything() {
				h.operated[placedName{place, m.Name()}] = true
				h.hear(place, m.Data["spec"])
				continue
			}
			for _, spec := range m.PodSpecs() {
				for _, container := range m.Containers(spec) {
					for _, field := range []string{"command", "args", "env[].value"} {
						reference.Each(m.Data, container, field, note)
					}
				}
			}
		}
		return h
	})
}

func (h hints) hear(place reference.Place, value any) {
	switch value := value.(type) {
	case string:
		for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r != '-' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			h.spoken[placedName{place, word}] = true
		}
	case []any:
		for _, item := range value {
			h.hear(place, item)
		}
	case map[string]any:
		for _, item := range value {
			h.hear(place, item)
		}
	}
}

// isOperated reports whether a name holds that of an operator's resource, as
// "orders-db-app" does for the database "orders-db".
func (h hints) isOperated(place reference.Place, name string) bool {
	words := wordsOf(name)
	for from := range words {
		for to := from + 1; to <= len(words); to++ {
			if h.operated[placedName{place, strings.Join(words[from:to], "-")}] {
				return true
			}
		}
	}
	return false
}

// mostWords bounds the work on a name that is too long to be valid.
const mostWords = 24

func wordsOf(name string) []string { return strings.SplitN(name, "-", mostWords) }

// isEdited reports whether a role lets something change this very object, and so add keys.
func (c check) isEdited(id reference.ID) bool {
	type editedKey struct{}
	return model.Across(c.Cluster, editedKey{}, func() map[string]bool {
		edited := map[string]bool{}
		for _, role := range slices.Concat(c.Cluster.OfKind("Role"), c.Cluster.OfKind("ClusterRole")) {
			for _, rule := range source.Get[[]any](role.Data, "rules") {
				if slices.ContainsFunc(source.Get[[]any](rule, "verbs"), func(verb any) bool { return verb == "patch" || verb == "update" || verb == "*" }) {
					for _, name := range source.Get[[]any](rule, "resourceNames") {
						text, _ := name.(string)
						edited[text] = true
					}
				}
			}
		}
		return edited
	})[id.Name]
}

// A usage is a target that some reference names. An account's rights count apart from
// its pods, since it needs both.
type usage struct {
	id        reference.ID
	asSubject bool
}

// isUsed reports whether a reference like this one already names a target.
func (c check) isUsed(t *reference.Target, like reference.Reference) bool {
	type usedKey struct{}
	return model.Across(c.Cluster, usedKey{}, func() map[usage]bool {
		used := map[usage]bool{}
		for _, m := range c.targets.Members {
			for _, ref := range reference.Of(m) {
				if ref.Use != reference.Nominal {
					used[usage{ref.To, ref.Use == reference.Subject}] = true
				}
			}
		}
		return used
	})[usage{t.ID, like.Use == reference.Subject}]
}

package model

import (
	"cmp"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/once"
)

// A Cluster holds the units that one root deploys to one place. It is safe for
// concurrent use.
type Cluster struct {
	Name string
	// Units are in the order of their IDs.
	Units []*Unit

	ofKind map[string][]Member
	named  map[[2]string][]Member
	memo   once.Map[any, any]
}

// A Member is an object with the unit that applies it.
type Member struct {
	*Object
	Unit *Unit
}

// Namespace returns the object's own namespace, or else its unit's. It does not
// know which kinds have none.
func (m Member) Namespace() string { return cmp.Or(m.Object.Namespace(), m.Unit.Namespace) }

// NewCluster indexes the objects of some units.
func NewCluster(name string, units []*Unit) *Cluster {
	c := &Cluster{Name: name, Units: units, ofKind: map[string][]Member{}, named: map[[2]string][]Member{}}
	for _, unit := range units {
		for _, object := range unit.Objects {
			member, key := Member{object, unit}, [2]string{object.Kind(), object.Name()}
			c.ofKind[key[0]], c.named[key] = append(c.ofKind[key[0]], member), append(c.named[key], member)
		}
	}
	return c
}

// OfKind returns the objects of a kind, whatever their API group.
func (c *Cluster) OfKind(kind string) []Member { return slices.Clip(c.ofKind[kind]) }

// Named returns the objects of a kind that have a name, in any namespace.
func (c *Cluster) Named(kind, name string) []Member {
	return slices.Clip(c.named[[2]string{kind, name}])
}

// Find is Named for one namespace.
func (c *Cluster) Find(kind, namespace, name string) []Member {
	return slices.DeleteFunc(slices.Clone(c.Named(kind, name)), func(m Member) bool { return m.Namespace() != namespace })
}

type wholeKey struct{}

// IsWhole reports whether every unit was built in full.
func (c *Cluster) IsWhole() bool {
	return Across(c, wholeKey{}, func() bool { return !slices.ContainsFunc(c.Units, func(u *Unit) bool { return !u.IsWhole() }) })
}

// Across computes a value once for all the units of a cluster, such as an index.
// Give the key a type of its own.
func Across[T any](c *Cluster, key any, compute func() T) T { return once.Typed(&c.memo, key, compute) }

package reference

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// An Index holds the targets of a cluster's applied units. It is safe for concurrent use.
type Index struct {
	// Members are the objects of those units, and Targets what they put in the cluster.
	Members []model.Member
	Targets []*Target

	byID map[ID][]*Target
	// named, unplaced and everywhere are keyed by IDs without a place.
	named, unplaced map[ID]bool
	everywhere      map[ID][]*Target
}

type indexKey struct{}

// In returns a cluster's index, which is made once.
func In(cluster *model.Cluster) *Index {
	return model.Across(cluster, indexKey{}, func() *Index {
		x := &Index{byID: map[ID][]*Target{}, named: map[ID]bool{}, unplaced: map[ID]bool{}, everywhere: map[ID][]*Target{}}
		for _, unit := range cluster.Units {
			if unit.Purpose.Use.IsApplied() {
				for _, object := range unit.Objects {
					x.add(model.Member{Object: object, Unit: unit})
				}
			}
		}
		return x
	})
}

func (x *Index) add(m model.Member) {
	x.Members = append(x.Members, m)
	for _, target := range TargetsOf(m) {
		name := target.ID.anywhere()
		x.Targets, x.byID[target.ID], x.named[name] = append(x.Targets, target), append(x.byID[target.ID], target), true
		if target.Everywhere {
			x.everywhere[name] = append(x.everywhere[name], target)
		} else if !target.ID.Place.IsKnown() {
			x.unplaced[name] = true
		}
	}
}

func (id ID) anywhere() ID { return ID{Kind: id.Kind, Name: id.Name} }

// Resolve returns the targets that have an ID, or else those that are copied everywhere
// under its name. There are several if several objects write to one.
func (x *Index) Resolve(id ID) []*Target {
	if targets := x.byID[id]; len(targets) > 0 {
		return slices.Clip(targets)
	}
	return slices.Clip(x.everywhere[id.anywhere()])
}

// MayResolve reports whether an ID has a target, or would if a namespace that is not
// known turned out to be the right one.
func (x *Index) MayResolve(id ID) bool {
	return len(x.Resolve(id)) > 0 || x.unplaced[id.anywhere()] || !id.Place.IsKnown() && x.named[id.anywhere()]
}

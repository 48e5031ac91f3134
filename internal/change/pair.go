package change

import (
	"cmp"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// An Identity is what tells an object from the others of its cluster.
type Identity struct{ Group, Kind, Namespace, Name string }

func identify(object *model.Object, defaultNamespace string) Identity {
	id := Identity{
		Group: object.Group(), Kind: object.Kind(), Namespace: cmp.Or(object.Namespace(), defaultNamespace),
		Name: cmp.Or(object.Name(), source.Get[string](object.Data, "metadata", "generateName")),
	}
	if kind := api.AnyKind(object.APIVersion(), object.Kind()); kind != nil && !kind.Namespaced {
		id.Namespace = ""
	}
	return id
}

// A Member is an object with the unit that applies it.
type Member struct {
	*model.Object
	Unit *Unit

	pair *Pair
}

// Identity returns the object's identity.
func (m *Member) Identity() Identity { return identify(m.Object, m.Unit.Namespace) }

// A Pair is one object in the base and in the head. Old is nil for one that is
// added, and New for one that is removed.
type Pair struct{ Old, New *Member }

// IsChanged reports whether both sides have the object, with different data.
func (p *Pair) IsChanged() bool {
	return p.Old != nil && p.New != nil && !reflect.DeepEqual(p.Old.Data, p.New.Data)
}

// hashSuffix is what kustomize adds to the name of a generated object.
var hashSuffix = regexp.MustCompile(`-[bcdfghkmt2456789]{10}$`)

// IsRehashed reports whether the object is generated, and its content has given it another name.
func (p *Pair) IsRehashed() bool { return p.Old != nil && p.New != nil && p.Old.Name() != p.New.Name() }

// A place is an identity within some bounds, which each round of pairing widens.
type place struct {
	Identity
	cluster string
	owner   owner
}

// pair gives every object of the reached units its Pair.
func pair(before, after *side) {
	olds, news := before.members(), after.members()
	inOwner := func(m *Member) place { return place{m.Identity(), m.Unit.Cluster, ownerOf(m.Unit.Job)} }
	match(olds, news, inOwner, inOrder)
	match(olds, news, func(m *Member) place { return place{Identity: m.Identity(), cluster: m.Unit.Cluster} }, nearest)
	// A cluster is named after the path of its root, so a root that moves gets another.
	match(rootedElsewhere(olds), rootedElsewhere(news), func(m *Member) place {
		_, destination, _ := strings.Cut(m.Unit.Cluster, " > ")
		return place{Identity: m.Identity(), cluster: destination}
	}, nearest)
	for _, old := range olds {
		if old.pair != nil {
			if was, is := old.Unit, old.pair.New.Unit; was.Cluster != is.Cluster && ownerOf(was.Job).object == ownerOf(is.Job).object {
				link(was, is)
			}
		}
	}
	match(olds, news, func(m *Member) place {
		at := inOwner(m)
		at.Name = hashSuffix.ReplaceAllString(at.Name, "")
		return at
	}, inOrder)

	for _, old := range olds {
		old.Unit.Pairs = append(old.Unit.Pairs, cmp.Or(old.pair, &Pair{Old: old}))
	}
	for _, now := range news {
		now.Unit.Pairs = append(now.Unit.Pairs, cmp.Or(now.pair, &Pair{New: now}))
	}
}

func (s *side) members() (members []*Member) {
	for _, unit := range s.order {
		if unit.isReached {
			for _, object := range unit.Objects {
				members = append(members, &Member{Object: object, Unit: unit})
			}
		}
	}
	return members
}

// rootedElsewhere keeps the members whose root is none in the other side.
func rootedElsewhere(members []*Member) []*Member {
	return slices.DeleteFunc(slices.Clone(members), func(m *Member) bool { return m.Unit.side.other.tops[m.Unit.Job.Top().ID] })
}

// match has the members that are still single, and have the same place, choose among each other.
func match(olds, news []*Member, placeOf func(*Member) place, choose func(olds, news []*Member)) {
	group := func(members []*Member) map[place][]*Member {
		groups := map[place][]*Member{}
		for _, member := range members {
			if member.pair == nil {
				at := placeOf(member)
				groups[at] = append(groups[at], member)
			}
		}
		return groups
	}
	now := group(news)
	for at, old := range group(olds) {
		choose(old, now[at])
	}
}

func join(old, now *Member) {
	old.pair = &Pair{Old: old, New: now}
	now.pair = old.pair
}

// inOrder pairs the copies that one unit has of an object: the equal ones, and then
// the rest if as many are left on each side.
func inOrder(olds, news []*Member) {
	if len(olds) > 1 || len(news) > 1 {
		for _, old := range olds {
			if at := slices.IndexFunc(news, func(now *Member) bool { return now.pair == nil && reflect.DeepEqual(old.Data, now.Data) }); at >= 0 {
				join(old, news[at])
			}
		}
	}
	isPaired := func(m *Member) bool { return m.pair != nil }
	if olds, news = slices.DeleteFunc(olds, isPaired), slices.DeleteFunc(news, isPaired); len(olds) == len(news) {
		for i, old := range olds {
			join(old, news[i])
		}
	}
}

// nearest pairs those members that are each other's one best match, by how alike the
// paths of their roots end. So overlays/dev becomes envs/dev, and not envs/prod.
func nearest(olds, news []*Member) {
	for _, old := range olds {
		if now := mostAlike(old, news); now != nil && mostAlike(now, olds) == old {
			join(old, now)
		}
	}
}

func mostAlike(member *Member, others []*Member) (best *Member) {
	most := -1
	for _, other := range others {
		switch alike := commonEnd(member.Unit.Job.Top().ID, other.Unit.Job.Top().ID); {
		case alike > most:
			best, most = other, alike
		case alike == most:
			best = nil
		}
	}
	return best
}

func commonEnd(a, b string) (steps int) {
	for ; a != "." && a != "/" && path.Base(a) == path.Base(b); a, b = path.Dir(a), path.Dir(b) {
		steps++
	}
	return steps
}

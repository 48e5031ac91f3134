package snapshot

import "slices"

// mostListed is the size up to which a set is searched and not hashed.
const mostListed = 16

// A set keeps its members in the order in which they came. Most results read one
// or two things, and a map for each would outweigh the files themselves.
type set[T comparable] struct {
	members []T
	index   map[T]struct{}
}

func (s *set[T]) has(member T) bool {
	if s.index == nil {
		return slices.Contains(s.members, member)
	}
	_, has := s.index[member]
	return has
}

func (s *set[T]) add(member T) {
	if s.has(member) {
		return
	}
	if s.members = append(s.members, member); len(s.members) <= mostListed {
		return
	}
	if s.index == nil {
		s.index = map[T]struct{}{}
	}
	for _, unindexed := range s.members[len(s.index):] {
		s.index[unindexed] = struct{}{}
	}
}

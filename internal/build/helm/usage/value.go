package usage

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A value is everything that an expression may be. Each of its members is a
// *ref, a *box, an *encoding, a position or a string, which may have gaps. It is
// empty for a key that no map can have.
type value []any

// A position is a whole number that a template spells, which may index a list.
type position int

// gap stands for the part of a string that is not known.
const gap = "\x00"

// opaque is a value that holds nothing of the chart's values, or only parts
// that already count as read.
var opaque = value{gap}

// maxStrings bounds the strings that one value lists before it is just opaque.
const maxStrings = 64

// A ref is the value at one path. There is one ref for each path.
type ref struct {
	path   source.Path
	parent *ref
	below  map[any]*ref
}

func (r *ref) at(path ...any) *ref {
	for _, step := range path {
		if r.below[step] == nil {
			if r.below == nil {
				r.below = map[any]*ref{}
			}
			r.below[step] = &ref{path: r.path.Child(step), parent: r}
		}
		r = r.below[step]
	}
	return r
}

// A memberSet collects members once each, in the order in which they come.
type memberSet struct {
	value
	// index is made once a search of the list would cost more.
	index map[any]bool
	texts int
}

func (s *memberSet) has(member any) bool {
	if s.index != nil {
		return s.index[member]
	}
	return slices.Contains(s.value, member)
}

func (s *memberSet) add(members ...any) {
	const longestSearch = 16
	for _, member := range members {
		if s.has(member) {
			continue
		}
		if text, isText := member.(string); isText {
			if s.texts++; s.texts > maxStrings {
				if member = blur(text); s.has(member) {
					continue
				}
			}
		}
		s.value = append(s.value, member)
		if s.index != nil {
			s.index[member] = true
		} else if len(s.value) > longestSearch {
			s.index = make(map[any]bool, 2*len(s.value))
			for _, held := range s.value {
				s.index[held] = true
			}
		}
	}
}

func union(values ...value) value {
	var all memberSet
	for _, v := range values {
		all.add(v...)
	}
	return all.value
}

// strings returns the texts that a value may be. A map or a list is none.
func (v value) strings() []string {
	var texts []string
	hasGap := false
	for _, member := range v {
		text, isText := member.(string)
		if _, isBox := member.(*box); isBox {
			continue
		} else if !isText {
			text = gap
		}
		if text != gap || !hasGap {
			texts = append(texts, text)
		}
		hasGap = hasGap || text == gap
	}
	return texts
}

func isRef(member any) bool {
	_, is := member.(*ref)
	return is
}

func isBox(member any) bool {
	_, is := member.(*box)
	return is
}

func (v value) refs() value {
	return slices.DeleteFunc(slices.Clone(v), func(member any) bool { return !isRef(member) })
}

// only returns the ref that a value surely is, or nil.
func (v value) only() *ref {
	if len(v) != 1 {
		return nil
	}
	r, _ := v[0].(*ref)
	return r
}

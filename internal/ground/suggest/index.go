package suggest

import (
	"slices"
	"sort"
)

// An Index answers Nearest for many names without comparing each with every candidate.
type Index struct {
	// entries are sorted by their folded form, so those that start alike are neighbours.
	entries []entry
}

type entry struct {
	name   string
	folded []rune
}

// NewIndex returns the index of some candidates.
func NewIndex(candidates []string) Index {
	entries := make([]entry, len(candidates))
	for i, name := range candidates {
		entries[i] = entry{name, fold(name)}
	}
	slices.SortFunc(entries, func(a, b entry) int { return slices.Compare(a.folded, b.folded) })
	return Index{entries}
}

// Nearest returns what the function of that name does for the index's candidates.
func (x Index) Nearest(name string) (Match, bool) {
	written := fold(name)
	// The nearest is all that counts, and a wider search costs many times more.
	for slips := range allowedSlips(written) + 1 {
		if match, found := Nearest(name, x.within(written, slips)); found {
			return match, true
		}
	}
	return Match{}, false
}

// within returns the candidates that are at most some slips away. It leaves a
// group that starts alike as soon as that start is too far from every start of
// the name.
func (x Index) within(written []rune, slips int) (near []string) {
	var visit func(group []entry, depth int, twoBack, previous []int)
	visit = func(group []entry, depth int, twoBack, previous []int) {
		for ; len(group) > 0 && len(group[0].folded) == depth; group = group[1:] {
			if previous[len(written)] <= slips {
				near = append(near, group[0].name)
			}
		}
		current := make([]int, len(previous))
		for len(group) > 0 {
			start := group[0].folded[:depth+1]
			end := sort.Search(len(group), func(i int) bool { return group[i].folded[depth] > start[depth] })
			if nextRow(start, written, twoBack, previous, current); slices.Min(current) <= slips {
				visit(group[:end], depth+1, previous, current)
			}
			group = group[end:]
		}
	}
	visit(x.entries, 0, nil, firstRow(written))
	return near
}

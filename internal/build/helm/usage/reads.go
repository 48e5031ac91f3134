package usage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A trie holds the paths of uses.
type trie struct {
	below map[any]*trie
	// whole is set when all below may matter, and taken when more matters than
	// whether the value is empty.
	whole, taken bool
	// tested is a place that asks whether it is empty.
	tested *Use
	// cause is the place that reads it whole, or else the first that names it.
	cause source.Span
	// within stands for all that is below. It is set for a value that is read
	// whole, and for one that no template looks inside.
	within *trie
	// moves are set at the top.
	moves []move
	moved bool
}

func newTrie(uses []Use, moves []move) *trie {
	root := &trie{moves: moves}
	for i, use := range uses {
		node := root.at(use.Path, use.At)
		if use.Form == Ranged {
			node.at(source.Path{Any}, use.At)
		}
		if use.Form >= Printed && !node.whole {
			node.whole, node.cause = true, use.At
		}
		node.taken = node.taken || use.Form > Defaulted
		if use.Form == Tested && node.tested == nil {
			node.tested = &uses[i]
		}
	}
	for _, next := range moves {
		root.at(next.from.path, source.Span{}).moved = true
	}
	root.closeLeaves(true)
	return root
}

// at returns the node for a path, and makes those that are missing.
func (t *trie) at(path source.Path, cause source.Span) *trie {
	for _, step := range path {
		if t.below[step] == nil {
			if t.below == nil {
				t.below = map[any]*trie{}
			}
			t.below[step] = &trie{cause: cause}
		}
		t = t.below[step]
	}
	return t
}

// closeLeaves sets within, here and below.
func (t *trie) closeLeaves(isTop bool) {
	if t.whole || !isTop && len(t.below) == 0 && !t.moved {
		t.within = &trie{whole: true, taken: true, cause: t.cause}
		t.within.within = t.within
	}
	for _, node := range t.below {
		node.closeLeaves(false)
	}
}

// Reads says what is read at and below one value. It is empty if nothing is.
type Reads []reader

type reader struct {
	*trie
	// destinations holds, for a value that is moved, the nodes that then read it.
	destinations map[*trie][]*trie
}

// join returns the reads of several walks, each of which sees what the others move.
func join(roots []*trie, steps *budget) Reads {
	destinations := map[*trie][]*trie{}
	var top Reads
	for _, root := range roots {
		if root.whole || len(root.below) > 0 {
			top = append(top, reader{root, destinations})
		}
	}
	for grown := true; grown; {
		grown = false
		for _, root := range roots {
			for _, next := range root.moves {
				from, readers := root.at(next.from.path, source.Span{}), top.withDestinations()
				for _, step := range next.to.path {
					readers = readers.anyAt(step, steps)
				}
				for _, node := range readers {
					if steps.spend(1 + len(destinations[from])/16); !slices.Contains(destinations[from], node.trie) {
						destinations[from], grown = append(destinations[from], node.trie), true
					}
				}
			}
		}
	}
	return top.withDestinations()
}

// anyAt is At for a step that may be Any, and so stands for every key.
func (r Reads) anyAt(step any, steps *budget) Reads {
	steps.spend(len(r))
	found := r.At(step)
	if step != Any || r.Whole() {
		return found
	}
	for _, key := range r.Keys() {
		steps.spend(len(r))
		found = append(found, r.named(key)...)
	}
	return found.withDestinations()
}

// withDestinations adds the readers of the places to which a value is moved.
func (r Reads) withDestinations() Reads {
	if !slices.ContainsFunc(r, func(node reader) bool { return node.moved }) {
		return r
	}
	var all Reads
	seen := map[*trie]bool{}
	for queue := slices.Clone(r); len(queue) > 0; queue = queue[1:] {
		if node := queue[0]; !seen[node.trie] {
			seen[node.trie], all = true, append(all, node)
			for _, destination := range node.destinations[node.trie] {
				queue = append(queue, reader{destination, node.destinations})
			}
		}
	}
	return all
}

func (r Reads) named(step any) (children Reads) {
	for _, node := range r {
		if child := node.below[step]; child != nil {
			children = append(children, reader{child, node.destinations})
		}
	}
	return children
}

// within returns what stands for all below a value that counts as read in full, or
// nil. It counts so too when no reader looks inside it: any key of a map that is
// only tested switches the test on.
func (r Reads) within() (within *trie) {
	looksInside := false
	for _, node := range r {
		if node.whole {
			return node.within
		}
		within, looksInside = cmp.Or(within, node.within), looksInside || len(node.below) > 0
	}
	if looksInside {
		return nil
	}
	return within
}

// At returns the reads of the value at a path below this one.
func (r Reads) At(path ...any) Reads {
	for _, step := range path {
		if within := r.within(); within != nil {
			return Reads{{trie: within}}
		}
		r = append(r.named(step), r.named(Any)...).withDestinations()
	}
	return r
}

// Whole reports whether all that is below the value may be read.
func (r Reads) Whole() bool { return r.within() != nil }

// AnyKey reports whether every key of the value counts as read, and the place
// that reads them. That is zero when a chart is absent or does not parse.
func (r Reads) AnyKey() (source.Span, bool) {
	if readers := r.At(Any); len(readers) > 0 {
		return readers[0].cause, true
	}
	return source.Span{}, false
}

// ByName returns the reads without those that take every key of the value.
func (r Reads) ByName() Reads {
	named := make(Reads, len(r))
	for i, node := range r {
		below := maps.Clone(node.below)
		delete(below, Any)
		named[i] = reader{&trie{below: below}, node.destinations}
	}
	return named
}

// Tested reports whether it matters if the value is empty.
func (r Reads) Tested() bool {
	return slices.ContainsFunc(r, func(node reader) bool { return node.tested != nil })
}

// Switch returns a test of the value at a path, if nothing but its emptiness matters.
func (r Reads) Switch(path source.Path) (test *Use) {
	if r = r.At(path.Parent()...); r.Whole() {
		return nil
	}
	for _, node := range r.At(path[len(path)-1]) {
		if node.taken || len(node.below) > 0 {
			return nil
		}
		if test == nil {
			test = node.tested
		}
	}
	return test
}

// Keys lists, sorted, the keys of the value that are read by name.
func (r Reads) Keys() []string {
	keys := map[string]bool{}
	for _, node := range r {
		for step := range node.below {
			if key, isKey := step.(string); isKey {
				keys[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// Paths lists the paths below the value that are read by name, parents first.
func (r Reads) Paths() []source.Path {
	var paths []source.Path
	for _, key := range r.Keys() {
		paths = append(paths, source.Path{key})
		for _, rest := range r.named(key).Paths() {
			paths = append(paths, source.Path{key}.Child(rest...))
		}
	}
	return paths
}

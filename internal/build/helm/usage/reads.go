package usage

import (
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A trie holds the paths of uses.
type trie struct {
	below         map[any]*trie
	whole, tested bool
}

func newTrie(uses []Use) *trie {
	root := &trie{}
	for _, use := range uses {
		node := root
		for _, step := range use.Path {
			node = node.child(step)
		}
		if use.Form == Ranged {
			node.child(Any)
		}
		node.whole = node.whole || use.Form >= Printed
		node.tested = node.tested || use.Form == Tested
	}
	root.closeLeaves()
	return root
}

func (t *trie) child(step any) *trie {
	if t.below[step] == nil {
		if t.below == nil {
			t.below = map[any]*trie{}
		}
		t.below[step] = &trie{}
	}
	return t.below[step]
}

// closeLeaves counts a value as read in full when no template looks inside it:
// any key of a map that is only tested switches the test on.
func (t *trie) closeLeaves() {
	for _, node := range t.below {
		node.whole = node.whole || len(node.below) == 0
		node.closeLeaves()
	}
}

// Reads says what is read at and below one value. It is empty if nothing is.
type Reads []*trie

// At returns the reads of the value at a path below this one.
func (r Reads) At(path ...any) Reads {
	for _, step := range path {
		var next Reads
		for _, node := range r {
			if node.whole {
				return Reads{node}
			}
			for _, key := range []any{step, Any} {
				if child := node.below[key]; child != nil {
					next = append(next, child)
				}
			}
		}
		r = next
	}
	return r
}

// Whole reports whether all that is below the value may be read.
func (r Reads) Whole() bool {
	return slices.ContainsFunc(r, func(node *trie) bool { return node.whole })
}

// Tested reports whether it matters if the value is empty.
func (r Reads) Tested() bool {
	return slices.ContainsFunc(r, func(node *trie) bool { return node.tested })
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
		var named Reads
		for _, node := range r {
			if child := node.below[key]; child != nil {
				named = append(named, child)
			}
		}
		paths = append(paths, source.Path{key})
		for _, rest := range named.Paths() {
			paths = append(paths, source.Path{key}.Child(rest...))
		}
	}
	return paths
}

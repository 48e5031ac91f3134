package explain

import (
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A lostTree holds the paths whose value had to be dropped, guessed or left as a
// placeholder. It is a tree because every error of an object is looked up in it.
type lostTree struct {
	isLost bool
	below  map[any]*lostTree
	// nearby names, in lower case, the lost fields up to two levels down.
	nearby []string
}

func (t *lostTree) add(path source.Path) {
	name := strings.ToLower(path.Key())
	for i, step := range path {
		if i == max(len(path)-2, 0) && len(name) > len("name") && !slices.Contains(t.nearby, name) {
			t.nearby = append(t.nearby, name)
		}
		if t.below == nil {
			t.below = map[any]*lostTree{}
		}
		if t.below[step] == nil {
			t.below[step] = &lostTree{}
		}
		t = t.below[step]
	}
	t.isLost = true
}

// explains reports whether an error is about a lost value, or about a rule that
// ties its field to a lost neighbour.
func (t *lostTree) explains(p placed, custom bool) bool {
	target, detail := p.target(), strings.ToLower(p.Detail)
	isMentioned := func(name string) bool { return strings.Contains(detail, name) }
	for i := 0; t != nil; i++ {
		if t.isLost || slices.ContainsFunc(t.nearby, isMentioned) {
			return true
		}
		if sort := t.below["type"]; i == max(len(target)-1, 0) && sort != nil && sort.isLost && conditional.MatchString(p.Detail) {
			return true
		}
		if i == len(target) {
			return len(t.below) > 0 && (i > 0 || custom)
		}
		t = t.below[target[i]]
	}
	return false
}

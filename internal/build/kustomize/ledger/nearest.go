package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// Describe names the objects that a selector asks for.
func Describe(id resid.ResId) string {
	text := cmp.Or(id.Kind, "object")
	if id.Name != "" {
		text += fmt.Sprintf(" %q", id.Name)
	}
	if id.Namespace != "" {
		text += fmt.Sprintf(" in namespace %q", id.Namespace)
	}
	return text
}

// Instead says what the build has that is nearly the object asked for, or "".
func Instead(candidates []*Item, id resid.ResId) string {
	if it := nearest(candidates, id); it != nil {
		return "there is " + Describe(it.IDs[0])
	}
	var kinds []string
	for _, it := range candidates {
		if it.IDs[0].Name == id.Name && !slices.Contains(kinds, it.IDs[0].Kind) {
			kinds = append(kinds, it.IDs[0].Kind)
		}
	}
	if len(kinds) == 0 || len(kinds) > maxKinds {
		return ""
	}
	return fmt.Sprintf("what is named %q has kind %s", id.Name, strings.Join(kinds, " or "))
}

// maxKinds is the longest list of kinds that is still a hint.
const maxKinds = 3

// nearest returns the item that an id which matches nothing most likely means:
// one with the same name, or else of the same kind with a similar name.
func nearest(items []*Item, id resid.ResId) *Item {
	byName := map[string]*Item{}
	var otherKind *Item
	for _, it := range items {
		for _, had := range it.IDs {
			if id.Kind == "" || strings.EqualFold(had.Kind, id.Kind) {
				byName[had.Name] = it
			} else if had.Name == id.Name {
				if _, similar := suggest.Nearest(id.Kind, []string{had.Kind}); similar {
					otherKind = it
				}
			}
		}
	}
	if same := byName[id.Name]; same != nil {
		return same
	}
	if match, found := suggest.Nearest(id.Name, steps.SortedKeys(byName)); found {
		return byName[match.Name]
	}
	return otherKind
}

package ledger

import (
	"cmp"
	"fmt"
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
func Instead(candidates []*Item, apiVersion string, id resid.ResId) string {
	it := Nearest(candidates, id)
	if it == nil {
		return ""
	}
	has := it.IDs[0]
	switch {
	case apiVersion != "" && has.ApiVersion() != apiVersion:
		return fmt.Sprintf("there is %s with apiVersion %s", Describe(has), has.ApiVersion())
	case id.Namespace != "" && has.Namespace == "":
		return fmt.Sprintf("there is %s without a namespace", Describe(has))
	}
	return "there is " + Describe(has)
}

// Nearest returns the item that an id which matches nothing most likely means:
// one with the same name, or else of the same kind with a similar name.
func Nearest(items []*Item, id resid.ResId) *Item {
	byName := map[string]*Item{}
	var otherKind *Item
	for _, it := range items {
		for _, had := range it.IDs {
			if id.Kind == "" || strings.EqualFold(had.Kind, id.Kind) {
				byName[had.Name] = it
			} else if _, similar := suggest.Nearest(id.Kind, []string{had.Kind}); similar && had.Name == id.Name {
				otherKind = it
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

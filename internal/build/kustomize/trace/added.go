package trace

import (
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// addedContainer explains a container without an image that a merge patch added:
// the patch was meant for one of another name. It returns "" for any other path.
func (t *tracer) addedContainer(path source.Path) string {
	if path.Key() == "image" {
		path = path.Parent()
	}
	list := path.Parent()
	if key := list.Key(); key != "containers" && key != "initContainers" || path.Key() != "" || steps.TextAt(t.Built.Data, path.Child("image")...) != "" {
		return ""
	}
	claims, name := t.claims(path), steps.TextAt(t.Built.Data, path.Child("name")...)
	if name == "" || len(claims) == 0 {
		return ""
	}
	if first := claims[len(claims)-1]; first.order == 0 || first.replaces {
		return ""
	}
	cause := fmt.Sprintf("the patch adds container %q, since the object has none of that name", name)
	complete := func(key string) (names []string) {
		for _, container := range source.Get[[]any](t.Built.Data, list.Parent().Child(key)...) {
			if steps.TextAt(container, "image") != "" {
				names = append(names, steps.TextAt(container, "name"))
			}
		}
		return names
	}
	for _, other := range []string{"containers", "initContainers"} {
		if other != list.Key() && slices.Contains(complete(other), name) {
			return fmt.Sprintf("the patch has %q under %s, and the object has it under %s", name, list.Key(), other)
		}
	}
	names := complete(list.Key())
	if match, found := suggest.Nearest(name, names); found {
		names = []string{match.Name}
	}
	if len(names) == 1 {
		cause += fmt.Sprintf("; did you mean %q?", names[0])
	}
	return cause
}

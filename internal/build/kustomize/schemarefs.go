package kustomize

import (
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// refersToItself reports a loop of references that kustomize cannot survive: in
// a crds file, a type that holds itself; in an OpenAPI file, a reference that
// only leads to further references.
func refersToItself(schema map[string]any) bool {
	next := map[string][]string{}
	source.Walk(schema, nil, func(path source.Path, value any) {
		ref, isText := value.(string)
		if !isText || path.Key() != "$ref" {
			return
		}
		from := steps.TextAt(path[0])
		if strings.HasPrefix(ref, "#") {
			ref, from = strings.Join(steps.Pointer(ref), "\n"), ""
			for _, part := range path.Parent() {
				from += "\n" + steps.TextAt(part)
			}
			from = strings.TrimPrefix(from, "\n")
		}
		next[from] = append(next[from], ref)
	})

	open, done := map[string]bool{}, map[string]bool{}
	var loops func(name string) bool
	loops = func(name string) bool {
		if open[name] || done[name] {
			return !done[name]
		}
		open[name] = true
		for _, ref := range next[name] {
			if loops(ref) {
				return true
			}
		}
		done[name] = true
		return false
	}
	for name := range next {
		if loops(name) {
			return true
		}
	}
	return false
}

package ledger

import (
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

var hashSuffix = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

// WithoutHash returns a name as it was before a generator's hash was added.
func WithoutHash(name string) string { return hashSuffix.ReplaceAllString(name, "") }

// Identify returns the item that each object was built from, or nil. Names
// decide; the few that the ledger could not follow are paired off in order.
func Identify(items []*Item, objects []*model.Object) []*Item {
	type key struct{ kind, name, namespace string }
	items = slices.DeleteFunc(slices.Clone(items), func(it *Item) bool {
		return !slices.Contains([]string{"", "false"}, it.annotation(konfig.IgnoredByKustomizeAnnotation))
	})
	identified, taken := make([]*Item, len(objects)), map[*Item]bool{}
	for _, blur := range []func(key) key{
		func(k key) key { return k },
		func(k key) key { return key{k.kind, WithoutHash(k.name), k.namespace} },
		func(k key) key { return key{kind: k.kind, name: WithoutHash(k.name)} },
		func(k key) key { return key{kind: k.kind} },
		func(key) key { return key{} },
	} {
		waiting := map[key][]*Item{}
		for _, it := range items {
			if id := it.ID(); !taken[it] {
				k := blur(key{id.Kind, id.Name, id.Namespace})
				waiting[k] = append(waiting[k], it)
			}
		}
		for i, object := range objects {
			if identified[i] != nil {
				continue
			}
			k := blur(key{steps.TextAt(object.Data, "kind"), steps.TextAt(object.Data, "metadata", "name"), steps.TextAt(object.Data, "metadata", "namespace")})
			if len(waiting[k]) > 0 {
				identified[i], taken[waiting[k][0]], waiting[k] = waiting[k][0], true, waiting[k][1:]
			}
		}
	}
	return identified
}

package kube

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// copies are the CRDs that serve one version of a kind. What is worked out from
// them is kept by their address, so that no object costs a look at every copy.
type copies struct {
	version string
	crds    []*model.Object
	// served holds the versions that any CRD of the kind serves, sorted.
	served []string
}

// copiesOf names a list of CRDs by its address, as the engine keeps each list.
type copiesOf struct {
	first   **model.Object
	count   int
	version string
}

func copiesServing(cluster *target.Server, crds []*model.Object, version string) *copies {
	find := func() *copies {
		c := &copies{version: version}
		for _, crd := range crds {
			versions := servedVersions(crd)
			if c.served = append(c.served, versions...); slices.Contains(versions, version) {
				c.crds = append(c.crds, crd)
			}
		}
		slices.Sort(c.served)
		c.served = slices.Compact(c.served)
		return c
	}
	if len(crds) == 1 {
		return find()
	}
	return target.Memo(cluster, copiesOf{&crds[0], len(crds), version}, find)
}

type copiesUnlike struct {
	*copies
	paths string
}

// unlikeFirst returns the other copies, without those that are sure to find the
// first one's faults too, as they say the same of each faulty field.
func (c *copies) unlikeFirst(cluster *target.Server, faults []explain.Fault) *copies {
	if len(c.crds) == 1 {
		return &copies{}
	}
	var key strings.Builder
	var paths []source.Path
	for _, fault := range faults {
		paths = append(paths, fault.Path)
		fmt.Fprintf(&key, "%#v", fault.Path)
	}
	return target.Memo(cluster, copiesUnlike{c, key.String()}, func() *copies {
		first := demands(c.crds[0], c.version, paths)
		return &copies{version: c.version, crds: slices.DeleteFunc(slices.Clone(c.crds[1:]), func(crd *model.Object) bool {
			return len(paths) > 0 && demands(crd, c.version, paths) == first
		})}
	})
}

// demands digests all that a CRD asks of some fields, and of the maps around them.
func demands(crd *model.Object, version string, paths []source.Path) uint64 {
	entry := versionEntry(crd, version)
	asked := []any{crd.APIVersion(), source.Get[any](crd.Data, "spec", "scope"), entry["subresources"]}
	for _, path := range paths {
		schema := source.Get[map[string]any](entry, "schema", "openAPIV3Schema")
		for _, step := range path {
			asked = append(asked, keywords(schema, false))
			next := source.Get[map[string]any](schema, "items")
			if name, isKey := step.(string); isKey {
				if next = source.Get[map[string]any](schema, "properties", name); next == nil {
					next = source.Get[map[string]any](schema, "additionalProperties")
				}
			}
			schema = next
		}
		asked = append(asked, schema != nil, keywords(schema, true))
	}
	return digest(asked)
}

// keywords returns a schema without its descriptions, and with or without the
// schemas of its fields and items.
func keywords(schema map[string]any, deep bool) map[string]any {
	kept := map[string]any{}
	for keyword, value := range schema {
		inner, isMap := value.(map[string]any)
		switch {
		case keyword == "description":
		case !isMap || keyword != "properties" && keyword != "items" && keyword != "additionalProperties":
			kept[keyword] = value
		case !deep:
		case keyword != "properties":
			kept[keyword] = keywords(inner, true)
		default:
			for name := range inner {
				kept["properties."+name] = keywords(source.Get[map[string]any](inner, name), true)
			}
		}
	}
	return kept
}

package jsonschema

import (
	"maps"
	"regexp"
	"slices"

	library "github.com/kaptinlin/jsonschema"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// An outline leaves out what lies past these bounds, and so demands less.
const (
	// maxOutlineDepth bounds the alternatives within alternatives that are followed.
	maxOutlineDepth = 4
	// maxOutlineNodes bounds the schemas that apply to one value.
	maxOutlineNodes = 200
	// maxOutlinePattern bounds the size of a pattern that keys are matched with.
	maxOutlinePattern = 5000
)

// An Outline is what a schema demands of one value, whatever the rest of the
// data is. It leaves conditions out, so what it refuses the schema surely
// refuses. The zero Outline demands nothing.
type Outline struct {
	schema *Schema
	nodes  []*library.Schema
}

// Outline returns the outline of the whole data.
func (s *Schema) Outline() Outline { return Outline{s, []*library.Schema{s.root}} }

// IsOpen reports whether the schema says nothing of the value.
func (o Outline) IsOpen() bool { return len(o.nodes) == 0 }

// as returns the nodes that apply to every value of a JSON type, or else the
// keyword that refuses the type.
func (o Outline) as(jsonType string, depth int) (nodes []*library.Schema, refusal source.Path, refused bool) {
	nodes = slices.Clone(o.nodes)
	for i := 0; i < len(nodes); i++ {
		node, at := nodes[i], o.schema.places[nodes[i]]
		if node.Boolean != nil && !*node.Boolean {
			return nil, at.own(), true
		}
		if len(node.Type) > 0 && !slices.Contains(node.Type, jsonType) && (jsonType != "integer" || !slices.Contains(node.Type, "number")) {
			return nil, at.child("type").own(), true
		}
		more := append([]*library.Schema{node.ResolvedRef}, node.AllOf...)
		for _, keyword := range []string{"anyOf", "oneOf"} {
			branches := node.AnyOf
			if keyword == "oneOf" {
				branches = node.OneOf
			}
			if len(branches) == 0 || depth == maxOutlineDepth {
				continue
			}
			switch open := o.admitting(branches, jsonType, depth+1); len(open) {
			case 0:
				return nil, at.child(keyword).own(), true
			case 1:
				more = append(more, open[0])
			}
		}
		for _, next := range more {
			if next != nil && len(nodes) < maxOutlineNodes && !slices.Contains(nodes, next) {
				nodes = append(nodes, next)
			}
		}
	}
	return nodes, nil, false
}

// A branchAs is one alternative, asked whether it takes a JSON type.
type branchAs struct {
	branch   *library.Schema
	jsonType string
	depth    int
}

func (o Outline) admitting(branches []*library.Schema, jsonType string, depth int) []*library.Schema {
	return slices.DeleteFunc(slices.Clone(branches), func(branch *library.Schema) bool {
		return o.schema.refusals.Get(branchAs{branch, jsonType, depth}, func() bool {
			_, _, refused := Outline{o.schema, []*library.Schema{branch}}.as(jsonType, depth)
			return refused
		})
	})
}

func (o Outline) applying(jsonType string) []*library.Schema {
	nodes, _, _ := o.as(jsonType, 0)
	return nodes
}

// Refuses returns the keyword that rules out a JSON type, if one does.
func (o Outline) Refuses(jsonType string) (keyword source.Path, refused bool) {
	_, keyword, refused = o.as(jsonType, 0)
	return keyword, refused
}

// Types lists the JSON types that are not ruled out. It is empty for a key
// that must not be there.
func (o Outline) Types() []string {
	return slices.DeleteFunc(slices.Clone(jsonTypes), func(jsonType string) bool {
		_, refused := o.Refuses(jsonType)
		return refused
	})
}

// Key returns the outline of what a map holds under a key.
func (o Outline) Key(key string) Outline {
	inner := Outline{schema: o.schema}
	for _, node := range o.applying("object") {
		listed := o.schema.listing(node, key, maxOutlinePattern)
		if len(listed) == 0 && node.AdditionalProperties != nil {
			listed = append(listed, node.AdditionalProperties)
		}
		inner.nodes = append(inner.nodes, listed...)
	}
	return inner
}

// listing returns the properties and patternProperties of a node that cover a key.
// A pattern past a size may cover it, and demands nothing.
func (s *Schema) listing(node *library.Schema, key string, maxSize int) []*library.Schema {
	var listed []*library.Schema
	if node.Properties != nil && (*node.Properties)[key] != nil {
		listed = append(listed, (*node.Properties)[key])
	}
	if patterns := node.PatternProperties; patterns != nil {
		for _, pattern := range slices.Sorted(maps.Keys(*patterns)) {
			if s.sizes.Get(pattern, func() int { return patternSize(pattern) }) > maxSize {
				listed = append(listed, &library.Schema{})
			} else if s.patterns.Get(pattern, func() *regexp.Regexp { return regexp.MustCompile(pattern) }).MatchString(key) {
				listed = append(listed, (*patterns)[pattern])
			}
		}
	}
	return listed
}

// Lists reports whether the "properties" of a map name a key.
func (o Outline) Lists(key string) bool {
	return slices.ContainsFunc(o.applying("object"), func(node *library.Schema) bool {
		return node.Properties != nil && (*node.Properties)[key] != nil
	})
}

// Omits returns the keyword that closes a map, if the map does not list a key.
func (o Outline) Omits(key string) (keyword source.Path, omitted bool) {
	for _, node := range o.applying("object") {
		if rest := o.schema.places[o.schema.otherKeys(node)]; rest.value == false && len(o.schema.listing(node, key, maxOutlinePattern)) == 0 {
			return rest.own(), true
		}
	}
	return nil, false
}

// otherKeys returns the node that judges every key that a node does not list, if any.
func (s *Schema) otherKeys(node *library.Schema) *library.Schema {
	_, hasAll := s.places[node].keyword("allOf") // AllOf may hold a meter
	hasBranches := node.ResolvedRef != nil || node.ResolvedDynamicRef != nil || node.If != nil || hasAll ||
		len(node.AnyOf)+len(node.OneOf)+len(node.DependentSchemas) > 0
	if node.AdditionalProperties != nil || hasBranches {
		return node.AdditionalProperties
	}
	return node.UnevaluatedProperties
}

// Item returns the outline of every item of a list.
func (o Outline) Item() Outline {
	inner := Outline{schema: o.schema}
	for _, node := range o.applying("array") {
		if node.Items != nil && len(node.PrefixItems) == 0 {
			inner.nodes = append(inner.nodes, node.Items)
		}
	}
	return inner
}

// Below follows a path of keys. Any other step stands for a list's items.
func (o Outline) Below(path source.Path) Outline {
	for _, step := range path {
		if key, isKey := step.(string); isKey {
			o = o.Key(key)
		} else {
			o = o.Item()
		}
	}
	return o
}

// Keys lists, sorted, the keys that a map names, and says whether patterns
// stand for more.
func (o Outline) Keys() (keys []string, patterned bool) {
	for _, node := range o.applying("object") {
		if node.Properties != nil {
			keys = slices.AppendSeq(keys, maps.Keys(*node.Properties))
		}
		patterned = patterned || node.PatternProperties != nil && len(*node.PatternProperties) > 0
	}
	slices.Sort(keys)
	return slices.Compact(keys), patterned
}

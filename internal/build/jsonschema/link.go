package jsonschema

import (
	"maps"
	"slices"

	"github.com/Masterminds/semver/v3"
	library "github.com/kaptinlin/jsonschema"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A compiler turns raw schemas into the library's nodes, all in draft 2020-12.
type compiler struct {
	options Options
	schema  *Schema
	// formats is the library's compiler, which serves only to hold format checks.
	formats   *library.Compiler
	addresses map[string]place
	nodes     map[placeKey]*library.Schema
	faults    []Violation
}

func newCompiler(schema *Schema, options Options) *compiler {
	c := &compiler{
		options: options, schema: schema, formats: library.NewCompiler().SetAssertFormat(true),
		addresses: map[string]place{}, nodes: map[placeKey]*library.Schema{},
	}
	checks := map[string]func(string) bool{"semver": func(version string) bool {
		_, err := semver.StrictNewVersion(version)
		return err == nil
	}}
	maps.Copy(checks, options.Formats)
	for name, valid := range checks {
		c.formats.RegisterFormat(name, func(value any) bool { return valid(source.Get[string](value)) }, "string")
	}
	return c
}

// node returns the library's node for a schema that has been checked.
func (c *compiler) node(at place) *library.Schema {
	key := at.key()
	if linked := c.nodes[key]; linked != nil {
		return linked
	}
	at = at.scoped()
	node := new(library.Schema).SetCompiler(c.formats)
	c.nodes[key], c.schema.places[node] = node, at
	if accepts, isFlag := at.value.(bool); isFlag {
		node.Boolean = &accepts
		return node
	}
	if !c.linkReference(node, at) || at.draft >= Draft2019 {
		c.linkLogic(node, at)
		c.linkMap(node, at)
		c.linkList(node, at)
		linkScalar(node, at)
	}
	c.meter(node)
	return node
}

// linkReference reports whether the schema holds a reference.
func (c *compiler) linkReference(node *library.Schema, at place) bool {
	for _, keyword := range []string{"$ref", "$dynamicRef", "$recursiveRef"} {
		if _, present := at.keyword(keyword); !present {
			continue
		}
		// A dynamic reference is taken to mean its first target.
		if target, found := c.resolve(at.child(keyword)); found {
			if c.nodes[target.key()] == nil {
				c.check(target) // it may lie where the metaschema does not look
			}
			if len(c.faults) == 0 || c.isSound(target) {
				node.ResolvedRef = c.node(target)
			}
		}
		return true
	}
	return false
}

// isSound reports whether no fault has been found at or below a place.
func (c *compiler) isSound(at place) bool {
	return !slices.ContainsFunc(c.faults, func(fault Violation) bool { return fault.Path.HasPrefix(at.own()) })
}

func (c *compiler) linkLogic(node *library.Schema, at place) {
	node.AllOf, node.AnyOf, node.OneOf = c.several(at, "allOf"), c.several(at, "anyOf"), c.several(at, "oneOf")
	node.Not = c.one(at, "not")
	if node.If = c.one(at, "if"); node.If != nil {
		node.Then, node.Else = c.one(at, "then"), c.one(at, "else")
	}
	if value, present := at.keyword("const"); present {
		node.Const = &library.ConstValue{Value: value, IsSet: true}
	}
	if value, present := at.keyword("enum"); present {
		if node.Enum, _ = value.([]any); len(node.Enum) == 0 {
			node.Boolean = new(false) // the library would accept everything
		}
	}
	types, _ := at.keyword("type")
	node.Type = texts(types)
}

func (c *compiler) linkMap(node *library.Schema, at place) {
	if properties := c.named(at, "properties"); properties != nil {
		node.Properties = &properties
	}
	if patterns := c.named(at, "patternProperties"); patterns != nil {
		node.PatternProperties = &patterns
	}
	node.AdditionalProperties, node.UnevaluatedProperties = c.one(at, "additionalProperties"), c.one(at, "unevaluatedProperties")
	node.PropertyNames = c.one(at, "propertyNames")
	node.MinProperties, node.MaxProperties = limit(at, "minProperties"), limit(at, "maxProperties")
	required, _ := at.keyword("required")
	node.Required = texts(required)

	// Helm enforces "dependencies" in every draft.
	node.DependentSchemas = c.named(at, "dependentSchemas")
	if legacy := c.named(at, "dependencies"); legacy != nil {
		maps.Copy(legacy, node.DependentSchemas)
		node.DependentSchemas = legacy
	}
	for _, keyword := range []string{"dependencies", "dependentRequired"} {
		value, _ := at.keyword(keyword)
		for key, needed := range source.Get[map[string]any](value) {
			if node.DependentRequired == nil {
				node.DependentRequired = map[string][]string{}
			}
			node.DependentRequired[key] = append(node.DependentRequired[key], texts(needed)...)
		}
	}
	for _, key := range slices.Concat(append(slices.Collect(maps.Values(node.DependentRequired)), node.Required)...) {
		c.schema.required[key] = true
	}
}

func (c *compiler) linkList(node *library.Schema, at place) {
	if tuple := c.several(at, "items"); tuple != nil {
		node.PrefixItems, node.Items = tuple, c.one(at, "additionalItems")
	} else {
		node.PrefixItems, node.Items = c.several(at, "prefixItems"), c.one(at, "items")
	}
	if node.Contains = c.one(at, "contains"); node.Contains != nil {
		node.MinContains, node.MaxContains = limit(at, "minContains"), limit(at, "maxContains")
	}
	if rest := c.one(at, "unevaluatedItems"); rest != nil {
		// The library says which items a plain false refuses only behind a reference.
		node.UnevaluatedItems = &library.Schema{ResolvedRef: rest}
	}
	node.MinItems, node.MaxItems = limit(at, "minItems"), limit(at, "maxItems")
	if unique, _ := at.keyword("uniqueItems"); unique == true {
		node.UniqueItems = new(true)
	}
}

func linkScalar(node *library.Schema, at place) {
	node.MinLength, node.MaxLength = limit(at, "minLength"), limit(at, "maxLength")
	if pattern := at.text("pattern"); pattern != "" {
		node.Pattern = &pattern
	}
	if format := at.text("format"); at.draft < Draft2019 && slices.Contains(assertedFormats, format) {
		node.Format = &format
	}
	node.MultipleOf = bound(at, "multipleOf")
	node.Minimum, node.ExclusiveMinimum = bounds(at, "minimum", "exclusiveMinimum")
	node.Maximum, node.ExclusiveMaximum = bounds(at, "maximum", "exclusiveMaximum")
}

// breakLoops makes a loop of bare references refuse every value, as in Helm.
func (c *compiler) breakLoops() {
	// reachedFrom holds the node at which the chain through each node was entered.
	reachedFrom := map[*library.Schema]*library.Schema{}
	for start := range c.schema.places {
		node := start
		for ; node != nil && reachedFrom[node] == nil; node = node.ResolvedRef {
			reachedFrom[node] = start
		}
		for ; node != nil && reachedFrom[node] == start && node.Boolean == nil; node = node.ResolvedRef {
			node.Boolean = new(false)
		}
	}
}

func (c *compiler) one(at place, keyword string) *library.Schema {
	if _, present := at.keyword(keyword); !present {
		return nil
	}
	return c.node(at.child(keyword))
}

func (c *compiler) several(at place, keyword string) []*library.Schema {
	value, _ := at.keyword(keyword)
	var nodes []*library.Schema
	for i := range source.Get[[]any](value) {
		nodes = append(nodes, c.node(at.child(keyword).child(i)))
	}
	return nodes
}

func (c *compiler) named(at place, keyword string) library.SchemaMap {
	value, present := at.keyword(keyword)
	if !present {
		return nil
	}
	fields, nodes := source.Get[map[string]any](value), library.SchemaMap{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if TypeOf(fields[key]) != "array" {
			nodes[key] = c.node(at.child(keyword).child(key))
		}
	}
	return nodes
}

// bounds also reads draft-04, where the exclusive keyword is a flag on the other.
func bounds(at place, inclusive, exclusive string) (closed, open *library.Rat) {
	if flag, _ := at.keyword(exclusive); flag == true {
		return nil, bound(at, inclusive)
	}
	return bound(at, inclusive), bound(at, exclusive)
}

func bound(at place, keyword string) *library.Rat {
	value, _ := at.keyword(keyword)
	return library.NewRat(value)
}

func limit(at place, keyword string) *float64 {
	exact := bound(at, keyword)
	if exact == nil {
		return nil
	}
	rounded, _ := exact.Float64()
	return &rounded
}

// texts returns a string, or the strings in a list.
func texts(value any) []string {
	var found []string
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if written, isText := item.(string); isText {
			found = append(found, written)
		}
	}
	return found
}

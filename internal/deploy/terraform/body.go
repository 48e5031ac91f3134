package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A body is a block in its scope.
type body struct {
	scope
	block *hclsyntax.Block
}

// attribute returns null, at the block's header, for one that is not set.
func (b body) attribute(name string) expression {
	if attribute, isSet := b.block.Body.Attributes[name]; isSet {
		return expression{scope: b.scope, node: attribute.Expr}
	}
	return expression{scope: b.scope, node: &hclsyntax.LiteralValueExpr{Val: cty.NullVal(cty.DynamicPseudoType), SrcRange: b.block.DefRange()}}
}

func (b body) has(name string) bool { return b.block.Body.Attributes[name] != nil }

// instances returns a resource once for each round of its for_each.
func (b body) instances() []body {
	if b.attribute("count").text() == "0" {
		return nil
	}
	if _, iterates := b.block.Body.Attributes["for_each"]; !iterates {
		return []body{b}
	}
	return b.rounds("each", b.block)
}

// rounds returns content once for each element of the block's for_each, or once
// with an unknown element.
func (b body) rounds(name string, content *hclsyntax.Block) []body {
	over := b.attribute("for_each")
	collection := over.value()
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		return []body{{scope: b.with(name, iterator{key: cty.DynamicVal, value: cty.DynamicVal, over: over}), block: content}}
	}
	var rounds []body
	for key, value := range collection.Elements() {
		rounds = append(rounds, body{scope: b.with(name, iterator{key: key, value: value, over: over}), block: content})
	}
	return rounds
}

// A record gives the attributes of one entry of a setting such as set.
type record func(attribute string) expression

// records returns the entries of a setting, which are blocks in version 2 of the
// provider and a list of objects in version 3.
func (b body) records(name string) []record {
	var records []record
	list := b.attribute(name)
	items := list.items()
	if _, isOne := list.node.(*hclsyntax.ObjectConsExpr); isOne { // as JSON writes a single block
		items = []expression{list}
	}
	for _, item := range items {
		records = append(records, item.attribute)
	}
	for _, block := range b.block.Body.Blocks {
		nested := body{scope: b.scope, block: block}
		if block.Type == name {
			records = append(records, nested.attribute)
		} else if isDynamic(block, name) {
			for _, round := range nested.dynamicRounds() {
				records = append(records, round.attribute)
			}
		}
	}
	return records
}

func isDynamic(block *hclsyntax.Block, name string) bool {
	return block.Type == "dynamic" && slices.Equal(block.Labels, []string{name})
}

func (b body) dynamicRounds() []body {
	name := b.block.Labels[0]
	if chosen, isSet := b.block.Body.Attributes["iterator"]; isSet {
		name = hcl.ExprAsKeyword(chosen.Expr)
	}
	for _, content := range b.block.Body.Blocks {
		if content.Type == "content" {
			return b.rounds(name, content)
		}
	}
	return nil
}

// attribute returns a field of an object, which is null if the object lacks it.
func (e expression) attribute(name string) expression {
	written := e.definition()
	if entry, found := written.entry(name); found {
		return entry.value
	}
	switch object := e.value(); {
	case !object.IsKnown():
		return written.literal(cty.DynamicVal)
	case !object.IsNull() && (object.Type().IsObjectType() || object.Type().IsMapType()):
		if value, found := object.AsValueMap()[name]; found {
			return written.literal(value)
		}
	}
	return written.literal(cty.NullVal(cty.DynamicPseudoType))
}

// sensitiveSettings are the provider's settings whose values are secret.
var sensitiveSettings = []string{"set_sensitive", "set_wo", "repository_password"}

// concealSensitive keeps a resource's secrets out of excerpts, whether or not its
// chart is at hand.
func (b body) concealSensitive() {
	for _, name := range sensitiveSettings {
		if attribute, isSet := b.block.Body.Attributes[name]; isSet {
			b.conceal(attribute, map[reference]bool{})
		}
		for _, block := range b.block.Body.Blocks {
			if block.Type != name && !isDynamic(block, name) {
				continue
			}
			_ = hclsyntax.VisitAll(block, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor never fails
				if attribute, isAttribute := node.(*hclsyntax.Attribute); isAttribute && attribute.Name != "name" {
					b.conceal(attribute, map[reference]bool{})
				}
				return nil
			})
		}
	}
}

// conceal takes in the resource's for_each, if the attribute draws on it.
func (b body) conceal(attribute *hclsyntax.Attribute, seen map[reference]bool) {
	expression{scope: b.scope, node: attribute.Expr}.conceal(seen)
	if slices.ContainsFunc(attribute.Expr.Variables(), func(t hcl.Traversal) bool { return t.RootName() == "each" }) {
		b.attribute("for_each").conceal(seen)
	}
}

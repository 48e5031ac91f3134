package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// definition follows locals, variables, iterators and decided conditions to the expression
// that spells out the value. It stops where the value is computed.
func (e expression) definition() expression { return e.follow(new(limits.Nesting)) }

// follow takes at most *steps steps, as locals may refer to one another in a ring.
func (e expression) follow(steps *int) expression {
	if *steps--; *steps < 0 {
		return e
	}
	switch node := e.node.(type) {
	case *hclsyntax.ParenthesesExpr:
		return e.sub(node.Expression).follow(steps)
	case *hclsyntax.TemplateWrapExpr:
		return e.sub(node.Wrapped).follow(steps)
	case *hclsyntax.ConditionalExpr:
		if condition := e.sub(node.Condition).value(); condition.RawEquals(cty.True) {
			return e.sub(node.TrueResult).follow(steps)
		} else if condition.RawEquals(cty.False) {
			return e.sub(node.FalseResult).follow(steps)
		}
	case *hclsyntax.ScopeTraversalExpr:
		if target, found := e.referent(node.Traversal, steps); found {
			return target.follow(steps)
		}
	}
	return e
}

// referent returns the expression that a reference such as local.a.b names.
func (e expression) referent(traversal hcl.Traversal, steps *int) (expression, bool) {
	first, rest := attributeAt(traversal, 1), 2
	var target expression
	var found bool
	round, iterates := e.iterators[traversal.RootName()]
	switch named, isNamed := e.names[traversal.RootName()]; {
	case isNamed:
		target, found, rest = named, true, 1
	case e.inTemplate:
	case iterates && first == "value" && round.key.IsKnown():
		var entry entry
		entry, found = round.over.follow(steps).entry(stepOf(round.key))
		target = entry.value
	case traversal.RootName() == "local":
		target, found = e.localDefinition(first)
	case traversal.RootName() == "var":
		target, found = e.variableDefinition(first)
	}
	for i := rest; found && i < len(traversal); i++ {
		var entry entry
		entry, found = target.follow(steps).entry(attributeAt(traversal, i))
		target = entry.value
	}
	return target, found
}

func stepOf(key cty.Value) any {
	if index, isIndex := dataOf(key).(int64); isIndex {
		return int(index)
	}
	return dataOf(key)
}

// An entry is a map's key and value, or a list's item as both.
type entry struct{ key, value expression }

// entry returns a part of a map or list that is written out.
func (e expression) entry(step any) (entry, bool) {
	switch node := e.node.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range slices.Backward(node.Items) {
			if key := e.sub(item.KeyExpr); key.text() == step {
				return entry{key: key, value: e.sub(item.ValueExpr)}, true
			}
		}
	case *hclsyntax.TupleConsExpr:
		if i, isIndex := step.(int); isIndex && i < len(node.Exprs) {
			return entry{key: e.sub(node.Exprs[i]), value: e.sub(node.Exprs[i])}, true
		}
	}
	return entry{}, false
}

// call returns the arguments of a call to one of the named functions, or nil.
func (e expression) call(names ...string) []expression {
	node, isCall := e.node.(*hclsyntax.FunctionCallExpr)
	if !isCall || node.ExpandFinal || !slices.Contains(names, node.Name) {
		return nil
	}
	return e.each(node.Args)
}

func (e expression) each(nodes []hclsyntax.Expression) []expression {
	expressions := make([]expression, len(nodes))
	for i, node := range nodes {
		expressions[i] = e.sub(node)
	}
	return expressions
}

// field returns the expression's data, each part of which leads to where it is written.
func (e expression) field() deploy.Field { return e.traced(dataOf(e.value()), e) }

func (e expression) traced(data any, key expression) deploy.Field {
	written := e.definition()
	if decoded := written.decoded(); decoded != nil {
		return deploy.Field{Value: data, Origin: decoded}
	}
	parts := map[any]deploy.Field{}
	valueAt := key.location() // a map or list has no short text of its own
	switch data := data.(type) {
	case map[string]any:
		for name, item := range data {
			if entry, found := written.mergedEntry(name); found {
				parts[name] = entry.value.traced(item, entry.key)
			}
		}
	case []any:
		for i, item := range data {
			if entry, found := written.entry(i); found {
				parts[i] = entry.value.traced(item, entry.key)
			}
		}
	default:
		valueAt = written.location()
	}
	keyAt, wholeAt := key.location(), written.location()
	return deploy.Field{Value: data, Origin: source.OriginFunc(func(path source.Path, part source.Part) source.Location {
		switch {
		case len(path) == 0 && part == source.Key:
			return keyAt
		case len(path) == 0:
			return valueAt
		case parts[path[0]].Origin != nil:
			return parts[path[0]].Origin.Locate(path[1:], part)
		}
		return wholeAt
	})}
}

// decoded returns the document that a call of yamldecode reads, or nil.
func (e expression) decoded() *source.Document {
	if arguments := e.call("yamldecode", "jsondecode"); len(arguments) == 1 {
		if documents := source.ParseYAML(arguments[0].written().File); len(documents) == 1 && documents[0].Err == nil {
			return documents[0]
		}
	}
	return nil
}

// mergedEntry also looks into the arguments of merge, of which the last wins.
func (e expression) mergedEntry(name string) (entry, bool) {
	for _, argument := range slices.Backward(e.call("merge")) {
		if found, has := argument.definition().entry(name); has {
			return found, true
		}
	}
	return e.entry(name)
}

// items returns a list's items. One that stands for an unknown number of them is
// the expression that computes them.
func (e expression) items() []expression {
	written := e.definition()
	if tuple, isTuple := written.node.(*hclsyntax.TupleConsExpr); isTuple {
		return written.each(tuple.Exprs)
	}
	if lists := written.call("concat", "compact", "tolist"); lists != nil && e.value().IsKnown() || e.call("concat") != nil {
		var items []expression
		for _, list := range lists {
			items = append(items, list.items()...)
		}
		return items
	}
	value := e.value()
	switch {
	case value.IsNull():
		return nil
	case !value.IsKnown() || !value.CanIterateElements():
		return []expression{written.literal(cty.DynamicVal)}
	}
	var items []expression
	for _, item := range value.Elements() {
		items = append(items, written.literal(item))
	}
	return items
}

// literal returns a value that was computed from the expression, in its place.
func (e expression) literal(value cty.Value) expression {
	return e.sub(&hclsyntax.LiteralValueExpr{Val: value, SrcRange: e.node.Range()})
}

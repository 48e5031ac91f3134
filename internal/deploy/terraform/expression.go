package terraform

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// unknownText stands for what only Terraform can know: an unset variable, another
// resource's attribute, the result of some functions.
const unknownText = "${unknown}"

// A scope is what the names in a file's expressions mean.
type scope struct {
	*module
	file *source.File
	// iterators holds "each", and the names of the enclosing dynamic blocks.
	iterators map[string]iterator
	// names holds the variables of a template, and of its loops.
	names map[string]expression
	// inTemplate is set in a file of templatefile, which sees nothing else.
	inTemplate bool
}

// An iterator is one round of a for_each.
type iterator struct {
	key, value cty.Value
	over       expression
}

func (s scope) with(name string, round iterator) scope {
	iterators := map[string]iterator{}
	maps.Copy(iterators, s.iterators)
	iterators[name], s.iterators = round, iterators
	return s
}

func (s scope) span(r hcl.Range) source.Span {
	start := s.file.Span(r.Start.Byte, r.Start.Byte)
	// An expression of many lines is marked by its first.
	return s.file.Span(start.Start, min(r.End.Byte, s.file.LineSpan(start.From().Line).End))
}

// An expression is a piece of HCL in its scope.
type expression struct {
	scope
	node hclsyntax.Expression
}

func (e expression) sub(node hclsyntax.Expression) expression {
	return expression{scope: e.scope, node: node}
}

// value evaluates the expression. The parts that cannot be known are unknown,
// which is also what HCL makes of a part that fails.
func (e expression) value() cty.Value {
	if hasNestedLoops(e.node) {
		return cty.DynamicVal
	}
	own := map[string]cty.Value{"module": cty.StringVal(e.ownPath()), "root": cty.StringVal(rootPath), "cwd": cty.StringVal(rootPath)}
	variables, members := map[string]cty.Value{}, map[string]map[string]cty.Value{"local": {}, "var": {}, "path": own}
	for _, traversal := range e.node.Variables() {
		root, name := traversal.RootName(), attributeAt(traversal, 1)
		round, iterates := e.iterators[root]
		switch named, isNamed := e.names[root]; {
		case isNamed:
			variables[root] = named.value()
		case iterates:
			variables[root] = cty.ObjectVal(map[string]cty.Value{"key": round.key, "value": round.value})
		case e.inTemplate || members[root] == nil || name == "":
			variables[root] = cty.DynamicVal
		case root == "local":
			members[root][name] = e.local(name)
		case root == "var":
			members[root][name] = e.variable(name)
		}
	}
	for root, values := range members {
		if _, isTaken := variables[root]; !isTaken {
			variables[root] = cty.ObjectVal(values)
		}
	}
	value, _ := e.node.Value(&hcl.EvalContext{Variables: variables, Functions: e.functionsFor(e.node)})
	return value
}

// hasNestedLoops finds the for expressions whose rounds multiply.
func hasNestedLoops(root hclsyntax.Node) bool {
	return slices.ContainsFunc(loopsIn(root), func(loop *hclsyntax.ForExpr) bool { return len(loopsIn(loop)) > 1+len(loopsIn(loop.CollExpr)) })
}

func loopsIn(root hclsyntax.Node) (loops []*hclsyntax.ForExpr) {
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor never fails
		if loop, isLoop := node.(*hclsyntax.ForExpr); isLoop {
			loops = append(loops, loop)
		}
		return nil
	})
	return loops
}

func attributeAt(traversal hcl.Traversal, i int) string {
	if i < len(traversal) {
		if step, isAttribute := traversal[i].(hcl.TraverseAttr); isAttribute {
			return step.Name
		}
	}
	return ""
}

func (m *module) localDefinition(name string) (expression, bool) {
	definition, defined := m.config.locals[name]
	definition.module = m
	return definition, defined
}

func (m *module) local(name string) cty.Value {
	return m.once("local."+name, func() (cty.Value, expression) {
		definition, defined := m.localDefinition(name)
		if !defined {
			return cty.DynamicVal, definition
		}
		return definition.value(), definition
	})
}

// once evaluates a local or a variable. It is unknown if it refers to itself, or grows too large.
func (m *module) once(name string, evaluate func() (cty.Value, expression)) cty.Value {
	if value, started := m.evaluated[name]; started {
		return value
	}
	m.evaluated[name] = cty.DynamicVal
	if value, definition := evaluate(); sizeOf(value) <= limits.TerraformLocalBytes {
		m.evaluated[name] = value
	} else {
		definition.reportTooLarge(name)
	}
	return m.evaluated[name]
}

// reportTooLarge gives a note, as Terraform itself has no such limit.
func (e expression) reportTooLarge(what string) {
	message := fmt.Sprintf("%s is past the limit of %d MiB, so what depends on it is not checked", what, limits.TerraformLocalBytes>>20)
	e.report(model.At(e.location(), model.RuleNotChecked, message))
}

func sizeOf(value cty.Value) (size int) {
	const perValue = 16
	for _, part := range cty.DeepValues(value) {
		if size += perValue; part.Type() == cty.String && part.IsKnown() && !part.IsNull() {
			size += len(part.AsString())
		}
		if size > limits.TerraformLocalBytes {
			break
		}
	}
	return size
}

// text returns a scalar as the string that the provider gets. The unknown parts
// of a template become placeholders, so that the rest of a heredoc still counts.
func (e expression) text() string {
	value, err := convert.Convert(e.value(), cty.String)
	switch {
	case err == nil && value.IsNull():
		return ""
	case err == nil && value.IsKnown():
		return value.AsString()
	}
	template, isTemplate := e.node.(*hclsyntax.TemplateExpr)
	if !isTemplate {
		return unknownText
	}
	var text strings.Builder
	for _, part := range template.Parts {
		text.WriteString(e.sub(part).text())
	}
	return text.String()
}

// textField returns a scalar, and leads to where its text is written.
func (e expression) textField() deploy.Field {
	written := e.definition()
	return deploy.Field{Value: written.text(), Origin: written.location()}
}

// assumed returns the expression as it is with the root's defaults, if it is not known without them.
func (e expression) assumed() expression {
	if !e.value().IsKnown() {
		e.module = e.assuming()
	}
	return e
}

// location is never exact, so that no fix writes YAML's quoting into HCL.
func (e expression) location() source.Location {
	return source.Location{Span: e.span(e.node.Range()), Trust: source.Derived}
}

// dataOf converts a value to what it is once encoded as YAML and read back.
func dataOf(value cty.Value) any {
	switch kind := value.Type(); {
	case !value.IsKnown():
		return unknownText
	case value.IsNull():
		return nil
	case kind == cty.String:
		return value.AsString()
	case kind == cty.Bool:
		return value.True()
	case kind == cty.Number:
		if whole, accuracy := value.AsBigFloat().Int64(); accuracy == big.Exact {
			return whole
		}
		number, _ := value.AsBigFloat().Float64()
		return number
	case kind.IsObjectType() || kind.IsMapType():
		fields := map[string]any{}
		for key, item := range value.Elements() {
			fields[key.AsString()] = dataOf(item)
		}
		return fields
	}
	items := []any{}
	for _, item := range value.Elements() {
		items = append(items, dataOf(item))
	}
	return items
}

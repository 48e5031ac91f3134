package terraform

import (
	"encoding/json"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// labelCounts holds the blocks that are read from JSON.
var labelCounts = map[string]int{"resource": 2, "module": 1, "variable": 1, "locals": 0}

// parseJSON gives a .tf.json or .tfvars.json file the tree that native syntax would
// have. HCL's own reader of JSON has no tree to trace a value through.
func parseJSON(file *source.File) (*hclsyntax.Body, model.Finding) {
	if documents := source.Parse(file); len(documents) > 0 && documents[0].Err != nil {
		return nil, model.SyntaxFinding(documents[0].Err)
	} else if !json.Valid([]byte(file.Text)) {
		return nil, model.Finding{Rule: model.RuleSyntax, Span: file.LineSpan(1), Message: "invalid Terraform syntax: the file is not valid JSON"}
	}
	reader := jsonReader{Decoder: json.NewDecoder(strings.NewReader(file.Text)), text: file.Text}
	reader.UseNumber()
	if !isConfig(file.Path) {
		return bodyOf(reader.next(false)), model.Finding{}
	}
	root := &hclsyntax.Body{}
	for _, item := range itemsOf(reader.next(true)) {
		if count, isRead := labelCounts[keyOf(item)]; isRead {
			root.Blocks = append(root.Blocks, blocksOf(hclsyntax.Block{Type: keyOf(item)}, count, item)...)
		}
	}
	return root, model.Finding{}
}

type jsonReader struct {
	*json.Decoder
	text string
}

// next reads a value. Its strings are templates if asked.
func (r jsonReader) next(asTemplates bool) hclsyntax.Expression {
	start := len(r.text) - len(strings.TrimLeft(r.text[r.InputOffset():], " \t\n,:"))
	token, _ := r.Token() // the text is valid
	sinceStart := func() hcl.Range {
		return hcl.Range{Start: hcl.Pos{Byte: start}, End: hcl.Pos{Byte: int(r.InputOffset())}}
	}
	value := cty.NullVal(cty.DynamicPseudoType)
	switch token := token.(type) {
	case json.Delim:
		object, tuple := &hclsyntax.ObjectConsExpr{}, &hclsyntax.TupleConsExpr{}
		for r.More() {
			if first := r.next(asTemplates); token == '[' {
				tuple.Exprs = append(tuple.Exprs, first)
			} else {
				object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: first, ValueExpr: r.next(asTemplates)})
			}
		}
		_, _ = r.Token() // the closing bracket
		if object.SrcRange, tuple.SrcRange = sinceStart(), sinceStart(); token == '[' {
			return tuple
		}
		return object
	case string:
		if value = cty.StringVal(token); asTemplates && (strings.Contains(token, "${") || strings.Contains(token, "%{")) {
			if template, _ := parseTemplate(token, start+1); template != nil {
				return template
			}
			value = cty.DynamicVal
		}
	case json.Number:
		if number, err := cty.ParseNumberVal(token.String()); err == nil {
			value = number
		}
	case bool:
		value = cty.BoolVal(token)
	}
	return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: sinceStart()}
}

// itemsOf returns the entries of an object, or of a list of objects.
func itemsOf(node hclsyntax.Expression) (items []hclsyntax.ObjectConsItem) {
	switch node := node.(type) {
	case *hclsyntax.ObjectConsExpr:
		return node.Items
	case *hclsyntax.TupleConsExpr:
		for _, element := range node.Exprs {
			items = append(items, itemsOf(element)...)
		}
	}
	return items
}

func keyOf(item hclsyntax.ObjectConsItem) string { return constantText(item.KeyExpr) }

func constantText(node hclsyntax.Expression) string {
	if literal, isLiteral := node.(*hclsyntax.LiteralValueExpr); isLiteral && literal.Val.Type() == cty.String {
		return literal.Val.AsString()
	}
	return ""
}

func blocksOf(header hclsyntax.Block, labels int, item hclsyntax.ObjectConsItem) (blocks hclsyntax.Blocks) {
	if labels == 0 {
		header.Body, header.TypeRange = bodyOf(item.ValueExpr), item.KeyExpr.Range()
		header.OpenBraceRange = header.TypeRange
		return hclsyntax.Blocks{&header}
	}
	for _, inner := range itemsOf(item.ValueExpr) {
		labelled := header
		labelled.Labels = append(append([]string{}, header.Labels...), keyOf(inner))
		blocks = append(blocks, blocksOf(labelled, labels-1, inner)...)
	}
	return blocks
}

func bodyOf(node hclsyntax.Expression) *hclsyntax.Body {
	content := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for _, item := range itemsOf(node) {
		content.Attributes[keyOf(item)] = &hclsyntax.Attribute{Name: keyOf(item), Expr: item.ValueExpr}
	}
	return content
}

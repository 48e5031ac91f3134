package terraform

import (
	"fmt"
	"maps"
	"regexp"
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

var ruleTemplate = model.Documented("template-error")

func isUnknown(text string) bool {
	return strings.Contains(text, deploy.Unknown) || strings.Contains(text, unknownText)
}

// parseTemplate returns nil for text that does not parse, with the reason unless it is too deep.
func parseTemplate(text string, offset int) (hclsyntax.Expression, *hcl.Diagnostic) {
	start := hcl.Pos{Line: 1, Column: 1, Byte: offset}
	if tooDeep(hclsyntax.LexTemplate([]byte(text), "", start)) || strings.Count(text, "%{") > limits.Includes {
		return nil, nil
	}
	template, diagnostics := hclsyntax.ParseTemplate([]byte(text), "", start)
	if diagnostics.HasErrors() {
		return nil, diagnostics[0]
	}
	return template, nil
}

// template returns a file of templatefile, still without its variables.
func (m *module) template(name string) (_ expression, isRead bool) {
	file := m.readFile(name)
	if file == nil {
		return expression{}, false
	}
	m.replaced[file.Path] = true
	node, why := parseTemplate(file.Text, 0)
	if why != nil {
		m.report(syntaxFault(file, why))
	} else if node == nil {
		m.report(nestingFault(file))
	}
	return expression{scope: scope{module: m, file: file, names: map[string]expression{}, inTemplate: true}, node: node}, node != nil
}

// A writing is the text of a string, whose spans lie where each piece of it is written.
type writing struct {
	*source.File
	// open is set when lines may be missing from it.
	open     bool
	problems []model.Finding
	// blocks are the interpolations that give several lines.
	blocks []block
}

type block struct {
	text string
	at   source.Location
}

// A writer fills in templates a piece at a time, so that an unknown piece leaves the rest known.
type writer struct {
	deploy.Draft
	writing
	steps, bytes int
}

// written returns the text of an expression that is meant to be YAML.
func (e expression) written() writing {
	e = e.definition()
	if arguments := e.call("file"); len(arguments) == 1 {
		if file := e.readFile(arguments[0].text()); file != nil {
			return writing{File: file}
		}
	}
	var w writer
	if w.write(e); w.isOver() {
		e.reportTooLarge("this text")
		w.Draft = deploy.Draft{}
		w.Put(deploy.Unknown, e.location())
	}
	w.writing.File, w.open = w.Draft.File(e.location().Span), w.Open
	return w.writing
}

func (w *writer) isOver() bool {
	return w.steps > limits.TemplateActions || w.bytes > limits.TerraformLocalBytes
}

func (w *writer) write(e expression) {
	if w.steps++; w.isOver() {
		return
	}
	switch node := e.node.(type) {
	case *hclsyntax.TemplateExpr:
		for _, part := range node.Parts {
			w.write(e.sub(part))
		}
		return
	case *hclsyntax.TemplateWrapExpr:
		w.write(e.sub(node.Wrapped))
		return
	case *hclsyntax.LiteralValueExpr:
		if text := constantText(node); text != "" {
			w.copyLines(text, e)
			return
		}
	case *hclsyntax.TemplateJoinExpr:
		if loop, isLoop := node.Tuple.(*hclsyntax.ForExpr); isLoop {
			w.loop(e, loop)
			return
		}
	case *hclsyntax.ConditionalExpr:
		if condition, err := convert.Convert(e.sub(node.Condition).value(), cty.Bool); err == nil && condition.IsKnown() && !condition.IsNull() {
			w.write(e.sub(map[bool]hclsyntax.Expression{true: node.TrueResult, false: node.FalseResult}[condition.True()]))
			return
		} else if layout := layoutOf(node); strings.Contains(layout, "\n") {
			w.Skip(e.location(), layoutOf(node.TrueResult), layoutOf(node.FalseResult))
			return
		}
	}
	w.interpolate(e)
}

// copyLines finds each line in the source, where a heredoc has more indentation and a string has escapes.
func (w *writer) copyLines(text string, e expression) {
	from, end := e.node.Range().Start.Byte, min(e.node.Range().End.Byte, len(e.file.Text))
	w.bytes += len(text)
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		found := strings.Index(e.file.Text[min(from, end):end], content)
		if found < 0 {
			w.Put(line, source.Location{Span: e.span(hcl.Range{Start: hcl.Pos{Byte: min(from, end)}, End: hcl.Pos{Byte: end}})})
			continue
		}
		start, indent := min(from, end)+found, strings.Index(line, content)
		from = start + len(content)
		w.Put(line[:indent], source.Location{Span: e.file.Span(start, from)})
		w.Copy(line[indent:], e.file.Span(start, from))
	}
}

func (w *writer) loop(e expression, loop *hclsyntax.ForExpr) {
	over := e.sub(loop.CollExpr)
	collection := over.value()
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		w.Skip(over.location(), layoutOf(loop.ValExpr))
		return
	}
	for key, value := range collection.Elements() {
		round := e.sub(loop.ValExpr)
		round.names = map[string]expression{}
		maps.Copy(round.names, e.names)
		round.names[loop.KeyVar], round.names[loop.ValVar] = over.literal(key), over.literal(value)
		w.write(round)
	}
}

// layoutOf returns a template's text with a word for each interpolation.
func layoutOf(node hclsyntax.Expression) string {
	switch node := node.(type) {
	case *hclsyntax.LiteralValueExpr:
		return constantText(node)
	case *hclsyntax.ConditionalExpr:
		return layoutOf(node.TrueResult) + layoutOf(node.FalseResult)
	case *hclsyntax.TemplateJoinExpr:
		return layoutOf(node.Tuple)
	case *hclsyntax.ForExpr:
		return layoutOf(node.ValExpr)
	case *hclsyntax.TemplateExpr:
		var text strings.Builder
		for _, part := range node.Parts {
			text.WriteString(layoutOf(part))
		}
		return text.String()
	}
	return "x"
}

func (w *writer) interpolate(e expression) {
	if arguments := e.call("templatefile"); len(arguments) == 2 && !e.inTemplate {
		if template, isRead := e.template(arguments[0].text()); isRead {
			w.fill(template, arguments[1])
			return
		}
	}
	value, err := convert.Convert(e.value(), cty.String)
	switch {
	case err != nil || !value.IsKnown() || value.IsNull():
		// Alone on its line, it may give any number of keys.
		if at := e.location().Span; w.AtLineStart() && strings.HasSuffix(strings.TrimRight(e.file.Line(at.From().Line), " ~"), "}") && strings.Count(e.file.Line(at.From().Line), "${") == 1 {
			w.Skip(e.location(), "x\n")
		} else {
			w.Put(deploy.Unknown, e.location())
		}
	case strings.Contains(strings.TrimSpace(value.AsString()), "\n"):
		w.blocks, w.bytes = append(w.blocks, block{value.AsString(), e.location()}), w.bytes+len(value.AsString())
		w.Put(value.AsString(), e.location())
	default:
		w.bytes += len(value.AsString())
		w.Put(value.AsString(), e.location())
	}
}

// fill writes a template with its variables, and reports one that it is not given.
func (w *writer) fill(template, variables expression) {
	given := variables.value()
	if given.IsKnown() && !given.IsNull() && (given.Type().IsObjectType() || given.Type().IsMapType()) {
		for name, value := range given.AsValueMap() {
			template.names[name] = variables.literal(value)
		}
		for _, traversal := range template.node.Variables() {
			if name := traversal.RootName(); template.names[name].node == nil {
				finding := model.Finding{Rule: ruleTemplate, Span: template.span(traversal.SourceRange()), Message: fmt.Sprintf("templatefile is given no variable %q", name)}
				finding.Notes = []source.Related{{Span: variables.location().Span, Message: "gives the variables"}}
				finding.Help = "pass it, or write $${ for a ${ that is meant as text"
				w.problems = append(w.problems, finding)
			}
		}
	}
	w.write(template)
}

// wholeValue matches something unknown that is a key's value, or a part of it.
var wholeValue = regexp.MustCompile(`(?m)^(\s*(?:- )?[\w./"-]+:) .*` + regexp.QuoteMeta(deploy.Unknown) + `.*$`)

// isSurelyBroken takes text that does not parse, and reports whether that holds whatever its unknown parts are.
func (w writing) isSurelyBroken() bool {
	// Left empty, a key may go on below; as a block scalar, it takes any lines.
	for _, stand := range []string{"$1", "$1 |"} {
		filled := wholeValue.ReplaceAllString(w.Text, stand)
		if documents := source.ParseYAML(source.NewFile("", []byte(filled))); w.open || isUnknown(filled) || len(documents) == 0 || documents[0].Err == nil {
			return false
		}
	}
	return true
}

// explained moves a syntax error to the interpolation whose further lines cause it, if one does.
func (w writing) explained(finding model.Finding) model.Finding {
	for _, block := range w.blocks[:min(len(w.blocks), limits.KeyProbes)] {
		first, _, _ := strings.Cut(block.text, "\n")
		documents := source.ParseYAML(source.NewFile("", []byte(strings.Replace(w.Text, block.text, first+"\n", 1))))
		if finding.Rule == model.RuleSyntax && !slices.ContainsFunc(documents, func(d *source.Document) bool { return d.Err != nil }) {
			finding = model.At(block.at, model.RuleSyntax, "this interpolation breaks the YAML: it gives several lines, and those after the first are not indented to match it")
			finding.Help = "wrap it in indent(N, ...), where N is the number of spaces before it, or use jsonencode"
			break
		}
	}
	return finding
}

package terraform

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A module is the configuration files of one folder. It is evaluated while
// planning, on one goroutine.
type module struct {
	repo      *snapshot.Files
	dir       string
	files     []string
	resources []body
	locals    map[string]expression
	// overridden holds the resources that an override file changes.
	overridden map[string]bool
	problems   []model.Finding
	// secretLines are those that feed a sensitive setting.
	secretLines []source.Span

	functions map[string]function.Function
	evaluated map[string]cty.Value
	// read and templates list the files given to file() and templatefile().
	read, templates []string
}

func loadModule(files *snapshot.Files, dir string) *module {
	m := &module{repo: files, dir: dir, locals: map[string]expression{}, overridden: map[string]bool{}, evaluated: map[string]cty.Value{}}
	m.functions = m.newFunctions()
	m.files = slices.DeleteFunc(slices.Clone(files.Below(dir)), func(name string) bool {
		// OpenTofu reads x.tofu in place of x.tf.
		shadowed := files.Lists(strings.TrimSuffix(name, ".tf") + ".tofu")
		return path.Dir(name) != dir || !isConfig(name) || shadowed
	})
	for _, name := range m.files {
		if file, err := files.File(name); err == nil {
			m.addFile(file)
		}
	}
	for _, resource := range m.resources {
		resource.concealSensitive()
	}
	return m
}

func (m *module) addFile(file *source.File) {
	root, problem := parse(file)
	if root == nil {
		if strings.Contains(file.Text, "sensitive") {
			m.secretLines = append(m.secretLines, file.Span(0, len(file.Text))) // there is no telling which lines are
		}
		if strings.Contains(file.Text, resourceType) {
			m.problems = append(m.problems, problem)
		}
		return
	}
	stem := strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path))
	isOverride := stem == "override" || strings.HasSuffix(stem, "_override")
	in := scope{module: m, file: file}
	for _, block := range root.Blocks {
		switch isRelease := block.Type == "resource" && len(block.Labels) == 2 && block.Labels[0] == resourceType; {
		case isRelease && isOverride:
			m.overridden[block.Labels[1]] = true
		case isRelease:
			m.resources = append(m.resources, body{scope: in, block: block})
		case block.Type == "locals":
			for name, attribute := range block.Body.Attributes {
				if _, defined := m.locals[name]; isOverride || !defined {
					m.locals[name] = expression{scope: in, node: attribute.Expr}
				}
			}
		}
	}
}

// parse returns a file's body, or else the reason why it has none.
func parse(file *source.File) (*hclsyntax.Body, model.Finding) {
	text := []byte(file.Text)
	if tooDeep(text) {
		message := fmt.Sprintf("nesting is deeper than the limit of %d levels", limits.Nesting)
		return nil, model.Finding{Rule: model.RuleLimit, Span: file.LineSpan(1), Message: message}
	}
	parsed, diagnostics := hclsyntax.ParseConfig(text, file.Path, hcl.InitialPos)
	if root, isNative := parsed.Body.(*hclsyntax.Body); isNative && !diagnostics.HasErrors() {
		return root, model.Finding{}
	}
	first := diagnostics[0]
	finding := model.Finding{Rule: model.RuleSyntax, Span: file.LineSpan(1), Message: "invalid Terraform syntax: " + strings.ToLower(first.Summary)}
	if first.Subject != nil {
		finding.Span = file.Span(first.Subject.Start.Byte, first.Subject.End.Byte)
	}
	if line := file.Line(finding.Span.From().Line); strings.Contains(line, "{{") || strings.Contains(line, "{%") {
		finding.Rule, finding.Message = model.RuleNotChecked, "this file is a template for another tool, so it is not checked"
	}
	return nil, finding
}

// tooDeep guards the parser, which recurses without a bound.
func tooDeep(text []byte) bool {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // the parser reports what does not lex
	depth, unary := 0, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		case hclsyntax.TokenBang, hclsyntax.TokenMinus:
			unary++
		default:
			unary = 0
		}
		if depth+unary > limits.Nesting {
			return true
		}
	}
	return false
}

// What path.module and path.root evaluate to. As placeholders, they make any
// value that holds them unknown.
const (
	modulePath = "${path.module}"
	rootPath   = "${path.root}"
)

// resolve returns the repository path of a file that the module names. Any but
// an anchored one is relative to the root module, which this may not be.
func (m *module) resolve(name string) (resolved string, anchored, known bool) {
	rest, anchored := strings.CutPrefix(name, modulePath)
	rest, rooted := strings.CutPrefix(rest, rootPath)
	resolved = path.Join(m.dir, rest)
	return resolved, anchored, model.Placeholder(rest) == "" && (anchored || rooted || !path.IsAbs(rest)) && !strings.HasPrefix(resolved, "../")
}

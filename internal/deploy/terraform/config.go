package terraform

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A config is the parsed files of one folder. It is shared, and never changed.
type config struct {
	dir   string
	files []string
	// resources are those that deploy to Kubernetes, and calls those of local modules.
	resources, calls []declaration
	variables        map[string]declaration
	locals           map[string]expression
	// overridden holds the addresses of the blocks that are not known in full, as
	// an override file changes them.
	overridden map[string]bool
	problems   []model.Finding
	// unparsed are the files with secrets at lines that there is no telling.
	unparsed []source.Span
}

// A declaration is a block at the top of a file.
type declaration struct {
	file  *source.File
	block *hclsyntax.Block
}

func (d declaration) in(m *module) body {
	return body{scope: scope{module: m, file: d.file}, block: d.block}
}

func addressOf(block *hclsyntax.Block) string {
	if block.Type == "resource" {
		return strings.Join(block.Labels, ".")
	}
	return strings.Join(append([]string{block.Type}, block.Labels...), ".")
}

// source returns the path of a local module, or "".
func (d declaration) source() string {
	if attribute, isSet := d.block.Body.Attributes["source"]; isSet {
		if value, _ := attribute.Expr.Value(nil); value.Type() == cty.String && value.IsKnown() && !value.IsNull() {
			if text := value.AsString(); strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../") {
				return text
			}
		}
	}
	return ""
}

func isConfig(name string) bool {
	return inventory.FormatOf(strings.TrimSuffix(name, ".json")) == inventory.Terraform
}

type configKey string

func configIn(files *snapshot.Files, dir string) *config {
	return snapshot.Memo(files, configKey(dir), func(files *snapshot.Files) *config {
		c := &config{dir: dir, variables: map[string]declaration{}, locals: map[string]expression{}, overridden: map[string]bool{}}
		c.files = slices.DeleteFunc(slices.Clone(files.Below(dir)), func(name string) bool {
			// OpenTofu reads x.tofu in place of x.tf.
			return !isConfig(name) || path.Dir(name) != dir || files.Lists(strings.TrimSuffix(name, ".tf")+".tofu")
		})
		// Modules often share a file through a link.
		entries, _ := fs.ReadDir(files, dir) // without them there are no links
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); entry.Type() == fs.ModeSymlink && isConfig(name) && !slices.Contains(c.files, name) {
				c.files = append(c.files, name)
			}
		}
		for i, name := range c.files {
			if file, err := files.File(name); err == nil {
				c.files[i] = file.Path
				c.addFile(file)
			}
		}
		return c
	})
}

func (c *config) addFile(file *source.File) {
	root, problem := parse(file)
	if root == nil {
		if strings.Contains(file.Text, "sensitive") {
			c.unparsed = append(c.unparsed, file.Span(0, len(file.Text)))
		}
		if slices.ContainsFunc(resourceTypes, func(name string) bool { return strings.Contains(file.Text, name) }) {
			c.problems = append(c.problems, problem)
		}
		return
	}
	stem, _, _ := strings.Cut(path.Base(file.Path), ".")
	isOverride := stem == "override" || strings.HasSuffix(stem, "_override")
	for _, block := range root.Blocks {
		declared := declaration{file: file, block: block}
		switch {
		case block.Type == "locals":
			for name, attribute := range block.Body.Attributes {
				if _, defined := c.locals[name]; isOverride || !defined {
					c.locals[name] = expression{scope: scope{file: file}, node: attribute.Expr}
				}
			}
		case isOverride:
			c.overridden[addressOf(block)] = true
		case block.Type == "resource" && len(block.Labels) == 2 && slices.Contains(resourceTypes, block.Labels[0]):
			c.resources = append(c.resources, declared)
			if _, isDynamic := block.Body.Attributes["dynamic"]; isDynamic { // as JSON writes such blocks
				c.overridden[addressOf(block)] = true
			}
		case block.Type == "module" && len(block.Labels) == 1 && declared.source() != "":
			c.calls = append(c.calls, declared)
		case block.Type == "variable" && len(block.Labels) == 1:
			c.variables[block.Labels[0]] = declared
		}
	}
}

// parse returns a file's body, or else the reason why it has none.
func parse(file *source.File) (*hclsyntax.Body, model.Finding) {
	if path.Ext(file.Path) == ".json" {
		return parseJSON(file)
	}
	text := []byte(file.Text)
	if tooDeep(hclsyntax.LexConfig(text, "", hcl.InitialPos)) {
		return nil, nestingFault(file)
	}
	parsed, diagnostics := hclsyntax.ParseConfig(text, file.Path, hcl.InitialPos)
	if root, isNative := parsed.Body.(*hclsyntax.Body); isNative && !diagnostics.HasErrors() {
		return root, model.Finding{}
	}
	return nil, syntaxFault(file, diagnostics[0])
}

func nestingFault(file *source.File) model.Finding {
	return model.Finding{Rule: model.RuleLimit, Span: file.LineSpan(1), Message: fmt.Sprintf("nesting is deeper than the limit of %d levels", limits.Nesting)}
}

func syntaxFault(file *source.File, first *hcl.Diagnostic) model.Finding {
	finding := model.Finding{Rule: model.RuleSyntax, Span: file.LineSpan(1), Message: "invalid Terraform syntax: " + strings.ToLower(first.Summary)}
	if first.Subject != nil {
		finding.Span = file.Span(first.Subject.Start.Byte, first.Subject.End.Byte)
	}
	if line := file.Line(finding.Span.From().Line); strings.Contains(line, "{{") || strings.Contains(line, "{%") {
		finding.Rule, finding.Message = model.RuleNotChecked, "this file is a template for another tool, so it is not checked"
	}
	return finding
}

// tooDeep guards the parser, which recurses without a bound.
// The parser reports what does not lex.
func tooDeep(tokens hclsyntax.Tokens, _ hcl.Diagnostics) bool {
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

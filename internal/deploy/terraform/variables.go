package terraform

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A tfvars is a file of values for a root's variables.
type tfvars struct {
	file *source.File
	// values is nil if the file does not parse, so that it may set anything.
	values hclsyntax.Attributes
}

func (t *tfvars) maySet(name string) bool { return t.values == nil || t.values[name] != nil }

// loadTfvars reads the files in the root's folder, and in those below it that are no modules.
func (r *root) loadTfvars() {
	var byName []*tfvars
	for _, name := range r.repo.Below(r.dir) {
		stem := strings.TrimSuffix(path.Base(name), ".json")
		if path.Ext(stem) != ".tfvars" || !r.owns(path.Dir(name)) {
			continue
		}
		file, err := r.repo.File(name)
		if err != nil {
			continue
		}
		loaded, isBeside := &tfvars{file: file}, path.Dir(name) == r.dir
		if content, _ := parse(file); content != nil {
			loaded.values = content.Attributes
		} else {
			// It may be encrypted, and there is no telling which lines are secret.
			r.secretLines = append(r.secretLines, file.Span(0, len(file.Text)))
			r.report(model.Finding{Rule: model.RuleNotChecked, Span: file.LineSpan(1), Message: "this file does not parse as tfvars, so the variables that it may set are not known"})
		}
		switch r.read[name] = true; {
		case isBeside && stem == "terraform.tfvars":
			r.automatic = append(r.automatic, loaded)
		case isBeside && strings.HasSuffix(stem, ".auto.tfvars"):
			byName = append(byName, loaded)
		default:
			r.variants = append(r.variants, loaded)
		}
	}
	r.automatic = append(r.automatic, byName...)
}

func (r *root) owns(dir string) bool {
	return dir == r.dir || len(configIn(r.repo, dir).files) == 0 && r.owns(path.Dir(dir))
}

// given returns what a variable is set to, before it gets its type.
func (m *module) given(name string) (_ expression, known bool) {
	declared, isDeclared := m.config.variables[name]
	if !isDeclared || m.config.overridden["variable."+name] || m.caller != nil && m.caller.config.overridden[addressOf(m.caller.block)] {
		return expression{}, false
	}
	block := declared.in(m)
	if block.isSensitive() {
		return expression{}, false
	}
	var set *expression
	isSure := true
	if m.caller == nil {
		set, isSure = m.fromTfvars(name)
	} else if m.caller.has(name) {
		set = new(m.caller.attribute(name))
	}
	if set == nil || block.attribute("nullable").text() == "false" && set.value().IsNull() {
		return block.attribute("default").constant(), block.has("default") && (m.caller != nil || m.assumes)
	}
	return *set, isSure || m.assumes
}

// fromTfvars returns nil if no file sets the variable. A file that is always loaded
// is not sure of one that a variant sets too.
func (m *module) fromTfvars(name string) (_ *expression, isSure bool) {
	files := m.automatic
	if m.variant != nil {
		files = append(slices.Clip(files), m.variant)
	}
	for _, file := range slices.Backward(files) {
		if !file.maySet(name) {
			continue
		}
		set := expression{scope: scope{module: m, file: file.file}, node: &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal}}
		if file.values != nil {
			set.node = file.values[name].Expr
		}
		return new(set.constant()), file == m.variant || !slices.ContainsFunc(m.variants, func(other *tfvars) bool { return other.maySet(name) })
	}
	return nil, false
}

// constant makes unknown an expression that refers to anything, where Terraform allows no reference.
func (e expression) constant() expression {
	if len(e.node.Variables()) > 0 {
		return e.literal(cty.DynamicVal)
	}
	return e
}

func (b body) isSensitive() bool {
	return b.attribute("sensitive").constant().text() == "true" || b.attribute("ephemeral").constant().text() == "true"
}

// variable returns a variable's value in its declared type.
func (m *module) variable(name string) cty.Value {
	return m.once("var."+name, func() (cty.Value, expression) {
		given, known := m.given(name)
		if !known {
			return cty.DynamicVal, given
		}
		value, declared := given.value(), m.config.variables[name].in(m)
		if !declared.has("type") {
			return value, given
		}
		constraint := declared.attribute("type").node
		if text := constantText(constraint); text != "" && !tooDeep(hclsyntax.LexExpression([]byte(text), "", hcl.InitialPos)) {
			constraint, _ = hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos) // what does not parse is no type
		}
		wanted, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(constraint)
		if defaults != nil && !value.IsNull() {
			value = defaults.Apply(value)
		}
		if converted, err := convert.Convert(value, wanted); err == nil && !diagnostics.HasErrors() {
			return converted, given
		}
		return cty.DynamicVal, given
	})
}

// variableDefinition returns what spells out a variable. If its type changes the
// value, that is the changed value, in the place of the written one.
func (m *module) variableDefinition(name string) (expression, bool) {
	given, known := m.given(name)
	if !known {
		return given, false
	}
	if value := m.variable(name); !reflect.DeepEqual(dataOf(value), dataOf(given.value())) {
		return given.literal(value), true
	}
	return given, true
}

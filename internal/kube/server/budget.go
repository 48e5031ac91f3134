package server

import (
	"context"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// What other work weighs against a step, which is one state of a pattern on one byte.
const (
	stepsPerCost     = 16  // a unit of CEL's own cost
	stepsPerCompiled = 100 // a state of a pattern, or a part of a CEL type
	stepsPerVisit    = 20  // one schema on one value
	itemPairsPerStep = 10  // CEL's cost tracker compares each round of a loop with each earlier one
)

// A Budget bounds the work of CRDs' patterns and CEL rules on the objects of one
// unit. The server leaves that to a clock; this counts, so that no verdict depends
// on load. The zero value is a full budget.
type Budget struct{ spent int64 }

// left is what the next object may take.
func (b *Budget) left() int64 { return max(limits.CRDSteps-b.spent, 0) + limits.FreeCRDSteps }

func (b *Budget) charge(steps int64) { b.spent += max(steps-limits.FreeCRDSteps, 0) }

// budgeted is a custom resource's strategy, but runs the CEL rules itself, since
// the server's takes no budget and does not tell what it spent.
type budgeted struct {
	Strategy
	rules     *cel.Validator
	budget    *Budget
	exhausted bool
}

// blocking are the errors after which the server runs no rules.
var blocking = []field.ErrorType{field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid}

func (b *budgeted) Validate(ctx context.Context, object runtime.Object) field.ErrorList {
	rejections := b.Strategy.Validate(ctx, object)
	if b.rules == nil || slices.ContainsFunc(rejections, func(err *field.Error) bool { return slices.Contains(blocking, err.Type) }) {
		return rejections
	}
	// A rule stops only at the server's limit for one call, so none starts on credit.
	if b.exhausted = b.budget.spent >= limits.CRDSteps; b.exhausted {
		return rejections
	}
	allowed := min(b.budget.left()/stepsPerCost, celconfig.RuntimeCELCostBudget)
	broken, remaining := b.rules.Validate(ctx, nil, b.rules.Schema, object.(*unstructured.Unstructured).Object, nil, allowed)
	b.budget.charge((allowed - remaining) * stepsPerCost)
	if b.exhausted = remaining < 0 && allowed < celconfig.RuntimeCELCostBudget; b.exhausted {
		return rejections
	}
	return append(rejections, broken...)
}

// An estimate adds up, before it is done, the work that CEL's cost leaves out.
type estimate struct{ steps, most int64 }

func (e *estimate) isOver() bool { return e.steps > e.most }

// validating adds the work of checking a value against an OpenAPI schema.
func (e *estimate) validating(schema map[string]any, value any) {
	if schema == nil || e.isOver() {
		return
	}
	e.steps += stepsPerVisit
	inner := func(of any, value any) { fields, _ := of.(map[string]any); e.validating(fields, value) }
	switch value := value.(type) {
	case string:
		pattern, _ := schema["pattern"].(string)
		e.steps += int64(len(value)) * states(pattern)
	case []any:
		for _, item := range value {
			inner(schema["items"], item)
		}
	case map[string]any:
		properties, _ := schema["properties"].(map[string]any)
		for key, item := range value {
			inner(properties[key], item)
			inner(schema["additionalProperties"], item)
		}
	}
	inner(schema["not"], value)
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		branches, _ := schema[keyword].([]any)
		for _, branch := range branches {
			inner(branch, value)
		}
	}
	rules, _ := schema["x-kubernetes-validations"].([]any)
	if len(rules) == 0 {
		return
	}
	items, bytes := longest(value)
	for _, rule := range rules {
		text := source.Get[string](rule, "rule")
		if items > 100 && loop.MatchString(text) {
			e.steps += items * items / itemPairsPerStep
		}
		if bytes > 1000 {
			for _, call := range patternCall.FindAllStringSubmatch(text, -1) {
				e.steps += bytes * states(call[1])
			}
		}
	}
}

var (
	loop        = regexp.MustCompile(`\.(all|exists|exists_one|existsOne|map|filter|transform\w+)\s*\(`)
	patternCall = regexp.MustCompile(`(?:matches|find|findAll)\(\s*r?['"]+([^'"]*)`)
	// typeBuilder is a macro whose result's type is made from that of its input.
	typeBuilder = regexp.MustCompile(`\.(map|optMap|optFlatMap|bind|transform\w+)\s*\(`)
	// computedKey opens a map whose key is no literal, and so may be of any type.
	computedKey = regexp.MustCompile(`\B\{\s*[^\s"'}\d]`)
)

// compiling adds the work of taking in a CRD or an admission policy: its patterns,
// its expressions, and the check of its defaults.
func (e *estimate) compiling(data any) {
	switch data := data.(type) {
	case []any:
		for _, item := range data {
			e.compiling(item)
		}
	case map[string]any:
		for key, inner := range data {
			switch text, isText := inner.(string); {
			case e.isOver():
				return
			case key == "default" && data["type"] != nil:
				e.validating(data, inner)
				e.compiling(inner)
			case !isText:
				e.compiling(inner)
			case key == "pattern":
				e.steps += states(text) * stepsPerCompiled
			case key == "rule" || strings.HasSuffix(key, "xpression"):
				// Each such key in such a macro can hold its input's type once more.
				parts := int64(stepsPerCompiled)
				for _, stretch := range typeBuilder.Split(" "+text, -1)[1:] {
					parts = min(parts*int64(1+len(computedKey.FindAllString(stretch, -1))), limits.CRDSteps+1)
				}
				e.steps += parts
			}
		}
	}
}

// isTooCostly reports whether compiling a CRD or policy would pass the bound.
func isTooCostly(data map[string]any) bool {
	work := estimate{most: limits.CRDSteps}
	work.compiling(data)
	return work.isOver()
}

// longest returns the sizes of the largest collection and the longest text in a value.
func longest(value any) (items, bytes int64) {
	grow := func(inner any) { i, b := longest(inner); items, bytes = max(items, i), max(bytes, b) }
	switch value := value.(type) {
	case string:
		bytes = int64(len(value))
	case []any:
		items = int64(len(value))
		for _, item := range value {
			grow(item)
		}
	case map[string]any:
		items = int64(len(value))
		for _, item := range value {
			grow(item)
		}
	}
	return items, bytes
}

// states is about the size of a compiled pattern, in which x{100} is 100 times x.
func states(pattern string) int64 {
	if !strings.Contains(pattern, "{") {
		return int64(len(pattern))
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0
	}
	var size func(*syntax.Regexp) int64
	size = func(node *syntax.Regexp) int64 {
		sum := int64(1)
		if node.Op == syntax.OpLiteral {
			sum = int64(len(node.Rune))
		}
		for _, inner := range node.Sub {
			sum += size(inner)
		}
		return sum * int64(max(node.Min, node.Max, 1))
	}
	return size(parsed)
}

package jsonschema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	library "github.com/kaptinlin/jsonschema"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A visit is one node of the schema applied to one value. The library's results
// name neither, so both are followed alongside them.
type visit struct {
	node   *library.Schema
	result *library.EvaluationResult
	path   source.Path
	value  any
}

// explain turns a failed result into the faults that a person has to repair.
func (s *Schema) explain(v visit) []Violation {
	if v.result.Valid {
		return nil
	}
	if refusal, refused := s.outright(v); refused {
		return []Violation{refusal}
	}
	violations := append(s.broken(v), s.missingKeys(v)...)
	branches := map[string][]visit{}
	for i, detail := range v.result.Details {
		if detail.Valid {
			continue
		}
		keyword, inner, applies := s.descend(v, detail, i)
		switch {
		case !applies || s.isGuess(keyword):
		case keyword == "anyOf" || keyword == "oneOf":
			branches[keyword] = append(branches[keyword], inner)
		case keyword == "propertyNames":
			violations = append(violations, s.badName(inner)...)
		case len(inner.path) > len(v.path) && inner.path.Key() != "" && s.places[inner.node].value == false:
			violations = append(violations, s.unknownKey(v, inner))
		case (keyword == "additionalProperties" || keyword == "patternProperties") && s.isOutdented(inner):
			violations = append(violations, s.outdented(inner))
		case keyword == "then" || keyword == "else":
			violations = append(violations, conditional(s.explain(inner))...)
		default:
			violations = append(violations, s.explain(inner)...)
		}
	}
	for keyword, failed := range branches {
		if err := v.result.Errors[keyword]; err != nil && err.Code != severalMatches {
			violations = append(violations, s.noAlternative(v, failed)...)
		}
	}
	return violations
}

// isGuess reports whether a keyword's verdict could hang on a missing document:
// these are the ones that can refuse more when a reference accepts more.
func (s *Schema) isGuess(keyword string) bool {
	return len(s.missing) > 0 && slices.Contains([]string{"not", severalMatches, "then", "else", "unevaluatedProperties", "unevaluatedItems"}, keyword)
}

// descend returns the visit behind the i-th detail of a result. It does not
// apply for a failed condition, nor for the null that the library makes up for
// a missing key.
func (s *Schema) descend(v visit, detail *library.EvaluationResult, i int) (keyword string, inner visit, applies bool) {
	keyword, name, _ := strings.Cut(strings.TrimPrefix(detail.EvaluationPath, "/"), "/")
	index, _ := strconv.Atoi(name)
	key := strings.TrimPrefix(detail.InstanceLocation, "/")
	inner = visit{result: detail, path: v.path, value: v.value}
	var step any
	switch keyword {
	case "":
		// The library labels neither a reference, which comes first, nor an else.
		if keyword, inner.node = "else", v.node.Else; i == 0 && v.node.ResolvedRef != nil {
			keyword, inner.node = "$ref", v.node.ResolvedRef
		}
	case "then":
		inner.node = v.node.Then
	case "allOf":
		inner.node = v.node.AllOf[index]
	case "anyOf":
		inner.node = v.node.AnyOf[index]
	case "oneOf":
		inner.node = v.node.OneOf[index]
	case "dependentSchemas":
		inner.node = v.node.DependentSchemas[name]
	case "propertyNames":
		inner.node, inner.path, inner.value = v.node.PropertyNames, v.path.Child(key), key
	case "properties":
		inner.node, step = (*v.node.Properties)[key], key
	case "patternProperties":
		inner.node, step = s.patternNode(v, key), key
		if inner.node != nil {
			inner.result = inner.node.Validate(source.Get[any](v.value, key))
		}
	case "additionalProperties":
		inner.node, step = v.node.AdditionalProperties, key
	case "unevaluatedProperties":
		inner.node, step = v.node.UnevaluatedProperties, key
	case "prefixItems":
		inner.node, step = v.node.PrefixItems[index], index
	case "items":
		inner.node, step = v.node.Items, index
	case "unevaluatedItems":
		inner.node, step = v.node.UnevaluatedItems, index
	}
	applies = true
	if step != nil {
		inner.path = v.path.Child(step)
		inner.value, applies = source.Path{step}.Lookup(v.value)
	}
	return keyword, inner, applies && inner.node != nil
}

// noAlternative explains a failed anyOf or oneOf by the branch that the author
// most likely meant, since listing them all buries the fault.
func (s *Schema) noAlternative(v visit, branches []visit) []Violation {
	var types []string
	var allowed []any
	var near [][]Violation
	var first source.Path
	for _, branch := range branches {
		violations := sorted(s.explain(branch))
		if len(violations) == 0 {
			return nil
		}
		if only := violations[0]; len(violations) == 1 && only.Kind == WrongType && len(only.Path) == len(v.path) {
			if types = append(types, only.Allowed...); first == nil {
				first = only.Keyword
			}
			continue
		}
		near = append(near, violations)
		if branch.result.Errors["const"] != nil {
			allowed = append(allowed, branch.node.Const.Value)
		}
	}
	switch {
	case len(near) == 0:
		slices.Sort(types)
		violation := s.wrongType(v, slices.Compact(types))
		violation.Keyword = first
		return []Violation{violation}
	case len(near) == 1:
		return near[0]
	case len(allowed) == len(near):
		return []Violation{s.notAmong(v, "", allowed)}
	}
	nearest := slices.MinFunc(near, func(a, b []Violation) int { return cmp.Compare(distance(a), distance(b)) })
	for i := range nearest {
		const remark = " (in the nearest of the forms that the schema allows)"
		if !strings.HasSuffix(nearest[i].Message, remark) {
			nearest[i].Message += remark
			nearest[i].Discreet += remark
		}
	}
	return conditional(nearest)
}

func conditional(violations []Violation) []Violation {
	for i := range violations {
		violations[i].Conditional = true
	}
	return violations
}

// distance says how far a value is from a branch. A wrong constant most likely
// marks another branch, and a missing key may yet be supplied.
func distance(violations []Violation) int {
	total := 0
	for _, violation := range violations {
		switch keyword := violation.Keyword.Key(); {
		case keyword == "const" || keyword == "enum":
			total += 100
		case violation.Kind == MissingKey:
			total++
		default:
			total += 10
		}
	}
	return total
}

func (s *Schema) badName(name visit) []Violation {
	path := name.path
	name.path = nil
	violations := s.explain(name)
	for i, violation := range violations {
		message := fmt.Sprintf("the key %s%s", path, strings.TrimPrefix(violation.Discreet, wholeDocument))
		violations[i] = Violation{Path: path, Part: source.Key, Keyword: violation.Keyword, Message: message, Discreet: message}
	}
	return violations
}

package jsonschema

import (
	"fmt"
	"maps"
	"math"
	"slices"

	library "github.com/kaptinlin/jsonschema"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

const (
	wholeDocument = "the top level"
	// severalMatches is the library's code for a oneOf that more than one branch accepts.
	severalMatches = "one_of_multiple_matches"
)

// demands word the keywords that need no more than their own value, if that.
var demands = map[string]string{
	"minimum":          "must be at least %s",
	"maximum":          "must be at most %s",
	"exclusiveMinimum": "must be more than %s",
	"exclusiveMaximum": "must be less than %s",
	"multipleOf":       "must be a multiple of %s",
	"minLength":        "must have a length of at least %s",
	"maxLength":        "must have a length of at most %s",
	"format":           "must have the format %s",
	"minItems":         "must have %s or more items",
	"maxItems":         "must have %s or fewer items",
	"minProperties":    "must have %s or more keys",
	"maxProperties":    "must have %s or fewer keys",
}

var plainDemands = map[string]string{
	"pattern":      `must match the schema's "pattern"`,
	"uniqueItems":  "must not hold the same item twice",
	"minContains":  `has too few items that match the schema's "contains"`,
	"maxContains":  `has too many items that match the schema's "contains"`,
	"not":          `has a form that the schema's "not" rules out`,
	severalMatches: "matches several forms of which the schema allows only one at a time",
}

func (v visit) subject() string {
	if len(v.path) == 0 {
		return wholeDocument
	}
	return v.path.String()
}

// violation reports that the visited value does not meet a keyword's demand.
func (s *Schema) violation(v visit, keyword, demand string) Violation {
	at := s.places[v.node]
	if keyword != "" {
		at = at.child(keyword)
	}
	violation := Violation{Path: v.path, Keyword: at.own(), Discreet: v.subject() + " " + demand}
	violation.Message, violation.Demand = violation.Discreet, violation.Discreet
	if kind := TypeOf(v.value); kind != "array" && kind != "object" {
		violation.Message += ", but it is " + show(v.value)
	}
	return violation
}

// outright returns the fault that makes all others at a node beside the point.
func (s *Schema) outright(v visit) (Violation, bool) {
	switch {
	case v.node.Boolean != nil && v.node.ResolvedRef != nil:
		return s.violation(v, "$ref", `can have no value while the schema's "$ref" leads back to itself`), true
	case v.node.Boolean != nil:
		return s.violation(v, "", "must be left out"), true
	case v.result.Errors["type"] != nil:
		return s.wrongType(v, v.node.Type), true
	case v.result.Errors["const"] != nil:
		return s.notAmong(v, "const", []any{v.node.Const.Value}), true
	case v.result.Errors["enum"] != nil:
		return s.notAmong(v, "enum", v.node.Enum), true
	}
	return Violation{}, false
}

func (s *Schema) wrongType(v visit, types []string) Violation {
	violation := s.violation(v, "type", "must be "+Describe(types...))
	violation.Kind, violation.Allowed = WrongType, slices.Clone(types)
	kind, demand := TypeOf(v.value), violation.Discreet
	violation.Discreet = fmt.Sprintf("%s, but it is %s", demand, Describe(kind))
	violation.Message = violation.Discreet
	if kind != "array" && kind != "object" && kind != "null" {
		violation.Message = fmt.Sprintf("%s, but %s is %s", demand, show(v.value), Describe(kind))
	}
	return violation
}

func (s *Schema) notAmong(v visit, keyword string, allowed []any) Violation {
	const mostShown = 8
	demand := fmt.Sprintf("must be one of the %d values that the schema lists", len(allowed))
	if len(allowed) <= mostShown {
		shown := make([]string, len(allowed))
		for i, value := range allowed {
			shown[i] = show(value)
		}
		demand = "must be " + join(shown, "or")
	}
	violation := s.violation(v, keyword, demand)
	if written, isText := v.value.(string); isText && len(allowed) > mostShown {
		if match, found := suggest.Nearest(written, texts(allowed)); found {
			violation.Message += fmt.Sprintf("; did you mean %q?", match.Name)
		}
	}
	violation.Allowed = texts(allowed)
	return violation
}

// broken returns the faults against a node's own bounds.
func (s *Schema) broken(v visit) []Violation {
	var violations []Violation
	at := s.places[v.node]
	for keyword, err := range v.result.Errors {
		name := keyword
		if err.Code == severalMatches {
			name = severalMatches
		}
		if demand, isPlain := plainDemands[name]; isPlain && !s.isGuess(name) {
			violations = append(violations, s.violation(v, keyword, demand))
		}
		if demand, hasValue := demands[keyword]; hasValue {
			value, _ := at.keyword(keyword)
			if value == true { // draft-04 keeps the number under the inclusive keyword
				value, _ = at.keyword("m" + keyword[len("exclusiveM"):])
			}
			violations = append(violations, s.violation(v, keyword, fmt.Sprintf(demand, show(value))))
		}
	}
	return violations
}

func (s *Schema) missingKeys(v visit) []Violation {
	fields, isMap := v.value.(map[string]any)
	if !isMap {
		return nil
	}
	var violations []Violation
	require := func(keyword string, keys []string, reason string) {
		for _, key := range keys {
			if _, present := fields[key]; !present {
				message := fmt.Sprintf("%s is required%s", v.path.Child(key), reason)
				violations = append(violations, Violation{
					Kind: MissingKey, Path: v.path, Part: source.Key, Key: key,
					Keyword: s.places[v.node].child(keyword).own(), Message: message, Discreet: message,
				})
			}
		}
	}
	require("required", v.node.Required, "")
	for trigger, keys := range v.node.DependentRequired {
		if _, present := fields[trigger]; present {
			keyword := "dependencies"
			if _, modern := s.places[v.node].keyword("dependentRequired"); modern {
				keyword = "dependentRequired"
			}
			require(keyword, keys, fmt.Sprintf(" when %s is set", v.path.Child(trigger)))
		}
	}
	return violations
}

func (s *Schema) unknownKey(parent, field visit) Violation {
	violation := Violation{Kind: UnknownKey, Path: field.path, Part: source.Key, Key: field.path.Key(), Keyword: s.places[field.node].own()}
	if parent.node.Properties != nil {
		violation.Allowed = slices.DeleteFunc(slices.Sorted(maps.Keys(*parent.node.Properties)), func(key string) bool {
			return s.places[(*parent.node.Properties)[key]].value == false
		})
	}
	violation.Message = fmt.Sprintf("unknown key %q", violation.Key)
	if len(parent.path) > 0 {
		violation.Message += " in " + parent.path.String()
	}
	if match, found := suggest.Nearest(violation.Key, violation.Allowed); found {
		violation.Message += fmt.Sprintf("; did you mean %q?", match.Name)
	}
	violation.Discreet = violation.Message
	return violation
}

// patternNode returns the first of the patternProperties that refuses a key's
// value, or nil. The library's result does not say which pattern it is for.
func (s *Schema) patternNode(v visit, key string) *library.Schema {
	for _, node := range s.listing(&library.Schema{PatternProperties: v.node.PatternProperties}, key, math.MaxInt) {
		if !node.Validate(source.Get[any](v.value, key)).Valid {
			return node
		}
	}
	return nil
}

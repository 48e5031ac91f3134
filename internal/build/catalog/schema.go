package catalog

import (
	"cmp"
	"fmt"

	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// rules has a warning for unknown keys, because a catalog's copy of a CRD is
// often older than the one in the cluster.
var rules = map[jsonschema.Kind]*model.Rule{
	jsonschema.UnknownKey: RuleUnknownField,
	jsonschema.MissingKey: model.RuleMissingField,
	jsonschema.WrongType:  model.RuleFieldType,
	jsonschema.Other:      model.RuleInvalidValue,
	jsonschema.OverLimit:  model.RuleLimit,
}

// A schema is a catalog's schema for one kind.
type schema struct {
	name     string
	raw      any
	compiled *jsonschema.Schema
	crd      *model.Object
	isPublic bool
}

// Rules implements target.Schema.
func (s *schema) Rules() *model.Object { return s.crd }

// Attribute implements target.Schema. Nobody knows which release the public catalog
// has copied, so what it says is a warning at most.
func (s *schema) Attribute(finding model.Finding) model.Finding {
	finding.Notes = append(finding.Notes, source.Related{Message: "checked against " + s.name})
	if s.isPublic {
		return finding.AtMost(model.Warning)
	}
	return finding
}

// Check implements target.Schema.
func (s *schema) Check(object *model.Object) []model.Finding {
	var findings []model.Finding
	for _, violation := range s.compiled.Validate(withDefaults(object.Data, s.raw)) {
		if !s.serverAccepts(object, violation) {
			findings = append(findings, s.finding(object, violation))
		}
	}
	if missing := s.compiled.Missing(); len(missing) > 0 {
		message := fmt.Sprintf(`%s was checked only in part, because %s has not been downloaded; run "kval-lint fetch"`, object.Kind(), display(missing[0].URL))
		findings = append(findings, unusable{model.RuleMissingInput, message}.Check(object)...)
	}
	return findings
}

// serverAccepts covers what the server does before it validates, which a JSON
// Schema cannot say: it drops nulls and the status, and fills in defaults.
func (s *schema) serverAccepts(object *model.Object, violation jsonschema.Violation) bool {
	value, written := violation.Path.Lookup(object.Data)
	switch {
	case !written, violation.Path.HasPrefix(source.Path{"status"}):
		return true
	case violation.Path.HasPrefix(source.Path{"metadata"}) && (violation.Kind == jsonschema.WrongType || violation.Kind == jsonschema.UnknownKey):
		return true // every object's metadata is checked as the server does it
	case violation.Kind == jsonschema.MissingKey:
		_, defaulted := violation.Keyword.Parent().Child("properties", violation.Key, "default").Lookup(s.raw)
		return defaulted || object.Partial
	case violation.Kind == jsonschema.UnknownKey:
		return len(violation.Path) == 1 && (violation.Key == "apiVersion" || violation.Key == "kind" || violation.Key == "metadata")
	case violation.Kind == jsonschema.Other && object.Partial:
		// A map or list that is not complete yet may still come to fit.
		switch value.(type) {
		case map[string]any, []any:
			return true
		}
	}
	return value == nil && violation.Path.Key() != ""
}

func (s *schema) finding(object *model.Object, violation jsonschema.Violation) model.Finding {
	location := object.Origin.Locate(violation.Path, violation.Part)
	if violation.Part == source.Value && model.Placeholder(source.Get[string](object.Data, violation.Path...)) != "" {
		location = location.AtMost(source.Unknown)
	}
	message := violation.Message
	if location.Trust == source.Unknown {
		message = cmp.Or(violation.Demand, message)
	}
	// A kind that has stringData is made like a Secret, wherever else it keeps values.
	if _, likeSecret := object.Data["stringData"]; likeSecret || object.IsSecret(violation.Path) {
		message = violation.Discreet
	}
	return s.Attribute(model.At(location, rules[violation.Kind], message))
}

// unusable stands in for a schema that exists but cannot be applied.
type unusable struct {
	rule    *model.Rule
	message string
}

// Check implements target.Schema.
func (u unusable) Check(object *model.Object) []model.Finding {
	return []model.Finding{{Rule: u.rule, Message: u.message, Span: object.Origin.Locate(source.Path{"kind"}, source.Value).Span}}
}

// Rules implements target.Schema.
func (unusable) Rules() *model.Object { return nil }

// Attribute implements target.Schema.
func (unusable) Attribute(finding model.Finding) model.Finding { return finding }

// RuleUnknownField is for a field that a catalog's schema does not have.
var RuleUnknownField = model.ForAuthors("catalog-unknown-field")

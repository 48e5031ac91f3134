package jsonschema_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common/util"

	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A generator makes schemas and values from a few words, so that they often meet.
type generator struct{ *rand.Rand }

func pick[T any](g generator, options ...T) T { return options[g.IntN(len(options))] }

func (g generator) key() string { return pick(g, "a", "b", "ab", "a/b", "type") }

func (g generator) value(depth int) any {
	switch n := g.IntN(10); {
	case depth > 0 && n < 3:
		return g.fields(func() any { return g.value(depth - 1) })
	case depth > 0 && n < 5:
		return g.list(func() any { return g.value(depth - 1) })
	}
	return pick[any](g, nil, true, false, 0.0, 1.0, 2.0, 2.5, -3.0, "", "a", "abc", "é", "a@b.example", "10.0.0.1", "1.2.3", "2024-02-30")
}

func (g generator) fields(value func() any) map[string]any {
	fields := map[string]any{}
	for range g.IntN(4) {
		fields[g.key()] = value()
	}
	return fields
}

func (g generator) list(item func() any) []any {
	items := []any{}
	for range pick(g, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3) {
		items = append(items, item())
	}
	return items
}

// schema makes a schema whose references go only to the given targets.
func (g generator) schema(depth int, targets ...string) any {
	if g.IntN(15) == 0 {
		return g.IntN(3) > 0
	}
	sub := func() any { return g.schema(depth-1, targets...) }
	key := func() any { return g.key() }
	typeName := func() any { return pick(g, "string", "integer", "number", "boolean", "array", "object", "null") }
	schema := map[string]any{}
	if len(targets) > 0 && g.IntN(6) == 0 {
		return map[string]any{"$ref": pick(g, targets...), pick(g, "type", "title"): "string"}
	}
	for range 1 + g.IntN(2) {
		choices := 19
		if depth <= 0 {
			choices = 11
		}
		switch g.IntN(choices) {
		case 0, 1:
			schema["type"] = pick(g, typeName(), typeName(), any(g.list(typeName)))
		case 2:
			schema["enum"] = g.list(func() any { return g.value(1) })
		case 3:
			schema["const"] = g.value(1)
		case 4:
			schema[pick(g, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")] = pick[any](g, 1, 2, 2, 0.5, 0.5, 0, true)
		case 5:
			schema[pick(g, "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains")] = g.IntN(3)
		case 6:
			schema["pattern"] = pick(g, "^a", "c$", `\d`, "^a", "c$", "(?=a)")
		case 7:
			schema["format"] = pick(g, "email", "ipv4", "date", "semver", "int32", "idn-email", "ip-address")
		case 8:
			schema["required"] = g.list(key)
		case 9:
			schema[pick(g, "dependencies", "dependentRequired")] = g.fields(func() any { return g.list(key) })
		case 10:
			schema[pick(g, "uniqueItems", "uniqueItems", "deprecated", "contentEncoding", "description", "examples", "default")] = pick[any](g, true, true, "base64")
		case 11, 12:
			schema["properties"] = g.fields(sub)
		case 13:
			schema["patternProperties"] = map[string]any{"^a": sub(), "b$": sub()}
		case 14:
			schema[pick(g, "additionalProperties", "unevaluatedProperties", "additionalItems", "unevaluatedItems")] = pick(g, sub(), false)
		case 15:
			schema[pick(g, "items", "items", "contains", "propertyNames", "not")] = sub()
		case 16:
			schema[pick(g, "allOf", "anyOf", "anyOf", "oneOf", "oneOf", "items", "prefixItems")] = g.list(sub)
		case 17:
			schema["if"], schema["then"], schema["else"] = sub(), sub(), sub()
		case 18:
			schema[pick(g, "dependencies", "dependentSchemas")] = g.fields(sub)
		}
	}
	return schema
}

func (g generator) document() map[string]any {
	document := map[string]any{
		"definitions": map[string]any{"group": map[string]any{"x": g.schema(1)}, "a/b": g.schema(1)},
		"$defs":       map[string]any{"y": g.schema(1, "#/definitions/group/x")},
		"properties": map[string]any{
			"v": g.schema(2, "#/definitions/group/x", "#/definitions/a~1b", "#/$defs/y", "#/properties/w", "#/$defs/y", "#/definitions/gone"),
			"w": map[string]any{"items": map[string]any{"$ref": "#/properties/v"}},
		},
	}
	draft := pick(g, "", "", "http://json-schema.org/schema#", "http://json-schema.org/draft-04/schema#", "http://json-schema.org/draft-06/schema#",
		"http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft-07/schema", "https://json-schema.org/draft/2019-09/schema")
	if draft != "" {
		document["$schema"] = draft
	}
	return document
}

func TestAgreesWithHelm(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(4, 2))}
	verdicts := map[string]int{}
	for range 3000 {
		text, _ := json.Marshal(g.document())
		schema, faults := jsonschema.Compile(decode(t, string(text)), jsonschema.Options{})
		for range 6 {
			values := map[string]any{"v": g.value(2)}
			verdict, violations := "refused", faults
			if schema != nil {
				if verdict, violations = "invalid", schema.Validate(values); len(violations) == 0 {
					verdict = "valid"
				}
			}
			verdicts[verdict]++
			if err := util.ValidateAgainstSingleSchema(values, text); (err == nil) != (verdict == "valid") {
				shown, _ := json.Marshal(values)
				t.Fatalf("schema %s\nvalues %s\nHelm: %v\nhere: %s %v", text, shown, err, verdict, violations)
			}
		}
	}
	t.Log(verdicts)
	for _, verdict := range []string{"valid", "invalid", "refused"} {
		if verdicts[verdict] < 2000 {
			t.Errorf("only %d cases are %s; the generator no longer tests that", verdicts[verdict], verdict)
		}
	}
}

func TestOutlineRefusesOnlyWhatTheSchemaDoes(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(7, 1))}
	refusals := 0
	for range 3000 {
		text, _ := json.Marshal(g.document())
		schema, _ := jsonschema.Compile(decode(t, string(text)), jsonschema.Options{})
		for i := 0; i < 6 && schema != nil; i++ {
			values := map[string]any{"v": g.value(2)}
			if !outlineRefuses(schema.Outline(), values) {
				continue
			}
			if refusals++; len(schema.Validate(values)) == 0 {
				t.Errorf("only the outline of %s refuses %v", text, values)
			}
		}
	}
	if refusals < 500 {
		t.Errorf("only %d values were refused", refusals)
	}
}

func outlineRefuses(outline jsonschema.Outline, value any) bool {
	_, refused := outline.Refuses(jsonschema.TypeOf(value))
	for key, field := range source.Get[map[string]any](value) {
		_, omitted := outline.Omits(key)
		refused = refused || omitted || outlineRefuses(outline.Key(key), field)
	}
	for _, item := range source.Get[[]any](value) {
		refused = refused || outlineRefuses(outline.Item(), item)
	}
	return refused
}

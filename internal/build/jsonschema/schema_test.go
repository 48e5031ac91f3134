package jsonschema_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
)

func decode(t testing.TB, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func compile(t *testing.T, text string, options jsonschema.Options) *jsonschema.Schema {
	t.Helper()
	schema, faults := jsonschema.Compile(decode(t, text), options)
	if schema == nil {
		t.Fatalf("refused: %v", faults)
	}
	return schema
}

func describe(violations []jsonschema.Violation) string {
	var lines []string
	for _, violation := range violations {
		lines = append(lines, fmt.Sprintf("%s: %s", violation.Path, violation.Message))
	}
	return strings.Join(lines, "\n")
}

func TestMessages(t *testing.T) {
	for _, test := range []struct{ schema, value, want string }{
		{`{"additionalProperties":{"additionalProperties":false,"properties":{"limits":{"type":"object"}}}}`, `{"web":{},"limits":{"cpu":1}}`,
			`v.limits: "limits" is taken for the name of an entry, but it is a field of one; indent it under its entry`},
		{`{"additionalProperties":{"additionalProperties":false,"properties":{"image":{"type":"string"}}}}`, `{"image":{"cpu":1}}`,
			`v.image.cpu: unknown key "cpu" in v.image`},
		{`{"type":"integer"}`, `"http"`, `v: v must be an integer, but "http" is a string`},
		{`{"anyOf":[{"type":"string"},{"type":"array"}]}`, `{}`, `v: v must be a list or a string, but it is a map`},
		{`{"oneOf":[{"type":"null"},{"items":{"minimum":1}}]}`, `[1,0]`, `v[1]: v[1] must be at least 1, but it is 0`},
		{`{"oneOf":[{"const":"a"},{"const":"b"}]}`, `"c"`, `v: v must be "a" or "b", but it is "c"`},
		{`{"required":["a"],"properties":{"a":{"type":"string"}}}`, `{}`, `v: v.a is required`},
		{`{"dependencies":{"a":["b"]}}`, `{"a":1}`, `v: v.b is required when v.a is set`},
		{`{"additionalProperties":false,"properties":{"replicas":{}}}`, `{"replica":1}`, `v.replica: unknown key "replica" in v; did you mean "replicas"?`},
		{`{"additionalProperties":{"pattern":"^\\d+$"}}`, `{"a.b/c":"x"}`, `v["a.b/c"]: v["a.b/c"] must match the schema's "pattern", but it is "x"`},
		{`{"propertyNames":{"maxLength":1}}`, `{"ab":1}`, `v.ab: the key v.ab must have a length of at most 1`},
		{`{"if":{"type":"string"},"else":{"maximum":1}}`, `2`, `v: v must be at most 1, but it is 2`},
		{`{"$ref":"#/properties/v"}`, `1`, `v: v can have no value while the schema's "$ref" leads back to itself, but it is 1`},
	} {
		schema := compile(t, `{"properties":{"v":`+test.schema+`}}`, jsonschema.Options{})
		if got := describe(schema.Validate(decode(t, `{"v":`+test.value+`}`))); got != test.want {
			t.Errorf("%s with %s:\n got %s\nwant %s", test.schema, test.value, got, test.want)
		}
	}
}

func TestDiscreetMessagesHoldNoValue(t *testing.T) {
	for _, text := range []string{`{"type":"integer"}`, `{"enum":["a"]}`, `{"pattern":"^a"}`, `{"not":{}}`, `false`, `{"anyOf":[{"maxLength":1},{"const":1}]}`} {
		violations := compile(t, text, jsonschema.Options{}).Validate("hunter2")
		if len(violations) != 1 || strings.Contains(violations[0].Discreet, "hunter2") {
			t.Errorf("%s: %+v", text, violations)
		}
	}
}

func TestFaultsOfTheSchema(t *testing.T) {
	for text, want := range map[string]string{
		`{"properties":{"a":{"type":"int"}}}`:      `properties.a.type: "type" must be one of`,
		`{"properties":{"a":null}}`:                `properties.a: "a" must be a schema`,
		`{"items":[{}]}`:                           `items: "items" must be one schema`,
		`{"required":["a","a"]}`:                   `required[1]: "required" lists "a" twice`,
		`{"description":null}`:                     `"description" must be a string, but it is null`,
		`{"not":{"$id":"#/properties/a"}}`:         `may hold a "#" fragment only up to draft-07`,
		`{"pattern":"(?=a)"}`:                      `is not a regular expression in Go's syntax`,
		`{"not":{"$ref":"#/definitions/a"}}`:       `"#/definitions/a" points at nothing`,
		`{"not":{"$ref":"defs.json"}}`:             `names another file`,
		`{"not":{"$ref":"#/x"},"x":{"type":true}}`: `x.type: "type" must be one of`,
		`{"$schema":"draft-07"}`:                   `must be the URL of a draft`,
	} {
		if schema, faults := jsonschema.Compile(decode(t, text), jsonschema.Options{}); schema != nil || !strings.Contains(describe(faults), want) {
			t.Errorf("%s:\n got %s\nwant %s", text, describe(faults), want)
		}
	}
}

func TestRemoteReferences(t *testing.T) {
	const text = `{"properties":{"a":{"$ref":"https://example.com/a.json#/$defs/n"},"b":{"not":{"$ref":"https://example.com/gone.json"}}}}`
	cached := map[string]string{
		"https://example.com/a.json": `{"$defs":{"n":{"type":"array","items":{"$ref":"b.json"}}}}`,
		"https://example.com/b.json": `{"$ref":"a.json#/$defs/n"}`,
	}
	schema := compile(t, text, jsonschema.Options{Remote: func(url string) ([]byte, bool) { return []byte(cached[url]), cached[url] != "" }})
	if missing := schema.Missing(); len(missing) != 1 || missing[0].URL != "https://example.com/gone.json" {
		t.Errorf("missing: %v", missing)
	}
	violations := schema.Validate(decode(t, `{"a":[[1]],"b":1}`))
	if got := describe(violations); got != "a[0][0]: a[0][0] must be a list, but 1 is an integer" {
		t.Fatal(got)
	}
	if got := violations[0].Keyword; !slices.Equal(got, []any{"properties", "a", "$ref"}) {
		t.Errorf("the keyword is at %s", got)
	}
}

func TestReferenceBombIsCutShort(t *testing.T) {
	definitions := []string{`"d40":{}`}
	for i := range 40 {
		definitions = append(definitions, fmt.Sprintf(`"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1))
	}
	schema := compile(t, `{"$ref":"#/$defs/d0","$defs":{`+strings.Join(definitions, ",")+`}}`, jsonschema.Options{})
	if violations := schema.Validate(nil); len(violations) != 1 || violations[0].Kind != jsonschema.OverLimit {
		t.Errorf("got %v", violations)
	}
}

func TestCostlyPatternsAreBounded(t *testing.T) {
	costly, long := strings.Repeat("(a?){1000}", 20)+"b", strings.Repeat("a", 200_000)
	for text, data := range map[string]any{
		`{"pattern":"` + costly + `"}`:                long,
		`{"patternProperties":{"` + costly + `":{}}}`: map[string]any{long: 1},
	} {
		if violations := compile(t, text, jsonschema.Options{}).Validate(data); len(violations) != 1 || violations[0].Kind != jsonschema.OverLimit {
			t.Errorf("got %d violations for %.20s", len(violations), text)
		}
	}
	if violations := compile(t, `{"pattern":"^[a-z0-9+/=]*$"}`, jsonschema.Options{}).Validate(strings.Repeat(long, 5)); len(violations) > 0 {
		t.Errorf("a plain pattern on a long text: %s", violations[0].Discreet)
	}
}

func TestConcurrentRunsAgree(t *testing.T) {
	schema := compile(t, `{"patternProperties":{"^a":{"type":"string"},"b$":{"type":"null"}},"additionalProperties":false}`, jsonschema.Options{})
	data := decode(t, `{"ab":1,"ac":2,"x":3,"y":4}`)
	want := describe(schema.Validate(data))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 50 {
				if got := describe(schema.Validate(data)); got != want {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
			}
		})
	}
	group.Wait()
}

func FuzzCompileAndValidate(f *testing.F) {
	f.Add(`{"properties":{"a":{"$ref":"#/x/0"}},"x":[{"patternProperties":{"^a":false}}]}`, `{"a":{"a":1}}`)
	f.Add(`{"$id":"http://example.com/s","anyOf":[{"$ref":"#"},{"$anchor":"n","minimum":1e400}],"items":{"$ref":"#n"}}`, `[0]`)
	f.Add(`{"$schema":"http://json-schema.org/draft-04/schema","minimum":1,"exclusiveMinimum":true,"items":[{}]}`, `1`)
	f.Fuzz(func(t *testing.T, schemaText, dataText string) {
		var raw, data any
		if json.Unmarshal([]byte(schemaText), &raw) != nil || json.Unmarshal([]byte(dataText), &data) != nil {
			return
		}
		schema, faults := jsonschema.Compile(raw, jsonschema.Options{})
		if (schema == nil) != (len(faults) > 0) {
			t.Fatalf("schema %v with faults %v", schema, faults)
		}
		if schema == nil {
			return
		}
		for _, violation := range schema.Validate(data) {
			if _, found := violation.Path.Lookup(data); !found {
				t.Errorf("%s is not in the data", violation.Path)
			}
		}
	})
}

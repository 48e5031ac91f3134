package jsonschema

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	library "github.com/kaptinlin/jsonschema"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var (
	jsonTypes    = []string{"array", "boolean", "integer", "null", "number", "object", "string"}
	anchorSyntax = regexp.MustCompile(`^[A-Za-z_][-A-Za-z0-9.:_]*$`)
)

// check reports what the metaschema would say of a schema and all below it,
// and records the identifiers and anchors that it declares.
func (c *compiler) check(at place) {
	if _, isFlag := at.value.(bool); isFlag && at.draft > Draft4 {
		return
	}
	fields, isMap := at.value.(map[string]any)
	if !c.expect(at, isMap, "a schema, which is a map of keywords") {
		return
	}
	at = c.enter(at)
	for _, keyword := range slices.Sorted(maps.Keys(fields)) {
		if f, known := at.draft.formOf(keyword); known {
			c.checkKeyword(at.child(keyword), f)
		}
	}
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if at.draft == Draft4 && fields[exclusive] != nil && fields[bound] == nil {
			c.fault(at.child(exclusive), source.Key, fmt.Sprintf("%q needs %q beside it in draft-04", exclusive, bound))
		}
	}
}

func (c *compiler) checkKeyword(at place, f form) {
	kind := TypeOf(at.value)
	switch f {
	case anything:
	case flag:
		c.expect(at, kind == "boolean", "true or false")
	case number:
		c.expect(at, kind == "integer" || kind == "number", "a number")
	case positive:
		c.expect(at, (kind == "integer" || kind == "number") && library.NewRat(at.value).Sign() > 0, "a number above 0")
	case count:
		c.expect(at, kind == "integer" && library.NewRat(at.value).Sign() >= 0, "a whole number of 0 or more")
	case text, expression, identifier, reference, anchorName:
		if c.expect(at, kind == "string", "a string") {
			c.checkText(at, f)
		}
	case list, choices, names, typeNames:
		c.checkList(at, f)
	case subschema, subschemaOrFlag, subschemaOrList, subschemaList:
		c.checkSubschemas(at, f)
	case nameLists, subschemaMap, patternMap, dependencyMap:
		c.checkMap(at, f)
	}
}

func (c *compiler) checkText(at place, f form) {
	written, _ := at.value.(string)
	_, fragment, _ := strings.Cut(written, "#")
	switch {
	case f == expression:
		c.checkExpression(at, source.Value, written)
	case f == anchorName:
		c.expect(at, anchorSyntax.MatchString(written), "a plain name")
	case f == identifier && at.draft >= Draft2019 && fragment != "":
		c.fault(at, source.Value, fmt.Sprintf(`"$id" %q may hold a "#" fragment only up to draft-07; remove it, or name that draft in "$schema"`, written))
	case f == identifier || f == reference:
		c.expect(at, library.IsURIReference(written), "a URI reference")
	}
}

func (c *compiler) checkExpression(at place, part source.Part, pattern string) {
	var invalid *syntax.Error
	if _, err := syntax.Parse(pattern, syntax.Perl); errors.As(err, &invalid) {
		c.fault(at, part, fmt.Sprintf("the pattern is not a regular expression in Go's syntax: %s %s", invalid.Code, quote(invalid.Expr)))
	}
}

func (c *compiler) checkList(at place, f form) {
	items, isList := at.value.([]any)
	if f == typeNames && !isList {
		c.checkTypeName(at)
		return
	}
	if !c.expect(at, isList, "a list") || f == list {
		return
	}
	if len(items) == 0 && (f != names || at.draft == Draft4) {
		c.fault(at, source.Value, fmt.Sprintf("%s must not be an empty list", at.name()))
	}
	listed := map[string]bool{}
	for i, item := range items {
		written := fmt.Sprintf("%#v", item)
		isRepeated := listed[written]
		listed[written] = true
		switch {
		case isRepeated:
			c.fault(at.child(i), source.Value, fmt.Sprintf("%s lists %s twice", at.name(), show(item)))
		case f == names:
			c.expect(at.child(i), TypeOf(item) == "string", "a string")
		case f == typeNames:
			c.checkTypeName(at.child(i))
		}
	}
}

func (c *compiler) checkTypeName(at place) {
	name, _ := at.value.(string)
	c.expect(at, slices.Contains(jsonTypes, name), "one of "+join(quoteAll(jsonTypes), "or"))
}

func (c *compiler) checkSubschemas(at place, f form) {
	items, isList := at.value.([]any)
	switch {
	case f == subschemaOrFlag && TypeOf(at.value) == "boolean":
	case f == subschemaList || f == subschemaOrList && isList:
		c.expect(at, len(items) > 0, "a list of one or more schemas")
		for i := range items {
			c.check(at.child(i))
		}
	case isList && at.path.Key() == "items":
		c.fault(at, source.Value, `"items" must be one schema in draft 2020-12, not a list; drop the brackets, or use "prefixItems"`)
	default:
		c.check(at)
	}
}

func (c *compiler) checkMap(at place, f form) {
	fields, isMap := at.value.(map[string]any)
	c.expect(at, isMap, "a map")
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if f == patternMap {
			c.checkExpression(at.child(key), source.Key, key)
		}
		if f == nameLists || f == dependencyMap && TypeOf(fields[key]) == "array" {
			c.checkList(at.child(key), names)
		} else {
			c.check(at.child(key))
		}
	}
}

// expect reports the value at a place unless it is as wanted.
func (c *compiler) expect(at place, holds bool, wanted string) bool {
	if !holds {
		c.fault(at, source.Value, fmt.Sprintf("%s must be %s, but it is %s", at.name(), wanted, show(at.value)))
	}
	return holds
}

// fault records a fault of the schema. One in another document is laid at the
// reference that leads there.
func (c *compiler) fault(at place, part source.Part, message string) {
	if at.doc.via != nil {
		message, part = fmt.Sprintf("in %s, %s", at.doc.url, message), source.Value
	}
	c.faults = append(c.faults, Violation{Path: at.own(), Part: part, Message: message, Discreet: message})
}

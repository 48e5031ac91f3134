package jsonschema

import (
	"strings"
)

// A Draft is a version of JSON Schema. Later drafts compare greater.
type Draft int

// The drafts that Helm knows.
const (
	Draft4    Draft = 4
	Draft6    Draft = 6
	Draft7    Draft = 7
	Draft2019 Draft = 2019
	Draft2020 Draft = 2020
)

var draftsByURL = map[string]Draft{
	"json-schema.org/draft-04/schema":      Draft4,
	"json-schema.org/draft-06/schema":      Draft6,
	"json-schema.org/draft-07/schema":      Draft7,
	"json-schema.org/draft/2019-09/schema": Draft2019,
	"json-schema.org/draft/2020-12/schema": Draft2020,
	"json-schema.org/schema":               Draft2020,
}

// draftAt returns the draft whose metaschema is at a URL, or 0.
func draftAt(url string) Draft {
	_, rest, _ := strings.Cut(strings.TrimSuffix(url, "#"), "://")
	return draftsByURL[rest]
}

// A form is what a keyword's value must look like.
type form int

const (
	anything form = iota
	text
	flag
	number
	positive
	count
	list
	choices
	names
	nameLists
	typeNames
	expression
	identifier
	reference
	anchorName
	subschema
	subschemaOrFlag
	subschemaOrList
	subschemaList
	subschemaMap
	patternMap
	dependencyMap
)

// A meaning is a keyword's form in a range of drafts.
type meaning struct {
	first, last Draft
	form        form
}

func since(first Draft, f form) []meaning { return []meaning{{first, Draft2020, f}} }

// keywords restates the five metaschemas. Checking against a table rather than
// the metaschemas gives one plain message for each fault. A keyword that is not
// listed for a draft means nothing there.
var keywords = map[string][]meaning{
	"id":               {{Draft4, Draft4, text}},
	"$id":              since(Draft6, identifier),
	"$schema":          since(Draft4, text),
	"$ref":             {{Draft4, Draft4, text}, {Draft6, Draft2020, reference}},
	"$anchor":          since(Draft2019, anchorName),
	"$recursiveRef":    since(Draft2019, reference),
	"$recursiveAnchor": {{Draft2019, Draft2019, flag}, {Draft2020, Draft2020, anchorName}},
	"$dynamicRef":      since(Draft2020, reference),
	"$dynamicAnchor":   since(Draft2020, anchorName),
	"definitions":      since(Draft4, subschemaMap),
	"$defs":            since(Draft2019, subschemaMap),

	"title":            since(Draft4, text),
	"description":      since(Draft4, text),
	"$comment":         since(Draft7, text),
	"examples":         since(Draft7, list),
	"readOnly":         since(Draft7, flag),
	"writeOnly":        since(Draft7, flag),
	"deprecated":       since(Draft2019, flag),
	"contentEncoding":  since(Draft7, text),
	"contentMediaType": since(Draft7, text),
	"contentSchema":    since(Draft2019, subschema),

	"type":  since(Draft4, typeNames),
	"enum":  {{Draft4, Draft7, choices}, {Draft2019, Draft2020, list}},
	"const": since(Draft6, anything),
	"allOf": since(Draft4, subschemaList),
	"anyOf": since(Draft4, subschemaList),
	"oneOf": since(Draft4, subschemaList),
	"not":   since(Draft4, subschema),
	"if":    since(Draft7, subschema),
	"then":  since(Draft7, subschema),
	"else":  since(Draft7, subschema),

	"multipleOf":       since(Draft4, positive),
	"minimum":          since(Draft4, number),
	"maximum":          since(Draft4, number),
	"exclusiveMinimum": {{Draft4, Draft4, flag}, {Draft6, Draft2020, number}},
	"exclusiveMaximum": {{Draft4, Draft4, flag}, {Draft6, Draft2020, number}},
	"minLength":        since(Draft4, count),
	"maxLength":        since(Draft4, count),
	"pattern":          since(Draft4, expression),
	"format":           since(Draft4, text),

	"items":            {{Draft4, Draft2019, subschemaOrList}, {Draft2020, Draft2020, subschema}},
	"additionalItems":  {{Draft4, Draft2019, subschemaOrFlag}},
	"prefixItems":      since(Draft2020, subschemaList),
	"unevaluatedItems": since(Draft2019, subschema),
	"minItems":         since(Draft4, count),
	"maxItems":         since(Draft4, count),
	"uniqueItems":      since(Draft4, flag),
	"contains":         since(Draft6, subschema),
	"minContains":      since(Draft2019, count),
	"maxContains":      since(Draft2019, count),

	"properties":            since(Draft4, subschemaMap),
	"patternProperties":     since(Draft4, patternMap),
	"additionalProperties":  since(Draft4, subschemaOrFlag),
	"unevaluatedProperties": since(Draft2019, subschema),
	"propertyNames":         since(Draft6, subschema),
	"required":              since(Draft4, names),
	"minProperties":         since(Draft4, count),
	"maxProperties":         since(Draft4, count),
	"dependencies":          since(Draft4, dependencyMap),
	"dependentRequired":     since(Draft2019, nameLists),
	"dependentSchemas":      since(Draft2019, subschemaMap),
}

// formOf returns the form of a keyword in this draft, and whether the draft has it.
func (d Draft) formOf(keyword string) (form, bool) {
	for _, m := range keywords[keyword] {
		if m.first <= d && d <= m.last {
			return m.form, true
		}
	}
	return anything, false
}

// assertedFormats are the formats that both Helm and the library know. Helm
// checks them up to draft-07, and ignores the names that it does not know.
var assertedFormats = []string{
	"date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "iri", "iri-reference", "json-pointer",
	"period", "regex", "relative-json-pointer", "semver", "time", "uri", "uri-reference", "uri-template", "uuid",
}

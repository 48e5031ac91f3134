package steps

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// CRD schemas are most of the bytes in many builds, and kustomize only carries
// them along. So unless a step names SchemaKey, kustomize gets each CRD with a
// token in place of its schemas, and the output gets the data that was parsed
// once for all roots.
const (
	SchemaKey   = "openAPIV3Schema"
	SchemaToken = "kval-lint-abridged-schema-"
)

// NoKey ends a pointer that opens a map, but none of its fields.
const NoKey = "\x00"

// An abridgement is a document's text without its schemas, and those schemas by
// token. It is zero for a document that has to be given whole.
type abridgement struct {
	text    string
	schemas map[string]any
}

func abridge(doc *source.Document) abridgement {
	if TextAt(doc.Data, "kind") != model.CRDKind || len(doc.RepeatedKeys()) > 0 {
		return abridgement{}
	}
	text, cuts := cutSchemas(doc)
	rest := source.ParseYAML(source.NewFile("", []byte(text)))
	if cuts == 0 || len(rest) != 1 {
		return abridgement{}
	}
	schemas, safe := map[string]any{}, true
	source.Walk(rest[0].Data, nil, func(path source.Path, value any) {
		if token, _ := value.(string); path.Key() == SchemaKey && strings.HasPrefix(token, SchemaToken) {
			schema := source.Get[map[string]any](doc.Data, path...)
			schemas[token], safe = schema, safe && schema != nil && !readsDifferently(schema)
		}
	})
	if !safe || len(schemas) != cuts {
		return abridgement{}
	}
	return abridgement{text: text, schemas: schemas}
}

// opened returns the abridgement with the schemas written out along some pointers,
// and in full where those end. The maps beside the way stay tokens.
func (a abridgement) opened(pointers [][]string) abridgement {
	if len(pointers) == 0 {
		return a
	}
	open := abridgement{text: a.text, schemas: map[string]any{}}
	for token, schema := range a.schemas {
		open.text = strings.Replace(open.text, Encode(token), Encode(open.prune(schema, token, pointers)), 1)
	}
	return open
}

func (a abridgement) prune(value any, token string, pointers [][]string) any {
	fields, isMap := value.(map[string]any)
	if !isMap || slices.ContainsFunc(pointers, func(rest []string) bool { return len(rest) == 0 }) {
		return value
	}
	if len(pointers) == 0 {
		a.schemas[token] = value
		return token
	}
	pruned := make(map[string]any, len(fields))
	for i, key := range SortedKeys(fields) {
		var below [][]string
		for _, pointer := range pointers {
			if pointer[0] == key {
				below = append(below, pointer[1:])
			}
		}
		pruned[key] = a.prune(fields[key], token+"/"+strconv.Itoa(i), below)
	}
	return pruned
}

// cutSchemas replaces each block below SchemaKey by a token that no other
// document has.
func cutSchemas(doc *source.Document) (text string, cuts int) {
	var kept strings.Builder
	cutBelow := -1
	for line := range strings.Lines(doc.Text()) {
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if cutBelow >= 0 && (indent > cutBelow || content == "\n" || strings.HasPrefix(content, "#")) {
			continue
		}
		cutBelow = -1
		if content == SchemaKey+":\n" {
			cutBelow, cuts = indent, cuts+1
			token := SchemaToken + doc.File.Path + ":" + strconv.Itoa(doc.Start) + ":" + strconv.Itoa(cuts)
			line = line[:len(line)-1] + " " + Encode(token) + "\n"
		}
		kept.WriteString(line)
	}
	return kept.String(), cuts
}

// readsDifferently reports what YAML 1.1, unlike kustomize, may have made of
// words such as on and y: a boolean key, or a boolean where none belongs.
func readsDifferently(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(item any) bool {
			_, isBool := item.(bool)
			return isBool || readsDifferently(item)
		})
	case map[string]any:
		for key, field := range value {
			_, isBool := field.(bool)
			isText := key == "description" || key == "title" || (key == "default" || key == "example") && value["type"] != "boolean"
			if key == "true" || key == "false" || isBool && isText || readsDifferently(field) {
				return true
			}
		}
	}
	return false
}

package main

import (
	"go/ast"
	"regexp"
	"strconv"
	"strings"
)

// markers holds the "+name=value" comments that controller-gen reads, without
// the prefixes that they share.
type markers map[string]string

var (
	marker = regexp.MustCompile(`^//\s*\+(?:kubebuilder:|protoc-gen-crd:)?(?:validation:)?([\w:-]+?):?(?:=(.*?))?\s*$`)
	// Gateway API has two channels. A cluster may have either, and the experimental one takes more.
	experimental = regexp.MustCompile(`<gateway:experimental:validation:(Enum|Pattern)=(.*)>`)
)

func (m markers) read(groups ...*ast.CommentGroup) markers {
	wider := markers{}
	for _, group := range groups {
		if group == nil {
			continue
		}
		for _, comment := range group.List {
			if parts := experimental.FindStringSubmatch(comment.Text); parts != nil {
				wider[parts[1]] = parts[2]
			} else if parts := marker.FindStringSubmatch(comment.Text); parts != nil {
				m[parts[1]] = parts[2]
				if strings.HasPrefix(parts[1], "resource") && strings.Contains(strings.ReplaceAll(comment.Text, `"`, ""), "scope=Cluster") {
					m["genclient:nonNamespaced"] = ""
				}
			}
		}
	}
	if words, has := wider["Enum"]; has {
		m["Enum"] += ";" + words
	}
	if _, has := wider["Pattern"]; has {
		delete(m, "Pattern")
	}
	return m
}

func (m markers) has(names ...string) bool {
	for _, name := range names {
		if _, found := m[name]; found {
			return true
		}
	}
	return false
}

var openAPITypes = map[string]string{"string": "string", "integer": "int64", "number": "number", "boolean": "bool"}

// apply returns a type as the markers of its declaration or its field change it.
func (m markers) apply(t valueType) valueType {
	stated := openAPITypes[unquote(m["Type"])]
	switch {
	case m.has("XIntOrString"):
		return valueType{name: "int-or-string"}
	case stated != "" && !(stated == "string" && t.name == "duration") && stated != t.name:
		t = valueType{name: stated}
	case m.has("Schemaless", "pruning:PreserveUnknownFields", "XPreserveUnknownFields", "EmbeddedResource", "XEmbeddedResource") && !t.holdsPods():
		return anything
	}
	if t.name == list {
		item := m.limit("items:", *t.elem)
		t.elem = &item
	}
	return m.limit("", t)
}

func (m markers) limit(prefix string, t valueType) valueType {
	switch t.name {
	case "string":
		if words, has := m[prefix+"Enum"]; has {
			t.words = enumWords(words)
		}
		if pattern, has := m[prefix+"Pattern"]; has {
			t.pattern = unquote(pattern)
		}
	case "int32", "int64":
		if bound, err := strconv.ParseInt(m[prefix+"Minimum"], 10, 64); err == nil {
			t.least = &bound
		}
		if bound, err := strconv.ParseInt(m[prefix+"Maximum"], 10, 64); err == nil {
			t.most = &bound
		}
	}
	return t
}

// enumWords reads a;b or {"a","b"}.
func enumWords(text string) (words []string) {
	separator := ";"
	if strings.HasPrefix(text, "{") {
		text, separator = strings.Trim(text, "{}"), ","
	}
	for word := range strings.SplitSeq(text, separator) {
		if word = strings.TrimSpace(word); word != "" {
			words = append(words, unquote(word))
		}
	}
	return words
}

package source

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// goccyBytes bounds what goccy parses: its time grows with the square of the
// keys in one map, and of the nesting.
const goccyBytes = 16 << 10

var errNotForGoccy = errors.New("not for goccy/go-yaml")

// parseWithGoccy returns the layout of one document.
func parseWithGoccy(text string) (root *node, err error) {
	if len(text) > goccyBytes || strings.Count(text, "[")+strings.Count(text, "{") > goccyBytes/16 || strings.ContainsAny(text, otherBreaks) {
		return nil, errNotForGoccy
	}
	defer func() {
		if cause := recover(); cause != nil {
			root, err = nil, fmt.Errorf("goccy/go-yaml: %v", cause)
		}
	}()
	file, err := parser.ParseBytes([]byte(text), 0, parser.AllowDuplicateMapKey())
	if err != nil || len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return nil, err
	}
	return goccyAnchors{}.layout(file.Docs[0].Body), nil
}

type goccyAnchors map[string]*node

func (anchors goccyAnchors) layout(parsed ast.Node) *node {
	switch parsed := parsed.(type) {
	case *ast.TagNode:
		return anchors.layout(parsed.Value)
	case *ast.MappingKeyNode:
		return anchors.layout(parsed.Value)
	case *ast.AnchorNode:
		anchored := anchors.layout(parsed.Value)
		anchors[parsed.Name.GetToken().Value] = anchored
		return anchored
	case *ast.AliasNode:
		alias := scalarNode(parsed.Start)
		name := parsed.Value.GetToken().Value
		alias.spelling, alias.target = "*"+name, anchors[name]
		return alias
	case *ast.MappingNode:
		mapping := scalarNode(parsed.Start)
		mapping.collection = true
		for _, pair := range parsed.Values {
			key := anchors.layout(pair.Key)
			name := keyName(key, pair.Key.GetToken().Value)
			mapping.entries = append(mapping.entries, entry{name: name, key: key, value: anchors.layout(pair.Value)})
		}
		return mapping
	case *ast.SequenceNode:
		list := scalarNode(parsed.Start)
		list.collection = true
		for i, item := range parsed.Values {
			laidOut := anchors.layout(item)
			if laidOut.spelling == "" && !parsed.IsFlowStyle && i < len(parsed.Entries) {
				laidOut = scalarNode(parsed.Entries[i].Start) // an empty item is only its dash
			}
			list.items = append(list.items, laidOut)
		}
		return list
	}
	return scalarNode(parsed.GetToken())
}

func scalarNode(scalar *token.Token) *node {
	n := &node{line: scalar.Position.Line, column: scalar.Position.Column}
	if scalar.Type != token.ImplicitNullType {
		n.spelling = firstLine(strings.TrimSpace(scalar.Origin))
	}
	return n
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimRight(line, " \t")
}

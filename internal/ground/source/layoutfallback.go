package source

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode/utf8"

	yamlv3 "go.yaml.in/yaml/v3"
)

// parseWithV3 returns the layout of a document that goccy refuses, misreads or
// would take too long over. Its grammar is the one that kubectl uses.
func parseWithV3(text string) *node {
	if strings.ContainsAny(text, otherBreaks) && json.Valid([]byte(text)) {
		text = withoutOtherBreaks.Replace(text)
	}
	var parsed yamlv3.Node
	if yamlv3.Unmarshal([]byte(sameWidthYAML.Replace(text)), &parsed) != nil || len(parsed.Content) == 0 {
		return nil
	}
	builder := v3Layout{lines: yamlLines(text), anchors: map[*yamlv3.Node]*node{}}
	return builder.layout(parsed.Content[0])
}

// sameWidthYAML masks the JSON escapes that YAML 1.1 lacks. No column moves.
var sameWidthYAML = strings.NewReplacer(`\\`, `\\`, `\/`, `\\`, `\ud`, `\u0`, `\uD`, `\u0`)

// otherBreaks end a line for YAML 1.1, but not for JSON or an editor.
const otherBreaks = "\u0085\u2028\u2029"

var withoutOtherBreaks = strings.NewReplacer("\u0085", " ", "\u2028", " ", "\u2029", " ")

// A yamlLine is a line as the parser counts them, and where an editor shows it.
type yamlLine struct {
	text string
	// line is 1-based, and before counts the code points that precede text on it.
	line, before int
}

func yamlLines(text string) (lines []yamlLine) {
	number := 0
	for rest := range strings.SplitSeq(text, "\n") {
		number++
		before := 0
		for end := strings.IndexAny(rest, otherBreaks); end >= 0; end = strings.IndexAny(rest, otherBreaks) {
			lines = append(lines, yamlLine{rest[:end], number, before})
			_, size := utf8.DecodeRuneInString(rest[end:])
			before, rest = before+utf8.RuneCountInString(rest[:end])+1, rest[end+size:]
		}
		lines = append(lines, yamlLine{rest, number, before})
	}
	return lines
}

var (
	tagsAndAnchors = regexp.MustCompile(`^([!&]\S*[ \t]*)+`)
	quotedScalar   = regexp.MustCompile(`^"(?:[^"\\]|\\.)*"?|^'(?:[^']|'')*'?`)
)

type v3Layout struct {
	lines   []yamlLine
	anchors map[*yamlv3.Node]*node

	// The place of the last node, so that a long line is walked only once.
	line, column, offset int
}

func (b *v3Layout) layout(parsed *yamlv3.Node) *node {
	shown := b.lines[min(max(parsed.Line, 1), len(b.lines))-1]
	n := &node{line: shown.line, column: shown.before + parsed.Column, spelling: b.spelling(parsed)}
	switch parsed.Kind {
	case yamlv3.AliasNode:
		n.target = b.anchors[parsed.Alias]
	case yamlv3.MappingNode:
		n.collection = true
		for i := 0; i+1 < len(parsed.Content); i += 2 {
			key := b.layout(parsed.Content[i])
			name := keyName(key, parsed.Content[i].Value)
			n.entries = append(n.entries, entry{name: name, key: key, value: b.layout(parsed.Content[i+1])})
		}
	case yamlv3.SequenceNode:
		n.collection = true
		for _, item := range parsed.Content {
			laidOut := b.layout(item)
			if laidOut.spelling == "" && parsed.Style&yamlv3.FlowStyle == 0 {
				laidOut.spelling = "-"
			}
			n.items = append(n.items, laidOut)
		}
	default:
	}
	if parsed.Anchor != "" {
		b.anchors[parsed] = n
	}
	return n
}

// spelling reads a node's text at its start, since this parser gives no ends.
func (b *v3Layout) spelling(parsed *yamlv3.Node) string {
	rest := b.textAt(parsed.Line, parsed.Column)
	if parsed.Anchor != "" || parsed.Style&yamlv3.TaggedStyle != 0 {
		rest = rest[len(tagsAndAnchors.FindString(rest)):]
	}
	switch {
	case rest == "":
		return ""
	case parsed.Kind == yamlv3.AliasNode:
		return "*" + parsed.Value
	case parsed.Kind != yamlv3.ScalarNode, parsed.Style&(yamlv3.LiteralStyle|yamlv3.FoldedStyle) != 0:
		_, size := utf8.DecodeRuneInString(rest)
		return rest[:size]
	case parsed.Style&(yamlv3.SingleQuotedStyle|yamlv3.DoubleQuotedStyle) != 0:
		return quotedScalar.FindString(rest)
	case strings.HasPrefix(rest, parsed.Value):
		return parsed.Value
	}
	return firstLine(rest)
}

func (b *v3Layout) textAt(line, column int) string {
	if line < 1 || line > len(b.lines) {
		return ""
	}
	if line != b.line || column < b.column {
		b.line, b.column, b.offset = line, 1, 0
	}
	rest := b.lines[line-1].text[b.offset:]
	skipped := runeOffset(rest, column-b.column)
	b.column, b.offset = column, b.offset+skipped
	return rest[skipped:]
}

// runeOffset returns the offset of text's nth code point, or its length.
func runeOffset(text string, n int) int {
	for offset := range text {
		if n <= 0 {
			return offset
		}
		n--
	}
	return len(text)
}

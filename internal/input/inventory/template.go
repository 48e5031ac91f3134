package inventory

import (
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var (
	yttDirective = regexp.MustCompile(`(^|\s)#@( |data/|overlay/|yaml/)`)
	// controlText decides which lines there are at all, so masking cannot stand in for it.
	controlText = regexp.MustCompile(`^\s*(\{\{|\{%|\{#|<%|%\{|\$\{[^}]*\}\s*$)|\{%.*%\}|\{\{-|\| *(n?indent|to_?(nice_)?[yY]aml)\b`)
	blockHeader = regexp.MustCompile(`[:-] +[|>][+-]?\d? *(#.*)?$`)
)

// TemplateLine returns the first line that shows a file to be the input of a
// template engine, or 0. Braces in a document that parses are only text.
func TemplateLine(file *source.File, documents []*source.Document) int {
	if strings.Contains(file.Text, "#@") {
		if line := firstMatch(file, 0, len(file.Text), yttDirective); line > 0 {
			return line
		}
	}
	for _, doc := range documents {
		if doc.Err == nil || doc.Err.OverLimit {
			continue
		}
		if line := firstMatch(file, doc.Start, doc.End, controlText); line > 0 {
			return line
		}
	}
	return 0
}

// firstMatch passes over block scalars, which may hold another program's template.
func firstMatch(file *source.File, start, end int, pattern *regexp.Regexp) int {
	blockIndent := -1
	for line, last := file.LineAt(start), file.LineAt(end-1); line <= last; line++ {
		text := file.Line(line)
		indent := len(text) - len(strings.TrimLeft(text, " "))
		if blockIndent >= 0 && (indent > blockIndent || indent == len(text)) {
			continue
		}
		if pattern.MatchString(text) {
			return line
		}
		if blockIndent = -1; blockHeader.MatchString(text) {
			blockIndent = indent
		}
	}
	return 0
}

// bareAction matches {{ }} where YAML has a key or a plain value.
var bareAction = regexp.MustCompile(`^[\s-]*([\w./-]+:\s+)?([\w./:@-]*\$?)?\{[{%]`)

// IsTemplate reports whether a file is the input of a tool such as Helmfile,
// Ansible or Backstage, by an action outside quotes and block scalars.
func IsTemplate(file *source.File) bool {
	return strings.Contains(file.Text, "{") && firstMatch(file, 0, len(file.Text), bareAction) > 0
}

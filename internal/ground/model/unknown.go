package model

import (
	"regexp"
	"slices"
	"strings"
)

// placeholder matches text that another tool replaces before the object is
// applied: ${X}, $(X), ($x), ((x)), $X, {{x}}, <name>, {X_Y}, __X__, %X%, @x@, SOPS ciphertext,
// and what a person is to replace: [NAME], dots and "change_me".
var placeholder = regexp.MustCompile(`\$\{[^}]+\}|\$\([\w.-]+\)|\$[A-Z_][A-Z0-9_]+|^\$\w+$|\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|#\{[^}]+\}|` +
	`<[A-Za-z][\w .:/#|-]*>|\{[A-Z][A-Z0-9]*_[A-Z0-9_]+\}|__[A-Z][A-Z0-9_]*__|^__\w+__$|%[A-Z][A-Z0-9_]+%|@[A-Za-z][\w.]+@|^\(.*\$\w.*\)$|^ENC\[.*\]$|^\$\(.+\)$|^\(\([\w./-]+\)\)$|` +
	`\[[A-Z][A-Z0-9_-]{2,}\]|^\.\.\.|\.\.\.\s*$|(?i:\b(override|change|replace|fill)_me\b)`)

// Placeholder returns the first part of text that stands for a value which is
// filled in later, or "". Builders pass on what they cannot know as ${name}.
func Placeholder(text string) string {
	if !strings.ContainsAny(text, "${<_%@[(") && !strings.Contains(text, "...") {
		return ""
	}
	return placeholder.FindString(text)
}

// AnyPlaceholder reports whether one of several texts holds a placeholder. Joining
// them would hide one that must be a whole text, such as $name.
func AnyPlaceholder(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return Placeholder(text) != "" })
}

// MaskPlaceholders replaces each placeholder with one of the same length that
// is a plain YAML string, so that a document such as "name: {{ x }}" parses.
func MaskPlaceholders(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		if strings.Contains(found, "\n") {
			return found
		}
		return "$" + strings.Repeat("X", len(found)-1)
	})
}

// ArgoSkipMarker is the comment by which a file tells Argo CD that it only looks like a manifest.
const ArgoSkipMarker = "+argocd:skip-file-rendering"

// IsEncrypted reports whether a document is SOPS ciphertext.
func IsEncrypted(data map[string]any) bool {
	metadata, _ := data["sops"].(map[string]any)
	mac, _ := metadata["mac"].(string)
	return mac != ""
}

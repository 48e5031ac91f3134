package plain

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// mayHoldObjects spares most of a repository's other YAML from being parsed.
func mayHoldObjects(text string) bool {
	has := func(word string) bool { return strings.Contains(text, word) }
	return has("apiVersion") && has("kind") || has("metadata") && (has("apiVersion") || has("kind") || has("Kind"))
}

// startsLikeManifest tells an oversized manifest from a large data file.
func startsLikeManifest(files *snapshot.Files, name string) bool {
	file, err := files.Open(name)
	if err != nil {
		return true
	}
	defer func() { _ = file.Close() }() // nothing was written
	head, err := io.ReadAll(io.LimitReader(file, 64<<10))
	return err != nil || strings.Contains(source.NewFile(name, head).Text, "apiVersion")
}

var (
	versionName = regexp.MustCompile(`(^|/)v\d+((alpha|beta)\d+)?$`)
	// These find an object's header in text that does not parse: at the margin in
	// YAML, anywhere in JSON.
	versionLine = regexp.MustCompile(`(?m)(^ ?apiVersion|"apiVersion")\s*:[\s\x{a0}]*["']?([\w.-]+/)?v\d`)
	kindLine    = regexp.MustCompile(`(?m)(^ ?kind|"kind")\s*:[\s\x{a0}]*["']?[A-Z]`)
	// slippedHeader finds a document's first two lines, however they are indented.
	slippedHeader = regexp.MustCompile(`\A(\s|#.*|---)*(apiVersion: *\S*v\d.*\s+kind: *\S|kind: *\S.*\s+apiVersion: *\S*v\d)`)
	contentLine   = regexp.MustCompile(`(?m)(^\s*|")(metadata|items)\b`)
)

// looksLikeObject reports whether a document is meant for a cluster even if it
// stood alone. A top-level kind is not enough: many tools' settings have one.
func looksLikeObject(doc *source.Document) bool {
	if lost, _ := doc.Unread(); doc.Err != nil || !lost.IsZero() {
		text := dedented(doc.Text())
		return versionLine.MatchString(text) && kindLine.MatchString(text) && contentLine.MatchString(text) || slippedHeader.MatchString(text) && strings.Contains(text, "metadata:")
	}
	apiVersion, kind := source.Get[string](doc.Data, "apiVersion"), source.Get[string](doc.Data, "kind")
	named := source.Get[string](doc.Data, "metadata", "name")+source.Get[string](doc.Data, "metadata", "generateName") != ""
	switch {
	case apiVersion != "" && kind != "":
		return true
	case kind != "":
		return named && len(api.KindsNamed(kind)) > 0
	case apiVersion == "":
		// Both keys may be in the wrong letter case.
		return named && len(api.KindsNamed(source.Get[string](doc.Data, "Kind"))) > 0
	}
	group := apiVersion[:max(strings.Index(apiVersion, "/"), 0)]
	return named && versionName.MatchString(apiVersion) && (apiVersion == "v1" || group != "" && api.IsBuiltInGroup(group))
}

// isBareList reports whether a document is nothing but a list of whole objects.
func isBareList(doc *source.Document) bool {
	items := source.Get[[]any](doc.Data)
	return doc.Err == nil && len(items) > 0 && !slices.ContainsFunc(items, func(item any) bool {
		return !versionName.MatchString(source.Get[string](item, "apiVersion")) || source.Get[string](item, "kind") == "" ||
			source.Get[string](item, "metadata", "name") == ""
	})
}

// isBuiltIn reports whether a document shows that its file goes to kubectl.
func isBuiltIn(doc *source.Document) bool {
	return api.AnyKind(source.Get[string](doc.Data, "apiVersion"), source.Get[string](doc.Data, "kind")) != nil
}

var firstIndent = regexp.MustCompile(`(?m)^( *)[^\s#]`)

// dedented takes the indentation of the first key off every line that has it.
func dedented(text string) string {
	first := firstIndent.FindStringSubmatch(text)
	if first == nil {
		return text
	}
	return strings.ReplaceAll("\n"+text, "\n"+first[1], "\n")
}

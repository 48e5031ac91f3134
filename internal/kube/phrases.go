package kube

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// userKeyed are the maps whose keys mean little without the map's name.
var userKeyed = []string{
	"annotations", "binaryData", "data", "hard", "labels", "limits", "matchLabels", "nodeSelector", "parameters",
	"properties", "requests", "selector", "stringData",
}

// subject names a field in few words. The whole path goes in a note: it differs
// between the objects that one line of a helper or patch can reach.
func subject(path source.Path) string {
	switch {
	case len(path) == 0:
		return "the object"
	case path.Key() == "" && len(path) > 1:
		return "an item of " + subject(path.Parent())
	case slices.Contains(userKeyed, path.Parent().Key()):
		return fmt.Sprintf("%q in %s", path.Key(), path.Parent().Key())
	}
	return path[len(path)-1:].String()
}

// container names the map that a field is in.
func container(object *model.Object, path source.Path) string {
	switch {
	case len(path) == 0:
		return object.Kind()
	case len(path) == 1 && path[0] == "spec":
		return object.Kind() + " spec"
	case path.Key() == "spec" && path.Parent().Key() != "":
		return path[len(path)-2:].String()
	}
	return subject(path)
}

func noun(value any) string {
	switch value.(type) {
	case string:
		return "a string"
	case bool:
		return "a boolean"
	case int64, float64:
		return "a number"
	case []any:
		return "a list"
	case nil:
		return "empty"
	}
	return "a map"
}

const longestShown = 80

func isNamedLikeSecret(object *model.Object, path source.Path) bool {
	name := path.Key()
	if name == "value" {
		name = source.Get[string](object.Data, path.Parent().Child("name")...)
	}
	return source.MentionsSecret(name)
}

// holdsNamedSecret is the narrower test for hiding a whole line, so that a field
// such as automountServiceAccountToken keeps its excerpt.
func holdsNamedSecret(object *model.Object, path source.Path) bool {
	// Whatever field of a variable is at fault, it may be a misspelt "value" or share its line.
	if variable := path.Parent(); variable.Parent().Key() == "env" && path.Key() != "valueFrom" {
		path = variable.Child("value")
	}
	value, _ := path.Lookup(object.Data)
	isEntry := path.Parent().Key() == "data" && !source.IsCollection(value)
	return (path.Key() == "value" || isEntry) && isNamedLikeSecret(object, path)
}

// show quotes a scalar for a message. It returns "" for anything else, and for
// what may be a secret: a Secret's data, or a variable that is named like one.
func show(object *model.Object, path source.Path, value any) string {
	if object.IsSecret(path) || isNamedLikeSecret(object, path) {
		return ""
	}
	switch value := value.(type) {
	case string:
		if letters := []rune(value); len(letters) > longestShown {
			value = string(letters[:longestShown]) + "..."
		}
		return strconv.Quote(value)
	case bool, int64, float64:
		return fmt.Sprint(value)
	}
	return ""
}

func unknowable(path source.Path, part source.Part) Fault {
	return Fault{Class: Unknowable, Path: path, Part: part, Message: subject(path) + " holds a placeholder, so its value was not checked"}
}

// rewordings put the server's explanations in a manifest author's terms.
var rewordings = []struct {
	server *regexp.Regexp
	plain  string
}{
	{regexp.MustCompile(` ?\((e\.g\. .*)?regex used for validation is '.*'\)`), ""},
	{regexp.MustCompile(`a lowercase RFC 1123 subdomain must consist of .* alphanumeric character`), `must be lower case letters, digits, "-" and ".", starting and ending with a letter or digit (an RFC 1123 subdomain)`},
	{regexp.MustCompile(`a lowercase RFC 1123 label must consist of .* alphanumeric character`), `must be lower case letters, digits and "-", starting and ending with a letter or digit (an RFC 1123 label)`},
	{regexp.MustCompile(`a DNS-1035 label must consist of .* alphanumeric character`), `must be lower case letters, digits and "-", starting with a letter and ending with a letter or digit (a DNS-1035 label)`},
	{regexp.MustCompile(`a valid label must be an empty string or consist of .* alphanumeric character`), `a label value must be letters, digits, "-", "_" and ".", starting and ending with a letter or digit`},
	{regexp.MustCompile(`^.* in body (should|must) `), "must "},
	{regexp.MustCompile(`^(must be of type [\w-]+): ".*"$`), "$1"},
	{regexp.MustCompile(`^"[^"]*" must `), "must "},
	{regexp.MustCompile(`must validate one and only one schema \(oneOf\).*`), "must match exactly one of the forms that the CRD allows (oneOf)"},
	{regexp.MustCompile(`must validate at least one schema \(anyOf\)`), "must match one of the forms that the CRD allows (anyOf)"},
	{regexp.MustCompile(`must not validate the schema \(not\)`), "matches a form that the CRD forbids (not)"},
	{regexp.MustCompile(`^Checked value (must be .*) in \S+$`), "$1"},
	{regexp.MustCompile(`^no such key: (\S+) evaluating rule: (.*)`), `$2 (the CRD's rule reads "$1", which is not set)`},
	{regexp.MustCompile(` \(in container ''\)`), ""},
	{regexp.MustCompile(`^(\S+) is use (".*)`), "$1 is deprecated; use $2"},
	{regexp.MustCompile(`chars long`), "characters long"},
	{regexp.MustCompile(`ERROR: <input>:\d+:\d+: `), ""},
	{regexp.MustCompile(`\n \| .*`), ""},
	{regexp.MustCompile(`\s*\n\s*`), "; "},
	{regexp.MustCompile("`"), ""},
}

func reword(detail string) string {
	for _, rewording := range rewordings {
		detail = rewording.server.ReplaceAllString(detail, rewording.plain)
	}
	return detail
}

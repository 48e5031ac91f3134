package explain

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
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

// Show quotes a scalar for a message. It returns "" for anything else, and for
// what may be a secret: a Secret's data, or a variable that is named like one.
func Show(object *model.Object, path source.Path, value any) string {
	if object.IsSecret(path) {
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

func overBudget(object *model.Object) Fault {
	message := fmt.Sprintf("patterns and CEL rules take more than the limit of %d million steps, so this %s was not fully checked", limits.CRDSteps/1_000_000, object.Kind())
	return Fault{Class: OverLimit, Path: source.Path{"kind"}, Message: message}
}

// mostListed is how many of the values that a field takes are worth reading.
const mostListed = 8

// shortened cuts a long list of quoted values short.
func shortened(detail string) string {
	values := quotedText.FindAllStringIndex(detail, -1)
	if len(values) <= mostListed {
		return detail
	}
	const shown = mostListed - 3
	return fmt.Sprintf("%s and %d more", detail[:values[shown-1][1]], len(values)-shown)
}

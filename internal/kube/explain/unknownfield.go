package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// A fieldLister returns the sorted names that the schema allows at a path.
type fieldLister func(path source.Path) []string

// searchDepth is how many levels below its place a stray field is looked for:
// enough to get from a CronJob's spec to its pod's.
const searchDepth = 4

func unknownField(object *model.Object, path source.Path) string {
	name := fmt.Sprintf(" %q", path.Key())
	// "password:hunter2" without the space is one key.
	if object.IsSecret(path) && strings.ContainsAny(path.Key(), ":= ") {
		name = ""
	}
	return fmt.Sprintf("unknown field%s in %s", name, container(object, path.Parent()))
}

// explainUnknown reports a field that the schema lacks, and returns the path
// that was probably meant, or nil.
func explainUnknown(object *model.Object, path source.Path, fieldsAt fieldLister) (Fault, source.Path) {
	name, parent := path.Key(), path.Parent()
	if keyIsPlaceholder(object, path) || object.Partial && strings.HasPrefix(name, "$") {
		return unknowable(path, source.Key), nil
	}
	fault := Fault{Class: UnknownField, Path: path, Part: source.Key, Message: unknownField(object, path)}

	match, isNear := suggest.Nearest(name, fieldsAt(parent))
	_, taken := parent.Child(match.Name).Lookup(object.Data)
	if !match.Clear || taken {
		if home := findHome(object, path, fieldsAt); home != nil {
			place := "under " + home.Parent().String()
			if len(home) == 1 {
				place = "at the top level"
			}
			fault.Message += "; it belongs " + place
			return fault, home
		}
	}
	if !isNear {
		return fault, nil
	}
	fault.Guess = match.Name
	if match.OnlyCase {
		fault.Help = "field names are case-sensitive"
	}
	if match.Clear && !taken {
		fault.Edits = func(at source.Location) []model.Edit { return model.Respell(at, name, match.Name) }
	}
	return fault, parent.Child(match.Name)
}

// findHome returns the nearest vacant place at another level that has a field
// of this name: a few levels down, else up, or beside its parent.
func findHome(object *model.Object, path source.Path, fieldsAt fieldLister) source.Path {
	name, parent := path.Key(), path.Parent()
	fits := func(place source.Path) bool {
		_, taken := place.Child(name).Lookup(object.Data)
		return !taken && slices.Contains(fieldsAt(place), name)
	}
	below, above := []source.Path{parent}, parent
	for depth := range searchDepth {
		below = children(object, below, fieldsAt, depth == 0)
		candidates := slices.Clone(below)
		if len(above) > 0 {
			if above = above.Parent(); len(above) > 0 && fieldsAt(above) == nil {
				above = above.Parent() // past the list that holds the item
			}
			candidates = append(candidates, above)
		}
		if at := slices.IndexFunc(candidates, fits); at >= 0 {
			return candidates[at].Child(name)
		}
	}
	return nil
}

// children lists the maps directly inside some places. Those that the object
// does not have are a fair guess only one level down.
func children(object *model.Object, places []source.Path, fieldsAt fieldLister, unwrittenToo bool) []source.Path {
	var written, unwritten []source.Path
	for _, place := range places {
		for _, name := range fieldsAt(place) {
			child := place.Child(name)
			value, _ := child.Lookup(object.Data)
			if items, isList := value.([]any); isList && len(items) > 0 {
				child, value = child.Child(0), items[0]
			}
			if _, isMap := value.(map[string]any); isMap {
				written = append(written, child)
			} else if value == nil && unwrittenToo && name != "status" {
				unwritten = append(unwritten, child)
			}
		}
	}
	return append(written, unwritten...)
}

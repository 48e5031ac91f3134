package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var consideredField = regexp.MustCompile(`considering field '([^']*)' of object (\S+): `)

// Obstacle explains a failure to walk down to a field, such as a reference or
// a label. The fault is with whoever wrote a scalar on the way, or a map for
// a name, whichever step then ran into it. It returns that writer, or nil, and
// notes the field on its step.
func Obstacle(items []*ledger.Item, failure error) (*ledger.Outcome, model.Finding) {
	match := consideredField.FindStringSubmatch(failure.Error())
	if match == nil {
		return nil, model.Finding{}
	}
	keys := strings.Split(strings.ReplaceAll(match[1], "[]", ""), "/")
	for _, it := range items {
		isNamed := func(id resid.ResId) bool { return strings.Contains(match[2], "/"+id.Name+".") }
		if !strings.HasPrefix(match[2], it.ID().Kind+".") || !it.Renamed && !slices.ContainsFunc(it.IDs, isNamed) {
			continue
		}
		for _, t := range slices.Backward(it.Touches) {
			written, rest, writes := writesToward(t, keys)
			if !writes || t.Dropped || t.Unsure {
				continue
			}
			path, isName, found := obstacle(written.Value, rest, nil)
			if !found || isName && !strings.Contains(failure.Error(), "no 'name' field") {
				continue
			}
			needed, at := "a map or a list of maps", written.Child(path...)
			if isName {
				needed = "a name"
			}
			t.Reported = path
			return t.Outcome, at.Finding(steps.RuleBuild, "%s is %s, but kustomize needs %s there", cmp.Or(path.String(), "the value"), steps.Shape(at.Value), needed)
		}
	}
	return nil, model.Finding{}
}

// writesToward returns what a step writes on the way to a field, and the keys
// that lead on from there.
func writesToward(t ledger.Touch, keys []string) (written steps.Entry, rest []string, writes bool) {
	switch {
	case t.Object != nil:
		return steps.Entry{Value: t.Object.Data, Origin: t.Object.Origin}, keys, true
	case t.Operation == nil:
		return steps.Entry{}, nil, false
	}
	named := slices.DeleteFunc(steps.Pointer(t.Operation.Text("path")), func(part string) bool { return strings.Trim(part, "-0123456789") == "" })
	if len(named) > len(keys) || !slices.Equal(named, keys[:len(named)]) {
		return steps.Entry{}, nil, false
	}
	return t.Operation.Child("value"), keys[len(named):], true
}

// obstacle returns the scalar that lies on the way to a field, or the field
// itself if it is a map that names nothing. Lists are looked through.
func obstacle(data any, keys []string, at source.Path) (path source.Path, isField, found bool) {
	switch data := data.(type) {
	case nil, steps.AsBuilt:
		return nil, false, false
	case map[string]any:
		if len(keys) == 0 {
			return at, true, data["name"] == nil
		}
		return obstacle(data[keys[0]], keys[1:], at.Child(keys[0]))
	case []any:
		for i, item := range data {
			if path, isField, found = obstacle(item, keys, at.Child(i)); found {
				return path, isField, true
			}
		}
		return nil, false, false
	}
	return at, false, len(keys) > 0
}

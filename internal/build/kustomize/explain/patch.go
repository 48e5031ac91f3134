package explain

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/trace"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func explainMergePatch(s *ledger.Outcome, text string) model.Finding {
	object := s.Objects[0]
	var finding model.Finding
	switch {
	case strings.Contains(text, "no matches for Id"):
		address := wrongAddress(s.Candidates, object)
		finding = model.At(object.Origin.Locate(address.Existing(object.Data), source.Value), steps.RuleBuild,
			fmt.Sprintf("the patch is for %s, but the build has no such object", object))
		if misspelt := steps.OnMisspelling(finding, object, address); misspelt.Span != finding.Span {
			finding = misspelt
			finding.Help = ledger.Instead(s.Candidates, ledger.IDOf(object.Data))
		} else {
			finding = unnamed(finding, s, "the patch", ledger.IDOf(object.Data))
		}
		finding.Notes = append(finding.Notes, source.Related{Span: s.At().Span, Message: "lists the patch"})
	case strings.Contains(text, "multiple matches for Id"):
		finding = s.Finding(steps.RuleBuild, "the patch is for %s, but more than one object has had that name; give the patch a target", object)
		finding.Notes = append(finding.Notes, steps.Related(object, "names it"))
	default:
		return explainMerge(s, text)
	}
	return finding
}

// wrongAddress returns the one field in which a merge patch differs from an
// object of its name, or else the name.
func wrongAddress(candidates []*ledger.Item, patch *model.Object) source.Path {
	id := ledger.IDOf(patch.Data)
	has := func(matches func(resid.ResId) bool) bool {
		return slices.ContainsFunc(candidates, func(it *ledger.Item) bool {
			return slices.ContainsFunc(it.IDs, func(had resid.ResId) bool { return had.Name == id.Name && matches(had) })
		})
	}
	switch {
	case has(func(had resid.ResId) bool { return had.Gvk.Equals(id.Gvk) }):
		return source.Path{"metadata", "namespace"}
	case has(func(had resid.ResId) bool { return had.Kind == id.Kind }):
		return source.Path{"apiVersion"}
	case has(func(had resid.ResId) bool { return had.ApiVersion() == id.ApiVersion() }) &&
		!slices.ContainsFunc(candidates, func(it *ledger.Item) bool { return it.ID().Kind == id.Kind }):
		return source.Path{"kind"}
	}
	return source.Path{"metadata", "name"}
}

// explainMerge finds the field of a patch that cannot be merged.
func explainMerge(s *ledger.Outcome, text string) (finding model.Finding) {
	object := s.Objects[0]
	source.Walk(object.Data, nil, func(path source.Path, value any) {
		if finding.Message == "" && path.Key() == "$patch" && !slices.Contains([]any{"delete", "replace", "merge"}, any(steps.TextAt(value))) {
			finding = model.At(object.Origin.Locate(path, source.Value), steps.RuleBuild, `$patch must be "delete", "replace" or "merge"`)
		}
	})
	if finding.Message != "" || !strings.Contains(text, "wrong node kind") && !strings.Contains(text, "wrong Node Kind") {
		return finding
	}
	for _, it := range s.Targets {
		for _, t := range it.Touches {
			if t.Outcome == s || t.Object == nil || t.Dropped {
				continue
			}
			if ours, theirs, found := differentShape(object.Data, t.Object.Data, nil, nil); found {
				patched, original := steps.Entry{Value: object.Data, Origin: object.Origin}.Child(ours...), steps.Entry{Value: t.Object.Data, Origin: t.Object.Origin}.Child(theirs...)
				finding = patched.Finding(steps.RuleBuild, "%s is %s in the patch but %s in the object, so kustomize cannot merge them", steps.LastKey(ours), steps.Shape(patched.Value), steps.Shape(original.Value))
				finding.Notes = append(finding.Notes, source.Related{Span: original.At().Span, Message: "sets it in the object"})
				s.Reported = ours
				return finding
			}
		}
	}
	return finding
}

// differentShape returns the paths of the first field that is a map, a list or
// a scalar on one side only.
func differentShape(ours, theirs any, ourPath, theirPath source.Path) (source.Path, source.Path, bool) {
	if ours == nil || theirs == nil {
		return nil, nil, false
	}
	if (source.IsCollection(ours) || source.IsCollection(theirs)) && steps.Shape(ours) != steps.Shape(theirs) {
		return ourPath, theirPath, true
	}
	switch ours := ours.(type) {
	case map[string]any:
		for _, key := range steps.SortedKeys(ours) {
			if a, b, found := differentShape(ours[key], theirs.(map[string]any)[key], ourPath.Child(key), theirPath.Child(key)); found {
				return a, b, true
			}
		}
	case []any:
		for i, item := range ours {
			if j, paired := trace.Pair(ours, i, theirs.([]any), false); paired {
				if a, b, found := differentShape(item, theirs.([]any)[j], ourPath.Child(i), theirPath.Child(j)); found {
					return a, b, true
				}
			}
		}
	}
	return nil, nil, false
}

func explainOperation(s *ledger.Outcome, text string, before []map[string]any) model.Finding {
	operation := *s.Operation
	op, path := operation.Text("op"), operation.Text("path")
	_, hasValue := operation.Fields()["value"]
	var finding model.Finding
	switch lost := lostPointer(s, before); {
	case strings.Contains(text, "accumulated size increase"):
		finding = operation.Finding(model.RuleLimit, "the patch copies more than the limit of %d MiB", limits.CopiedBytes>>20)
	case op == "":
		finding = model.At(steps.Wanting(operation, "op"), steps.RuleBuild, `a JSON patch operation needs an "op"`)
	case path == "":
		finding = model.At(steps.Wanting(operation, "path"), steps.RuleBuild, `a JSON patch operation needs a "path"`)
	case !slices.Contains([]string{"add", "remove", "replace", "move", "copy", "test"}, op):
		finding = operation.Child("op").Finding(steps.RuleBuild, "unknown JSON patch operation %q; use add, remove, replace, move, copy or test", op)
	case !strings.HasPrefix(path, "/"):
		finding = operation.Child("path").Finding(steps.RuleBuild, `JSON patch path %q must start with "/" and have "/" between its parts`, path)
	case op == "test":
		finding = operation.Child("path").Finding(steps.RuleBuild, "the JSON patch's test of %s fails", path)
	case lost.Message != "" && op != "move" && op != "copy" && patchFailure.MatchString(text):
		finding = lost
	case strings.Contains(text, "index") || strings.Contains(text, "strconv"):
		finding = operation.Child("path").Finding(steps.RuleBuild, "the JSON patch cannot %s %s: the list has no such item", op, path)
	case op == "move" || op == "copy":
		finding = operation.Finding(steps.RuleBuild, "the JSON patch cannot %s %s to %s: the object lacks the first, or the parent of the second", op, operation.Text("from"), path)
	case op != "remove" && !hasValue && !strings.Contains(text, "does not apply"):
		// The operation has written null, which the object could not do with.
		finding = model.At(steps.Wanting(operation, "value"), steps.RuleBuild, fmt.Sprintf(`the JSON patch operation %q needs a "value"`, op))
	case !strings.Contains(text, "missing") && !strings.Contains(text, "nonexistent"):
		return finding
	case path == "/metadata/name" && !strings.Contains(text, "does not apply"):
		finding = model.At(steps.Wanting(operation, "value"), steps.RuleBuild, "the JSON patch leaves the object without a name, which kustomize needs")
	case op == "add":
		finding = operation.Child("path").Finding(steps.RuleBuild, "the JSON patch cannot add %s: the object has no %s", path, path[:strings.LastIndex(path, "/")])
		finding.Help = addParentFirst
	default:
		finding = operation.Child("path").Finding(steps.RuleBuild, "the JSON patch cannot %s %s: the object has no such field", op, path)
	}
	if len(s.Targets) == 1 {
		finding.Notes = append(finding.Notes, steps.Related(s.Targets[0].Source(), "is the object that it patches"))
	}
	return finding
}

package kustomize

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func explainMergePatch(s *step, text string) model.Finding {
	object := s.objects[0]
	var finding model.Finding
	switch {
	case strings.Contains(text, "no matches for Id"):
		address := wrongAddress(s.candidates, object)
		finding = model.At(object.Origin.Locate(address.Existing(object.Data), source.Value), ruleBuild,
			fmt.Sprintf("the patch is for %s, but the build has no such object", object))
		finding = onMisspelling(finding, object, address)
		finding.Help = instead(s.candidates, object.APIVersion(), resid.ResId{Gvk: resid.Gvk{Kind: object.Kind()}, Name: object.Name(), Namespace: object.Namespace()})
		finding.Notes = append(finding.Notes, source.Related{Span: s.at().Span, Message: "lists the patch"})
	case strings.Contains(text, "multiple matches for Id"):
		finding = s.finding(ruleBuild, "the patch is for %s, but more than one object has had that name; give the patch a target", object)
		finding.Notes = append(finding.Notes, related(object, "names it"))
	default:
		return explainMerge(s, text)
	}
	return finding
}

// wrongAddress returns the one field in which a merge patch differs from an
// object of its name, or else the name.
func wrongAddress(candidates []*item, patch *model.Object) source.Path {
	id := idOf(patch.Data)
	has := func(matches func(resid.ResId) bool) bool {
		return slices.ContainsFunc(candidates, func(it *item) bool {
			return slices.ContainsFunc(it.ids, func(had resid.ResId) bool { return had.Name == id.Name && matches(had) })
		})
	}
	switch {
	case has(func(had resid.ResId) bool { return had.Gvk.Equals(id.Gvk) }):
		return source.Path{"metadata", "namespace"}
	case has(func(had resid.ResId) bool { return had.Kind == id.Kind }):
		return source.Path{"apiVersion"}
	case has(func(had resid.ResId) bool { return had.ApiVersion() == id.ApiVersion() }) &&
		!slices.ContainsFunc(candidates, func(it *item) bool { return it.id().Kind == id.Kind }):
		return source.Path{"kind"}
	}
	return source.Path{"metadata", "name"}
}

// explainMerge finds the field of a patch that cannot be merged.
func explainMerge(s *step, text string) (finding model.Finding) {
	object := s.objects[0]
	source.Walk(object.Data, nil, func(path source.Path, value any) {
		if finding.Message == "" && path.Key() == "$patch" && !slices.Contains([]any{"delete", "replace", "merge"}, any(textAt(value))) {
			finding = model.At(object.Origin.Locate(path, source.Value), ruleBuild, `$patch must be "delete", "replace" or "merge"`)
		}
	})
	if finding.Message != "" || !strings.Contains(text, "wrong node kind") && !strings.Contains(text, "wrong Node Kind") {
		return finding
	}
	for _, it := range s.targets {
		for _, t := range it.touches {
			if t.step == s || t.object == nil || t.dropped {
				continue
			}
			if ours, theirs, found := differentShape(object.Data, t.object.Data, nil, nil); found {
				patched, original := entry{value: object.Data, origin: object.Origin}.child(ours...), entry{value: t.object.Data, origin: t.object.Origin}.child(theirs...)
				finding = patched.finding(ruleBuild, "%s is %s in the patch but %s in the object, so kustomize cannot merge them", lastKey(ours), shape(patched.value), shape(original.value))
				finding.Notes = append(finding.Notes, source.Related{Span: original.at().Span, Message: "sets it in the object"})
				s.reported = ours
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
	if (source.IsCollection(ours) || source.IsCollection(theirs)) && shape(ours) != shape(theirs) {
		return ourPath, theirPath, true
	}
	switch ours := ours.(type) {
	case map[string]any:
		for _, key := range sortedKeys(ours) {
			if a, b, found := differentShape(ours[key], theirs.(map[string]any)[key], ourPath.Child(key), theirPath.Child(key)); found {
				return a, b, true
			}
		}
	case []any:
		for i, item := range ours {
			if j, paired := pair(ours, i, theirs.([]any), false); paired {
				if a, b, found := differentShape(item, theirs.([]any)[j], ourPath.Child(i), theirPath.Child(j)); found {
					return a, b, true
				}
			}
		}
	}
	return nil, nil, false
}

func explainOperation(s *step, text string) model.Finding {
	operation := *s.operation
	op, path := operation.text("op"), operation.text("path")
	_, hasValue := operation.fields()["value"]
	var finding model.Finding
	switch {
	case strings.Contains(text, "accumulated size increase"):
		finding = operation.finding(model.RuleLimit, "the patch copies more than the limit of %d MiB", limits.CopiedBytes>>20)
	case op == "":
		finding = model.At(wanting(operation, "op"), ruleBuild, `a JSON patch operation needs an "op"`)
	case path == "":
		finding = model.At(wanting(operation, "path"), ruleBuild, `a JSON patch operation needs a "path"`)
	case !slices.Contains([]string{"add", "remove", "replace", "move", "copy", "test"}, op):
		finding = operation.child("op").finding(ruleBuild, "unknown JSON patch operation %q; use add, remove, replace, move, copy or test", op)
	case !strings.HasPrefix(path, "/"):
		finding = operation.child("path").finding(ruleBuild, `JSON patch path %q must start with "/" and have "/" between its parts`, path)
	case op == "test":
		finding = operation.child("path").finding(ruleBuild, "the JSON patch's test of %s fails", path)
	case strings.Contains(text, "index") || strings.Contains(text, "strconv"):
		finding = operation.child("path").finding(ruleBuild, "the JSON patch cannot %s %s: the list has no such item", op, path)
	case op == "move" || op == "copy":
		finding = operation.finding(ruleBuild, "the JSON patch cannot %s %s to %s: the object lacks the first, or the parent of the second", op, operation.text("from"), path)
	case op != "remove" && !hasValue && !strings.Contains(text, "does not apply"):
		// The operation has written null, which the object could not do with.
		finding = model.At(wanting(operation, "value"), ruleBuild, fmt.Sprintf(`the JSON patch operation %q needs a "value"`, op))
	case !strings.Contains(text, "missing") && !strings.Contains(text, "nonexistent"):
		return finding
	case path == "/metadata/name" && !strings.Contains(text, "does not apply"):
		finding = model.At(wanting(operation, "value"), ruleBuild, "the JSON patch leaves the object without a name, which kustomize needs")
	case op == "add":
		finding = operation.child("path").finding(ruleBuild, "the JSON patch cannot add %s: the object has no %s", path, path[:strings.LastIndex(path, "/")])
		finding.Help = `add the parent first; write a "/" inside a key as "~1"`
	default:
		finding = operation.child("path").finding(ruleBuild, "the JSON patch cannot %s %s: the object has no such field", op, path)
	}
	if len(s.targets) == 1 {
		finding.Notes = append(finding.Notes, related(s.targets[0].source(), "is the object that it patches"))
	}
	return finding
}

package kustomize

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func (x *expander) expandPatch(e steps.Entry) {
	p := &steps.Patch{Renames: e.Child("options", "allowNameChange").Value == true || e.Child("options", "allowKindChange").Value == true}
	if target := e.Child("target").Value; target != nil {
		p.Target = steps.Decode[*types.Selector](target)
		p.Selects = ledger.Selection(p.Target)
		if faults := selectorFaults(e.Child("target")); len(faults) > 0 {
			x.report(faults...)
			x.add(&steps.Step{Entry: e, Patch: &steps.Patch{}, Dropped: true})
			return
		}
	}
	text, inline, ok := x.patchText(e)
	var documents []*source.Document
	if ok {
		p.File, documents, ok = x.load(text, inline)
	}
	if p.File != nil && p.Target != nil && p.Target.Kind == "Secret" {
		x.secrets.Spans = append(x.secrets.Spans, p.File.Span(0, len(p.File.Text)))
	}
	switch {
	case !ok:
	case len(documents) == 0:
		return
	case x.isEncryptedWhole(documents):
		x.report(text.Finding(model.RuleNotChecked, "this patch is encrypted whole, so the build goes on without it"))
		p, ok = &steps.Patch{}, false
	case e.Field == "patchesJson6902" || e.Field == "patches" && steps.Shape(documents[0].Data) == "a list":
		ok = x.addOperations(e, p, documents[0], inline)
	default:
		ok = x.addMergePatches(e, p, documents)
	}
	if !ok {
		x.add(&steps.Step{Entry: e, Patch: p, Dropped: true})
	}
}

// patchText returns the part of an entry that holds the patch or its path.
func (x *expander) patchText(e steps.Entry) (text steps.Entry, inline, ok bool) {
	hasText, hasPath := strings.TrimSpace(e.Text("patch")) != "", e.Text("path") != ""
	switch {
	case e.Field == "patchesStrategicMerge":
		return e, isInline(e.Text()), true
	case hasText && hasPath:
		x.report(e.Finding(steps.RuleBuild, "a patch can have a path or a patch text, but not both"))
	case hasText:
		return e.Child("patch"), true, true
	case hasPath:
		return e.Child("path"), false, true
	case !x.scope.Lossy:
		x.report(e.Finding(steps.RuleBuild, "a patch needs a path or a patch text"))
	}
	return text, false, false
}

// givenPatch returns an entry without its text or path.
func givenPatch(e steps.Entry) map[string]any {
	given := e.Fields()
	delete(given, "patch")
	delete(given, "path")
	return given
}

func (x *expander) addMergePatches(e steps.Entry, p *steps.Patch, documents []*source.Document) bool {
	if p.Target != nil && len(documents) > 1 {
		x.report(e.Finding(steps.RuleBuild, "a patch with a target must be one document, but this has %d", len(documents)))
		return false
	}
	for _, doc := range documents {
		faults := identityFaults(doc, "merge patch")
		if len(faults) > 0 && (doc.Fields()["op"] != nil || steps.Shape(doc.Data) == "a list") {
			faults[0].Help = "a JSON patch is a list of operations, and goes under patches with a target"
		}
		x.report(faults...)
		s := &steps.Step{Entry: e, Patch: p, Objects: steps.ObjectsIn(doc), Dropped: len(faults) > 0}
		if s.Given = x.AddFile(doc.Text()); e.Field != "patchesStrategicMerge" {
			given := givenPatch(e)
			given["path"], s.Given = s.Given, given
		}
		if len(s.Objects) > 0 || s.Dropped {
			x.add(s)
		}
	}
	x.documents = append(x.documents, documents...)
	return true
}

func (x *expander) addOperations(e steps.Entry, p *steps.Patch, doc *source.Document, inline bool) bool {
	operations := steps.Entry{Field: e.Field, Value: doc.Data, Origin: doc}
	text := p.File.Text
	if inline && e.Field == "patches" {
		text = strings.TrimSpace(text)
	}
	switch {
	case steps.Shape(doc.Data) != "a list":
		x.report(operations.Finding(steps.RuleBuild, "a JSON patch must be a list of operations, but this is %s", steps.Shape(doc.Data)))
	case strings.HasPrefix(text, "[") && !json.Valid([]byte(text)):
		x.report(model.Finding{Rule: steps.RuleBuild, Span: jsonFault(p.File),
			Message: `kustomize reads a patch that starts with "[" as JSON, and this is not valid JSON`})
	case p.Target == nil && x.scope.Lossy:
	case p.Target == nil:
		x.report(e.Finding(steps.RuleBuild, "a JSON patch needs a target"))
	case e.Field == "patchesJson6902" && p.Target.Name == "":
		x.report(e.Child("target").Finding(steps.RuleBuild, "the target of a patchesJson6902 entry needs a name"))
	default:
		for _, operation := range operations.Items() {
			x.add(&steps.Step{Entry: e, Patch: p, Operation: &operation, Given: givenPatch(e)})
		}
		x.documents = append(x.documents, doc)
		return true
	}
	return false
}

// jsonFault returns the character at which a file stops being JSON.
func jsonFault(file *source.File) source.Span {
	end := 1
	if syntax, found := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(file.Text), new(any))); found {
		end = int(syntax.Offset)
	}
	return file.Span(max(end-1, 0), end)
}

// isDirective reports the keys that tell kustomize how to merge.
func isDirective(key string) bool {
	name, _, _ := strings.Cut(key, "/")
	return slices.Contains([]string{"$patch", "$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList"}, name)
}

// fragment returns an object that no build took, to be judged as far as it can
// be on its own. Directives and nulls, which delete, are left out, and so is
// the field at omit.
func fragment(object *model.Object, omit source.Path) *model.Object {
	var strip func(value any, at source.Path) any
	strip = func(value any, at source.Path) any {
		switch value := value.(type) {
		case map[string]any:
			kept := make(map[string]any, len(value))
			for key, field := range value {
				if field != nil && !isDirective(key) && !slices.Equal(at.Child(key), omit) {
					kept[key] = strip(field, at.Child(key))
				}
			}
			return kept
		case []any:
			kept := make([]any, len(value))
			for i, item := range value {
				kept[i] = strip(item, at.Child(i))
			}
			return kept
		}
		return value
	}
	return &model.Object{Data: strip(object.Data, nil).(map[string]any), Origin: object.Origin, Partial: true}
}

// selectorFaults reports the parts of a patch's target that kustomize cannot parse.
func selectorFaults(target steps.Entry) []model.Finding {
	var faults []model.Finding
	for _, key := range steps.SortedKeys(target.Fields()) {
		field := target.Child(key)
		if strings.HasSuffix(key, "Selector") {
			if _, err := labels.Parse(field.Text()); err != nil {
				faults = append(faults, field.Finding(steps.RuleBuild, "%s %q is not a selector such as app=web,tier!=test", key, field.Text()))
			}
		} else if _, err := regexp.Compile(field.Text()); err != nil {
			faults = append(faults, field.Finding(steps.RuleBuild, `kustomize reads a target's %s as a regular expression, and %q is not one; ".*" matches any text`, key, field.Text()))
		}
	}
	return faults
}

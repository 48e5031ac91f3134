package kustomize

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A patch is one entry of patches, patchesStrategicMerge or patchesJson6902.
type patch struct {
	// file is nil when the patch cannot be read.
	file *source.File
	// target is nil for a merge patch that names its own object.
	target  *types.Selector
	selects func(resid.ResId) bool
	// renames is set when a merge patch may change its object's name or kind.
	renames bool
}

func (x *expander) expandPatch(e entry) {
	p := &patch{renames: e.child("options", "allowNameChange").value == true || e.child("options", "allowKindChange").value == true}
	if target := e.child("target").value; target != nil {
		p.target = decode[*types.Selector](target)
		p.selects = selection(p.target)
		if faults := selectorFaults(e.child("target")); len(faults) > 0 {
			x.report(faults...)
			x.add(&step{entry: e, patch: &patch{}, dropped: true})
			return
		}
	}
	text, inline, ok := x.patchText(e)
	var documents []*source.Document
	if ok {
		p.file, documents, ok = x.load(text, inline)
	}
	if p.file != nil && p.target != nil && p.target.Kind == "Secret" {
		x.secrets.Spans = append(x.secrets.Spans, p.file.Span(0, len(p.file.Text)))
	}
	switch {
	case !ok:
	case len(documents) == 0:
		return
	case e.field == "patchesJson6902" || e.field == "patches" && shape(documents[0].Data) == "a list":
		ok = x.addOperations(e, p, documents[0], inline)
	default:
		ok = x.addMergePatches(e, p, documents)
	}
	if !ok {
		x.add(&step{entry: e, patch: p, dropped: true})
	}
}

// patchText returns the part of an entry that holds the patch or its path.
func (x *expander) patchText(e entry) (text entry, inline, ok bool) {
	hasText, hasPath := strings.TrimSpace(e.text("patch")) != "", e.text("path") != ""
	switch {
	case e.field == "patchesStrategicMerge":
		return e, isInline(e.text()), true
	case hasText && hasPath:
		x.report(e.finding(ruleBuild, "a patch can have a path or a patch text, but not both"))
	case hasText:
		return e.child("patch"), true, true
	case hasPath:
		return e.child("path"), false, true
	case !x.scope.lossy:
		x.report(e.finding(ruleBuild, "a patch needs a path or a patch text"))
	}
	return text, false, false
}

// givenPatch returns an entry without its text or path.
func givenPatch(e entry) map[string]any {
	given := e.fields()
	delete(given, "patch")
	delete(given, "path")
	return given
}

func (x *expander) addMergePatches(e entry, p *patch, documents []*source.Document) bool {
	if p.target != nil && len(documents) > 1 {
		x.report(e.finding(ruleBuild, "a patch with a target must be one document, but this has %d", len(documents)))
		return false
	}
	for _, doc := range documents {
		faults := identityFaults(doc, "merge patch")
		if len(faults) > 0 && (doc.Fields()["op"] != nil || shape(doc.Data) == "a list") {
			faults[0].Help = "a JSON patch is a list of operations, and goes under patches with a target"
		}
		x.report(faults...)
		s := &step{entry: e, patch: p, objects: objectsIn(doc), dropped: len(faults) > 0}
		if s.given = x.addFile(doc.Text()); e.field != "patchesStrategicMerge" {
			given := givenPatch(e)
			given["path"], s.given = s.given, given
		}
		if len(s.objects) > 0 || s.dropped {
			x.add(s)
		}
	}
	x.documents = append(x.documents, documents...)
	return true
}

func (x *expander) addOperations(e entry, p *patch, doc *source.Document, inline bool) bool {
	operations := entry{field: e.field, value: doc.Data, origin: doc}
	text := p.file.Text
	if inline && e.field == "patches" {
		text = strings.TrimSpace(text)
	}
	switch {
	case shape(doc.Data) != "a list":
		x.report(operations.finding(ruleBuild, "a JSON patch must be a list of operations, but this is %s", shape(doc.Data)))
	case strings.HasPrefix(text, "[") && !json.Valid([]byte(text)):
		x.report(model.Finding{Rule: ruleBuild, Span: jsonFault(p.file),
			Message: `kustomize reads a patch that starts with "[" as JSON, and this is not valid JSON`})
	case p.target == nil && x.scope.lossy:
	case p.target == nil:
		x.report(e.finding(ruleBuild, "a JSON patch needs a target"))
	case e.field == "patchesJson6902" && p.target.Name == "":
		x.report(e.child("target").finding(ruleBuild, "the target of a patchesJson6902 entry needs a name"))
	default:
		for _, operation := range operations.items() {
			x.add(&step{entry: e, patch: p, operation: &operation, given: givenPatch(e)})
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

// pointer splits a JSON pointer into its unescaped parts.
func pointer(text string) []string {
	parts := strings.Split(text, "/")[1:]
	for i, part := range parts {
		parts[i] = pointerEscapes.Replace(part)
	}
	return parts
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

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

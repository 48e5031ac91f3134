package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

// wording turns what the server says about one object into faults: each on the
// field that was written, each once, in the author's terms.
type wording struct {
	object *model.Object
	shape  *Shape
	custom bool // the object is a custom resource

	// allowedBy names the feature gate that would lift a rejection.
	allowedBy map[*field.Error]string

	lost lostTree
	// mentions gives, for a place, where each key or scalar first occurs below it.
	mentions map[string]map[string]source.Path
}

var quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// Explain returns the shape's own faults, and those in the server's answer to
// Repaired. It may be called once.
func (s *Shape) Explain(answer server.Answer) []Fault {
	for _, printed := range answer.Unknown {
		s.pruned(printed)
	}
	if answer.OverLimit {
		s.Faults = append(s.Faults, overBudget(s.object))
	}
	if len(answer.Rejections)+len(answer.Warnings)+len(answer.Dropped) == 0 {
		return s.Faults
	}
	w := &wording{object: s.object, shape: s, custom: s.schema != nil, allowedBy: answer.AllowedBy}
	faults := append(w.faults(answer.Rejections, answer.Warnings), w.drops(answer.Dropped)...)
	if !w.custom && s.object.Kind() == "StatefulSet" {
		excuseStatefulSet(s.release, faults)
	}
	return blameDropped(append(s.Faults, faults...), s.dropped)
}

func (w *wording) faults(rejections field.ErrorList, warnings []string) []Fault {
	var faults []Fault
	var known []placed
	for _, path := range w.shape.lost {
		w.lost.add(path)
	}
	var all []placed
	for _, err := range rejections {
		all = append(all, w.place(err))
	}
	// Validation ranges over maps, so its order varies. A field's first error is kept.
	precedence := []field.ErrorType{field.ErrorTypeRequired, field.ErrorTypeTypeInvalid}
	slices.SortStableFunc(all, func(a, b placed) int {
		return cmp.Or(a.target().Compare(b.target()),
			cmp.Compare(slices.Index(precedence, b.Type), slices.Index(precedence, a.Type)), cmp.Compare(a.Detail, b.Detail))
	})
	for _, p := range all {
		if w.object.Partial && !w.standsAlone(p) {
			continue
		}
		if w.isPlaceholder(p) && !w.lost.explains(p, w.custom) {
			faults = append(faults, unknowable(p.path.Existing(w.object.Data), p.part))
			w.shape.lost = append(w.shape.lost, p.target())
			w.lost.add(p.target())
		} else {
			known = append(known, p)
		}
	}
	for i, p := range known {
		if !w.follows(p, known[max(0, i-mostSifted):min(i+mostSifted, len(known))]) {
			faults = append(faults, w.unlessGated(w.rejection(p), p))
		}
	}
	// The server warns of a repeated item that it takes, which is no news of one that it refuses.
	repeated := map[string]bool{}
	for _, p := range known {
		if p.Type == field.ErrorTypeDuplicate && p.Origin == server.OriginApply {
			repeated[p.path.Parent().String()] = true
		}
	}
	for _, text := range warnings {
		if fault, ok := w.warning(text); ok && !w.object.Partial && !repeated[fault.Path.String()] {
			faults = append(faults, fault)
		}
	}
	return oncePerField(faults)
}

// oncePerField keeps the first fault of each field. A map or list of the right
// type can break several rules, so all of those are kept.
func oncePerField(faults []Fault) []Fault {
	seen := map[string]bool{}
	return slices.DeleteFunc(faults, func(fault Fault) bool {
		at := fmt.Sprint(fault.Path, fault.Part)
		repeated := seen[at] || seen[at+fault.aspect]
		seen[at+fault.aspect] = true
		return repeated
	})
}

func (w *wording) rejection(p placed) Fault {
	path := p.path.Existing(w.object.Data)
	value, _ := path.Lookup(w.object.Data)
	fault := Fault{Class: Invalid, Path: path, Part: p.part}
	if len(p.absent) > 0 {
		fault.aspect = p.target().String()
	} else if source.IsCollection(value) && p.part == source.Value {
		fault.aspect = p.Error.Error()
	}
	detail := reword(p.Detail)
	if w.object.IsSecret(path) && p.part == source.Value && fault.aspect == "" {
		// Parsers quote the character or text that they stumble on.
		if badJSON.MatchString(detail) {
			detail = "must be valid JSON"
		}
	}

	name := subject(path)
	if p.part == source.Key {
		name = fmt.Sprintf("key %q in %s", path.Key(), subject(path.Parent()))
	} else if shown := Show(w.object, path, value); shown != "" && len(p.absent) == 0 {
		name += " " + shown
	}

	if pattern := crdPattern.FindStringSubmatch(p.Detail); pattern != nil {
		detail, fault.Help = "does not have the form that the CRD asks for", "the CRD's pattern is "+pattern[1]
	}
	if isMismatch(p) {
		fault.Related, fault.Relation = source.Path{"spec", "selector"}, "is the selector"
	}

	switch {
	case len(p.absent) > 0:
		w.absent(&fault, p)
	case overLimit.MatchString(p.Detail) && path.Parent().Key() == "requests":
		w.overLimit(&fault)
	case p.Type == field.ErrorTypeTypeInvalid && w.wrongType(&fault, p, value):
		return fault
	case p.Type == field.ErrorTypeRequired && source.IsEmpty(value):
		fault.Class, fault.Message = Missing, subject(path)+" must not be empty"
	case p.Type == field.ErrorTypeRequired && source.IsCollection(value):
		fault.Class, fault.Message = Missing, subject(path)+" is incomplete"
	case p.Type == field.ErrorTypeDuplicate:
		fault.Message = "duplicate " + strings.TrimPrefix(name, "an ")
	case p.Type == field.ErrorTypeNotFound && detail == "":
		fault.Message = name + " matches nothing that this object declares"
		if slices.Contains(path, "volumeMounts") || slices.Contains(path, "volumeDevices") {
			fault.Message = name + " matches none of the pod's volumes"
		}
	case p.Type == field.ErrorTypeForbidden:
		fault.Message = subject(path) + " is not allowed"
	case p.Type == field.ErrorTypeNotSupported:
		fault.Message = "unsupported " + strings.TrimPrefix(name, "an ")
		if w.suggestValue(&fault, value, detail) {
			return fault
		}
		detail = shortened(detail)
	case len(path) == 0:
		fault.Message = "invalid " + w.object.Kind()
	default:
		fault.Message = "invalid " + strings.TrimPrefix(name, "an ")
	}
	if detail != "" {
		fault.Message += ": " + detail
	}
	return fault
}

// absent words an error about a field that the object does not have.
func (w *wording) absent(fault *Fault, p placed) {
	fault.Class, fault.Part = Missing, source.Key
	name := fmt.Sprintf("%q in %s", p.target()[len(p.path):].String(), container(w.object, fault.Path))
	if len(p.absent) == 1 || slices.Contains(userKeyed, p.target().Parent().Key()) {
		name = fmt.Sprintf("%q in %s", p.target().Key(), container(w.object, p.target().Parent()))
	}
	bad, _ := scalarText(p.BadValue)
	switch {
	case p.Type == field.ErrorTypeRequired || bad == "" && p.Type != field.ErrorTypeForbidden:
		fault.Message = "missing required field " + name
	case bad == "0":
		fault.Message = name + " is not set"
	default:
		fault.Class, fault.Message = Invalid, name+" is not set, and its default is not allowed here"
	}
	if w.object.Kind() == "Secret" && p.target()[0] != "metadata" && len(fault.Path) == 0 {
		fault.Path = source.Path{"type"}.Existing(w.object.Data) // which is what asks for the key
	}
	// A map with free keys has no unknown field to give a misspelling away.
	if holder := p.target().Parent(); fault.Class == Missing && slices.Contains(userKeyed, holder.Key()) {
		if typo := suggest.Misspelling(source.Get[map[string]any](w.object.Data, holder...), p.target().Key()); typo != "" {
			fault.Path, fault.Help = holder.Child(typo), fmt.Sprintf("%q looks like a misspelling of it", typo)
		}
	}
}

// overLimit blames the request, unless the limit has plainly lost its unit.
func (w *wording) overLimit(fault *Fault) {
	request := fault.Path
	limit := request.Parent().Parent().Child("limits", request.Key())
	requested, _ := request.Lookup(w.object.Data)
	limited, _ := limit.Lookup(w.object.Data)
	fault.Message = fmt.Sprintf("the %s request of %v does not fit its limit", request.Key(), requested)
	fault.Related, fault.Relation = limit, "sets the limit"
	const leastBytes = 1 << 20
	if amount, err := resource.ParseQuantity(fmt.Sprint(limited)); err == nil && amount.Value() < leastBytes && slices.Contains([]string{"memory", "ephemeral-storage"}, request.Key()) {
		fault.Path, fault.Related, fault.Relation = limit, request, "sets the request"
		fault.Help = "a number without a unit is bytes, and m is a thousandth; write Mi or Gi"
	}
}

func (w *wording) suggestValue(fault *Fault, value any, detail string) bool {
	written, _ := value.(string)
	var allowed []string
	for _, quoted := range quotedText.FindAllString(detail, -1) {
		if text, err := strconv.Unquote(quoted); err == nil {
			allowed = append(allowed, text)
		}
	}
	match, found := suggest.Nearest(written, allowed)
	if !found || fault.Part == source.Key {
		return false
	}
	fault.Guess = match.Name
	fault.Help = shortened(detail)
	if match.Clear {
		fault.Edits = func(at source.Location) []model.Edit { return model.Respell(at, written, match.Name) }
	}
	return true
}

var (
	// SchemaShapes gives the shape of each type that a CRD can name.
	SchemaShapes = map[string]api.Shape{
		"string": api.String, "integer": api.Int64, "number": api.Number, "boolean": api.Bool,
		"array": api.List, "object": api.Object, "integer,string": api.IntOrString, "int32": api.Int32, "int64": api.Int64,
	}
)

// wrongType words a custom resource's type error like a built-in object's.
func (w *wording) wrongType(fault *Fault, p placed, value any) bool {
	wanted := wantedType.FindStringSubmatch(p.Detail)
	if wanted == nil {
		return false
	}
	shape, known := SchemaShapes[wanted[1]]
	if known {
		*fault = newMismatch(value, shape).fault(w.object, fault.Path, value)
	}
	if known && value == nil && fault.Path.Key() != "" {
		fault.Help = "a create drops a null here, but server-side apply refuses it; remove the field or give it a value"
	}
	return known
}

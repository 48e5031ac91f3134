package kube

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/source"
	"github.com/kval-lint/kval-lint/internal/suggest"
)

// wording turns what the server says about one object into faults: each on the
// field that was written, each once, in the author's terms.
type wording struct {
	object   *model.Object
	shape    *shape
	fieldsAt fieldLister
	custom   bool // the object is a custom resource
}

// mostSifted bounds the comparison of every error with every other.
const mostSifted = 200

var quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

func (w *wording) faults(rejections field.ErrorList, warnings []string) []Fault {
	var faults []Fault
	var known []placed
	for _, err := range rejections {
		if p := w.place(err); w.isPlaceholder(p) && !w.hangsOnLost(p) {
			faults = append(faults, unknowable(p.path.Existing(w.object.Data), p.part))
			w.shape.lost = append(w.shape.lost, p.path)
		} else {
			known = append(known, p)
		}
	}
	// Validation ranges over maps, so its order varies.
	slices.SortStableFunc(known, func(a, b placed) int { return strings.Compare(a.Field+a.Detail, b.Field+b.Detail) })
	for i, p := range known {
		if !w.follows(p, known[max(0, i-mostSifted):min(i+mostSifted, len(known))]) {
			faults = append(faults, w.rejection(p))
		}
	}
	for _, text := range warnings {
		if fault, ok := w.warning(text); ok {
			faults = append(faults, fault)
		}
	}
	return oncePerField(faults)
}

// oncePerField keeps the first fault of each scalar or key. A map can lack
// several fields and break several rules, so all of those are kept.
func oncePerField(faults []Fault) []Fault {
	seen := map[string]bool{}
	return slices.DeleteFunc(faults, func(fault Fault) bool {
		key := fmt.Sprint(fault.Path, fault.Part)
		if fault.ofCollection {
			key += fault.Message
		}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func (w *wording) rejection(p placed) Fault {
	path := p.path.Existing(w.object.Data)
	value, _ := path.Lookup(w.object.Data)
	fault := Fault{Class: Invalid, Path: path, Part: p.part, ofCollection: isCollection(value) && p.part == source.Value || len(p.absent) > 0}
	detail := reword(p.Detail)
	if w.object.IsSecret(path) && p.part == source.Value && !fault.ofCollection {
		// Parsers quote the character or text that they stumble on.
		detail, _, _ = strings.Cut(detail, " character '")
	}

	name := subject(path)
	if p.part == source.Key {
		name = fmt.Sprintf("key %q in %s", path.Key(), subject(path.Parent()))
	} else if shown := show(w.object, path, value); shown != "" && len(p.absent) == 0 {
		name += " " + shown
	}

	switch {
	case len(p.absent) > 0:
		fault.Class, fault.Part = Missing, source.Key
		fault.Message = fmt.Sprintf("missing required field %q in %s", strings.Join(p.absent, "."), container(w.object, path))
		if bad, _ := scalarText(p.BadValue); p.Type != field.ErrorTypeRequired && bad != "" && bad != "0" {
			fault.Class = Invalid
			fault.Message = fmt.Sprintf("%s is not set, and its default is not allowed here", subject(p.target()))
		} else if p.Type != field.ErrorTypeRequired && p.Type != field.ErrorTypeNotSupported && !isMismatch(p) {
			fault.Message = fmt.Sprintf("%q is not set in %s", strings.Join(p.absent, "."), container(w.object, path))
		}
	case p.Type == field.ErrorTypeTypeInvalid && w.wrongType(&fault, p, value):
		return fault
	case p.Type == field.ErrorTypeRequired && isEmpty(value):
		fault.Class, fault.Message = Missing, subject(path)+" must not be empty"
	case p.Type == field.ErrorTypeRequired && isCollection(value):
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
	default:
		fault.Message = "invalid " + strings.TrimPrefix(name, "an ")
	}
	if detail != "" {
		fault.Message += ": " + detail
	}
	return fault
}

func isEmpty(value any) bool {
	fields, isMap := value.(map[string]any)
	items, isList := value.([]any)
	return value == nil || value == "" || isMap && len(fields) == 0 || isList && len(items) == 0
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
	fault.Message += fmt.Sprintf("; did you mean %q?", match.Name)
	fault.Help = detail
	if match.Clear {
		fault.edits = func(at source.Location) []model.Edit { return model.Respell(at, written, match.Name) }
	}
	return true
}

var (
	wantedType   = regexp.MustCompile(`must be of type ([\w,]+): `)
	schemaShapes = map[string]api.Shape{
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
	shape, known := schemaShapes[wanted[1]]
	if known {
		*fault = newMismatch(value, shape).fault(w.object, fault.Path, value)
	}
	return known
}

// warning places one of the server's warnings, which are free text that mostly
// starts with a path.
func (w *wording) warning(text string) (Fault, bool) {
	printed, detail, _ := strings.Cut(text, ": ")
	p := placed{Error: &field.Error{Field: printed}}
	p.path, p.absent = resolve(w.shape.repaired, w.printedPath(printed))
	message := subject(p.path) + ": " + reword(detail)
	if len(p.absent) > 0 || strings.Contains(printed, " ") {
		message = reword(text)
		if quoted, err := strconv.Unquote(quotedText.FindString(text)); err == nil {
			named, found := search(w.shape.repaired, p.path, func(path source.Path, value any) bool {
				return value == quoted && (!strings.HasPrefix(text, "volume ") || slices.Contains(path, "volumes"))
			})
			if found {
				p.path, p.absent = named, nil
			}
		}
	}
	if strings.HasPrefix(text, "tls: ") || strings.HasPrefix(text, "x509: ") {
		// A certificate that is filled in later does not parse either.
		_, pending := search(w.object.Data, nil, func(_ source.Path, value any) bool {
			return value == "" || model.Placeholder(fmt.Sprint(value)) != "" && !isCollection(value)
		})
		return Fault{Class: Warning, Path: source.Path{"type"}, Message: "the TLS certificate and key do not load: " + detail}, !pending && len(w.shape.faults) == 0
	}
	fault := Fault{Class: Warning, Path: p.path.Existing(w.object.Data), Message: message}
	value, _ := fault.Path.Lookup(w.object.Data)
	fault.ofCollection = isCollection(value)
	return fault, !w.hangsOnLost(p) && !w.isPlaceholder(p)
}

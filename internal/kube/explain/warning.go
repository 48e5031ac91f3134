package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// warning places one of the server's warnings, which are free text that mostly
// starts with a path.
func (w *wording) warning(text string) (Fault, bool) {
	if !w.isWarnedOf(text) {
		return Fault{}, false
	}
	if named := aboutFormat.FindStringSubmatch(text); named != nil {
		path, found := w.unrecognizedFormat(named[1])
		return Fault{Class: Warning, Path: path.Existing(w.object.Data), Message: text}, found
	}
	if named := aboutAnnotation.FindStringSubmatch(text); named != nil {
		path := source.Path{"metadata", "annotations", strings.Trim(named[1], `"`)}
		return Fault{Class: Warning, Path: path.Existing(w.object.Data), Part: source.Key, Message: reword(text)}, true
	}
	printed, detail, hasDetail := strings.Cut(text, ": ")
	if named := leadingPath.FindStringSubmatch(text); named != nil {
		printed, hasDetail = named[1], false
	}
	p := placed{Error: &field.Error{Field: printed}}
	p.path, p.absent = resolve(w.shape.Repaired, w.printedPath(p.Error))
	if !strings.Contains(printed, " ") {
		w.bridge(&p)
	}
	message := subject(p.path) + ": " + reword(detail)
	if len(p.absent) > 0 || !hasDetail || strings.Contains(printed, " ") {
		message = reword(text)
		if quoted, err := strconv.Unquote(quotedText.FindString(text)); err == nil {
			named, found := search(w.shape.Repaired, p.path, func(path source.Path, value any) bool {
				return value == quoted && (!aboutVolume.MatchString(text) || slices.Contains(path, "volumes"))
			})
			if found {
				p.path, p.absent = named, nil
			}
		}
	}
	if aboutCertificate.MatchString(text) {
		// A certificate that is filled in later does not parse either.
		_, pending := search(w.object.Data, nil, func(_ source.Path, value any) bool {
			return value == "" || model.Placeholder(fmt.Sprint(value)) != "" && !source.IsCollection(value)
		})
		return Fault{Class: Warning, Path: source.Path{"type"}, Message: "the TLS certificate and key do not load: " + detail}, !pending && len(w.shape.Faults) == 0
	}
	fault := Fault{Class: Warning, Path: p.path.Existing(w.object.Data), Message: message}
	if value, _ := fault.Path.Lookup(w.object.Data); source.IsCollection(value) {
		fault.aspect = text
	}
	return fault, !w.lost.explains(p, w.custom) && !w.isPlaceholder(p)
}

package explain

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A placed error is one of the server's, tied to a field that the object has.
type placed struct {
	*field.Error
	path source.Path
	part source.Part
	// absent holds the steps from path to a field that the object does not have.
	absent []string
	// borrowed is set when the error is about a field that the server filled in
	// from this one, such as targetPort from port.
	borrowed bool
}

// target is the path of the field that the server means, present or not.
func (p placed) target() source.Path {
	target := p.path
	for _, step := range p.absent {
		target = target.Child(step)
	}
	return target
}

func (w *wording) place(err *field.Error) placed {
	data := w.shape.Repaired
	p := placed{Error: err}
	p.path, p.absent = resolve(data, w.printedPath(err))
	w.bridge(&p)

	bad, hasValue := scalarText(err.BadValue)
	if err.Type == field.ErrorTypeRequired || hasValue && bad == "" && err.Type == field.ErrorTypeNotSupported {
		return w.onBlank(p)
	}
	if !hasValue || bad == "" || err.Type == field.ErrorTypeTypeInvalid {
		return p
	}
	if len(p.absent) == 0 && p.path.Key() == bad && !holds(data, p.path, bad) {
		p.part = source.Key
	}
	if value, _ := p.path.Lookup(data); len(p.absent) == 0 && (!source.IsCollection(value) || p.part == source.Key || w.custom && len(p.path) > 0 && p.path[0] != "metadata") {
		return p
	}

	// The server names a whole map or list, or a field that it filled in. The
	// value that it quotes tells which line is meant.
	root := p.path
	for {
		if found, ok := w.mentionsBelow(root)[bad]; ok {
			p.path, p.borrowed, p.absent = found, len(p.absent) > 0, nil
			if !holds(data, found, bad) {
				p.part = source.Key
			}
			return p
		}
		if len(p.absent) == 0 || len(root) == 0 || bad == "0" || bad == "false" || len(p.path) > 1 && len(p.absent) == 1 {
			break
		}
		root = root.Parent()
	}
	// A Job's name is copied into its pods' labels.
	if bad == w.object.Name() && p.path.Key() == "labels" {
		p.path, p.borrowed, p.absent = source.Path{"metadata", "name"}, true, nil
	}
	return p
}

// onBlank moves an error on a whole map or list to the blank in it that is meant:
// an empty item, or a field that the error asks for and that is written as "" or 0.
func (w *wording) onBlank(p placed) placed {
	if len(p.absent) > 0 || w.custom {
		return p
	}
	asked := strings.Fields(p.Detail)
	if blank, found := search(w.shape.Repaired, p.path, func(path source.Path, value any) bool {
		if p.Type == field.ErrorTypeNotSupported {
			return value == "" && len(path) == len(p.path)+1
		}
		return (value == "" || value == int64(0)) && slices.Contains(asked, path.Key())
	}); found {
		p.path = blank
	}
	return p
}

// mentionsBelow is kept because the errors of a large map all name that map.
func (w *wording) mentionsBelow(root source.Path) map[string]source.Path {
	if known := w.mentions[root.String()]; known != nil {
		return known
	}
	first := map[string]source.Path{}
	search(w.shape.Repaired, root, func(path source.Path, value any) bool {
		texts := []string{path.Key()}
		if text, isScalar := scalarText(value); isScalar && !source.IsCollection(value) {
			texts = append(texts, text)
		}
		for _, text := range texts {
			if first[text] == nil {
				first[text] = path
			}
		}
		return false
	})
	if w.mentions == nil {
		w.mentions = map[string]map[string]source.Path{}
	}
	w.mentions[root.String()] = first
	return first
}

var webhookService = regexp.MustCompile(`[cC]lientConfig\.service\.name(space)?$`)

// printedPath corrects the paths that the server prints for its internal types.
func (w *wording) printedPath(err *field.Error) string {
	if named := combinatorPath.FindStringSubmatch(err.Detail); named != nil && w.custom {
		return named[1]
	}
	if named := formatPath.FindStringSubmatch(err.Detail); named != nil && w.custom {
		return named[1]
	}
	if resource := overLimit.FindStringSubmatch(err.Detail); resource != nil && strings.HasSuffix(err.Field, ".requests") {
		return err.Field + "[" + resource[2] + "]"
	}
	switch {
	case w.custom:
	case err.Type == field.ErrorTypeRequired && webhookService.MatchString(err.Field):
		return w.blankOfService(internalNames.Replace(err.Field))
	case w.object.Kind() == model.CRDKind:
		return internalNames.Replace(err.Field)
	case w.object.Kind() == "Secret" && strings.HasPrefix(err.Field, "data"):
		// The server has merged stringData into data by now.
		asText := "stringD" + err.Field[1:]
		if _, absent := resolve(w.shape.Repaired, asText); len(absent) == 0 || w.shape.Repaired["data"] == nil && len(absent) == 1 {
			return asText
		}
	}
	return strings.Replace(err.Field, ".resources[storage]", ".resources.requests[storage]", 1)
}

// blankOfService turns the path of a webhook service's name into that of its
// namespace, or back, if the server has named the one that is set.
func (w *wording) blankOfService(printed string) string {
	if path, absent := resolve(w.shape.Repaired, printed); len(absent) > 0 || source.Get[string](w.shape.Repaired, path...) == "" {
		return printed
	}
	if name, isNamespace := strings.CutSuffix(printed, "space"); isNamespace {
		return name
	}
	return printed + "space"
}

// bridge gets past the steps where validation's path is not the written one:
// a capitalised name, a level left out, or a level that only Go has.
func (w *wording) bridge(p *placed) {
	data := w.shape.Repaired
	for len(p.absent) > 0 && !w.custom {
		step, allowed := p.absent[0], w.shape.fieldsAt(p.path)
		if len(allowed) == 0 || slices.Contains(allowed, step) {
			return
		}
		if at := slices.IndexFunc(allowed, func(name string) bool { return strings.EqualFold(name, step) }); at >= 0 {
			p.absent[0] = allowed[at]
		} else if found, ok := search(data, p.path, func(path source.Path, _ any) bool { return path.Key() == step }); ok && len(found) <= len(p.path)+3 {
			p.path = found.Parent()
		} else if len(p.absent) > 1 {
			p.absent = p.absent[1:]
		} else {
			return
		}
		value, _ := p.path.Lookup(data)
		further, absent := resolve(value, "["+strings.Join(p.absent, "][")+"]")
		p.path, p.absent = p.path.Child(further...), absent
	}
}

func holds(data any, path source.Path, text string) bool {
	value, _ := path.Lookup(data)
	written, isScalar := scalarText(value)
	return isScalar && !source.IsCollection(value) && written == text
}

package explain

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

// mostSifted bounds the comparison of every error with every other.
const mostSifted = 200

// defaultedFrom names the fields that the server copies from a neighbour.
var defaultedFrom = []string{"targetPort", "hostPort", "listKind", "singular"}

// follows reports whether an error only follows from another fault, so that
// repairing that one would make it go away.
func (w *wording) follows(p placed, neighbours []placed) bool {
	other := func(matches func(q placed) bool) bool {
		return slices.ContainsFunc(neighbours, func(q placed) bool { return q.Error != p.Error && matches(q) })
	}
	inside := func(q placed) bool { return len(q.target()) > len(p.path) && q.path.HasPrefix(p.path) }
	// faultIn reports whether something else is wrong below a field of one of the names.
	faultIn := func(names ...any) bool {
		named := func(path source.Path) bool {
			return slices.ContainsFunc(names, func(name any) bool { return slices.Contains(path, name) })
		}
		return slices.ContainsFunc(w.shape.lost, named) || slices.ContainsFunc(w.shape.Faults, func(f Fault) bool { return named(f.Path) }) ||
			other(func(q placed) bool { return named(q.target()) && !isMismatch(q) && q.Type != field.ErrorTypeNotFound })
	}

	switch {
	case w.lost.explains(p, w.custom):
		return true
	case w.object.Kind() == model.CRDKind && w.followsInCRD(p, other):
		return true
	case p.borrowed:
		return other(func(q placed) bool { return !q.borrowed && slices.Equal(q.path, p.path) })
	case len(p.absent) > 0 && slices.Contains(defaultedFrom, p.target().Key()):
		return other(func(q placed) bool {
			return q.path.HasPrefix(p.path) && !slices.Contains(defaultedFrom, q.target().Key())
		})
	case p.Type == field.ErrorTypeNotFound:
		// The server forgets a volume or claim that has any fault of its own.
		return faultIn("volumes", "volumeClaimTemplates", "resourceClaims")
	case isMismatch(p), p.Type == field.ErrorTypeInvalid && p.path.Key() == "selector" && len(p.absent) == 0 && !w.custom:
		return faultIn("matchLabels", "matchExpressions", "labels") || isMismatch(p) && faultIn("selector") ||
			slices.ContainsFunc(w.shape.Faults, func(f Fault) bool { return f.Path.HasPrefix(p.path) })
	case p.Type == field.ErrorTypeDuplicate:
		return other(func(q placed) bool { return q.Type == p.Type && inside(q) })
	case noBranchFits.MatchString(p.Detail):
		return other(inside) || slices.ContainsFunc(w.shape.lost, func(lost source.Path) bool { return lost.HasPrefix(p.path) })
	case conditional.MatchString(p.Detail):
		return other(func(q placed) bool {
			return q.Type == field.ErrorTypeNotSupported && q.path.Key() == "type" && slices.Equal(q.path.Parent(), p.target().Parent())
		})
	}
	return false
}

func (w *wording) followsInCRD(p placed, other func(func(placed) bool) bool) bool {
	switch {
	case p.Field == "spec.version", strings.HasPrefix(p.Field, "status.storedVersions"), addsToCost.MatchString(p.Detail):
		// The first two repeat spec.versions in the server's internal form.
		return other(func(placed) bool { return true }) || len(w.shape.Faults) > 0
	case totalCost.MatchString(p.Detail):
		return other(func(q placed) bool { return ruleCost.MatchString(q.Detail) })
	case crdName.MatchString(p.Detail):
		causes := []string{"spec.names.plural", "spec.group"}
		return other(func(q placed) bool { return slices.Contains(causes, q.Field) }) ||
			slices.ContainsFunc(w.shape.lost, func(lost source.Path) bool { return slices.Contains(causes, lost.String()) || lost.Key() == "names" })
	case needsWholeSchema.MatchString(p.Detail):
		return slices.ContainsFunc(w.shape.lost, func(lost source.Path) bool { return slices.Contains(lost, "openAPIV3Schema") }) ||
			internalError.MatchString(p.Detail) && other(func(placed) bool { return true })
	}
	return false
}

func isMismatch(p placed) bool { return selectorMismatch.MatchString(p.Detail) }

// isPlaceholder reports whether an error is about text that is filled in later.
func (w *wording) isPlaceholder(p placed) bool {
	if len(p.absent) > 0 {
		// A default may be made from one, as a Job's labels are from its name.
		defaulted, _ := p.BadValue.(string)
		return model.Placeholder(defaulted) != ""
	}
	if p.part == source.Key {
		return keyIsPlaceholder(w.object, p.path)
	}
	held := func(_ source.Path, value any) bool {
		text, _ := value.(string)
		return model.Placeholder(text) != ""
	}
	value, _ := p.path.Lookup(w.shape.Repaired)
	if !source.IsCollection(value) {
		// A field that may not be there at all is wrong with every value.
		return held(nil, value) && p.Type != field.ErrorTypeForbidden
	}
	// A CRD's rule over a whole map can turn on any value in it.
	_, found := search(w.shape.Repaired, p.path, held)
	return found && w.custom && p.Type == field.ErrorTypeInvalid
}

// keyIsPlaceholder also finds one that stands for a whole entry, such as
// ${ROLE:+role: admin}, which YAML has cut at its colon.
func keyIsPlaceholder(object *model.Object, path source.Path) bool {
	key := path.Key()
	return model.Placeholder(key) != "" || strings.Contains(key, "${") && strings.Contains(source.Get[string](object.Data, path...), "}")
}

// standsAlone reports an error that no other field can repair, and so holds for
// a partial object: a wrong type, a word outside an enum, a number out of range.
// Other text, and zero, may be stand-ins for what the missing part sets.
func (w *wording) standsAlone(p placed) bool {
	if p.Type == field.ErrorTypeTypeInvalid || p.Origin == server.OriginApply {
		return true
	}
	if len(p.absent) > 0 || p.borrowed || conditional.MatchString(p.Detail) {
		return false
	}
	switch value, _ := p.path.Lookup(w.object.Data); value := value.(type) {
	case string:
		return p.Type == field.ErrorTypeNotSupported && value != "" && p.part == source.Value
	case int64:
		return p.Type == field.ErrorTypeInvalid && value != 0 && outOfRange.MatchString(p.Detail)
	}
	return false
}

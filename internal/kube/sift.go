package kube

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/source"
)

// follows reports whether an error only follows from another fault, so that
// repairing that one would make it go away.
func (w *wording) follows(p placed, all []placed) bool {
	other := func(matches func(placed) bool) bool {
		return slices.ContainsFunc(all, func(q placed) bool { return q.Error != p.Error && matches(q) })
	}
	touched := func(names ...string) bool {
		mentions := func(path source.Path) bool {
			return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(path, any(name)) })
		}
		return slices.ContainsFunc(w.shape.lost, mentions) ||
			other(func(q placed) bool {
				return mentions(q.target()) && !isMismatch(q) && q.Type != field.ErrorTypeNotFound
			})
	}
	switch {
	case w.hangsOnLost(p):
		return true
	case strings.Contains(p.Detail, "rules were not checked"), strings.HasPrefix(p.Field, "status.storedVersions"),
		p.Field == "spec.version", strings.Contains(p.Detail, "contributed to estimated rule"):
		return len(all) > 1 || len(w.shape.faults) > 0
	case strings.Contains(p.Detail, "cost total for entire OpenAPIv3 schema"):
		return other(func(q placed) bool { return strings.Contains(q.Detail, "cost exceeds budget") })
	case p.borrowed, p.Detail == "invalid label selector":
		return other(func(q placed) bool {
			return !q.borrowed && q.Detail != p.Detail && q.path.HasPrefix(p.path) || !q.borrowed && p.borrowed && slices.Equal(q.path, p.path)
		})
	case p.Type == field.ErrorTypeNotFound:
		// The server forgets a volume or claim that has any fault of its own.
		return touched("volumes", "volumeClaimTemplates", "resourceClaims")
	case isMismatch(p):
		return touched("selector", "labels")
	}
	return false
}

func isMismatch(p placed) bool { return strings.Contains(p.Detail, "`selector` does not match") }

// hangsOnLost reports whether an error is about a value that had to be dropped,
// guessed or left as a placeholder, or about a rule that ties it to a neighbour.
func (w *wording) hangsOnLost(p placed) bool {
	target := p.target()
	return slices.ContainsFunc(w.shape.lost, func(lost source.Path) bool {
		if target.HasPrefix(lost) || lost.HasPrefix(target) && (len(target) > 0 || w.custom) {
			return true
		}
		name := lost.Key()
		return name != "" && target.HasPrefix(lost.Parent().Parent()) && strings.Contains(strings.ToLower(p.Detail), strings.ToLower(name)) &&
			(p.Type == field.ErrorTypeRequired || p.Type == field.ErrorTypeForbidden || len(p.absent) > 0)
	})
}

// isPlaceholder reports whether an error is about text that is filled in later.
func (w *wording) isPlaceholder(p placed) bool {
	if len(p.absent) > 0 {
		return false
	}
	if p.part == source.Key {
		return model.Placeholder(p.path.Key()) != ""
	}
	held := func(_ source.Path, value any) bool {
		text, _ := value.(string)
		return model.Placeholder(text) != ""
	}
	value, _ := p.path.Lookup(w.shape.repaired)
	if !isCollection(value) {
		// Braces in a schema's rule or pattern are that language's own.
		return held(nil, value) && p.Type != field.ErrorTypeForbidden
	}
	// A CRD's rule over a whole map can turn on any value in it.
	_, found := search(w.shape.repaired, p.path, held)
	return found && w.custom && p.Type == field.ErrorTypeInvalid
}

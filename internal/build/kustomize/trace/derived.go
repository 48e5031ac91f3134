package trace

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// derived finds the transformer or replacement that computed a field. written is
// the last writer of the field, if it has one.
func (t *tracer) derived(path source.Path, part source.Part, value any, written *claim) (blame, bool) {
	for order := len(t.Touches) - 1; order > 0 && (written == nil || order > written.order); order-- {
		s := t.Touches[order].Outcome
		if s.Dropped {
			continue
		}
		if s.Field == "replacements" {
			if location, replaced := t.replacement(s, path, part); replaced {
				return blame{Location: location, order: order}, true
			}
		}
		for _, effect := range s.Effects {
			if location, changed := t.effect(effect, path, part, value, written); changed {
				if written != nil {
					location.Via = append(slices.Clip(location.Via), source.Related{Span: written.At().Span, Message: "sets the value that this changes"})
				}
				return blame{Location: location, order: order}, true
			}
		}
	}
	if written != nil {
		return t.variable(*written)
	}
	return blame{}, false
}

func (t *tracer) effect(e steps.Entry, path source.Path, part source.Part, value any, written *claim) (source.Location, bool) {
	text, key := steps.TextAt(value), path.Key()
	switch e.Field {
	case "namespace":
		isNamespace := key == "namespace" || path.String() == "metadata.name" && t.ID().Kind == "Namespace"
		return when(isNamespace && text == e.Text(), e, source.Value)
	case "namePrefix", "nameSuffix":
		location, blamed := when(path.String() == "metadata.name" && written != nil && spoilsName(e, written.Text(), text), e, source.Value)
		return location.AtMost(source.Derived), blamed
	case "labels":
		return t.effect(e.Child("pairs").As("commonLabels"), path, part, value, written)
	case "commonLabels", "commonAnnotations":
		inAnnotations := path.Parent().Key() == "annotations"
		_, isSet := e.Fields()[key]
		return when(isSet && !source.IsCollection(value) && e.Text(key) == text && (!inAnnotations || e.Field == "commonAnnotations"), e.Child(key), part)
	case "replicas":
		return when(key == "replicas" && e.Text("count") == text, e.Child("count"), source.Value)
	case "images":
		return imageEffect(e, text, written)
	}
	return source.Location{}, false
}

func when(condition bool, e steps.Entry, part source.Part) (source.Location, bool) {
	if !condition {
		return source.Location{}, false
	}
	return e.Origin.Locate(nil, part), true
}

// nameLimits are the longest names that a CronJob, a Service and most kinds take.
var nameLimits = []int{52, validation.DNS1035LabelMaxLength, validation.DNS1123SubdomainMaxLength}

// spoilsName reports whether a prefix or suffix, rather than the name as written,
// is what can make the built name invalid.
func spoilsName(affix steps.Entry, written, built string) bool {
	if len(validation.IsDNS1123Subdomain(written)) > 0 || !strings.Contains(built, affix.Text()) {
		return false
	}
	joined := affix.Text() + "a"
	if affix.Field == "nameSuffix" {
		joined = "a" + affix.Text()
	}
	return len(validation.IsDNS1035Label(joined)) > 0 ||
		slices.ContainsFunc(nameLimits, func(limit int) bool { return len(written) <= limit && len(built) > limit })
}

func imageEffect(e steps.Entry, image string, written *claim) (source.Location, bool) {
	if written == nil || !strings.HasPrefix(written.Text(), e.Text("name")) && !strings.HasPrefix(image, e.Text("name")) {
		return source.Location{}, false
	}
	for _, field := range []string{"digest", "tagSuffix", "newTag", "newName"} {
		if part := e.Text(field); part != "" && strings.Contains(image, part) {
			return e.At(field).AtMost(source.Derived), true
		}
	}
	return source.Location{}, false
}

package quotas

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/admit"
)

// A bound is one number of a LimitRange, in a LimitRange of its own. The plugin's
// errors name neither the container nor the field, so each is asked alone.
type bound struct {
	alone    *corev1.LimitRange
	of       corev1.LimitType
	resource string
	// list is "requests" or "limits", whichever it mainly bounds.
	list string
	at   source.Path
}

func boundsOf(limits *corev1.LimitRange) (bounds []bound) {
	for i, item := range limits.Spec.Limits {
		add := func(field, list string, amounts corev1.ResourceList, alone func(corev1.ResourceList) corev1.LimitRangeItem) {
			for _, name := range slices.Sorted(maps.Keys(amounts)) {
				single := alone(corev1.ResourceList{name: amounts[name]})
				single.Type = item.Type
				bounds = append(bounds, bound{
					alone: &corev1.LimitRange{Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{single}}},
					of:    item.Type, resource: string(name), list: list, at: source.Path{"spec", "limits", i, field, string(name)},
				})
			}
		}
		add("min", "requests", item.Min, func(one corev1.ResourceList) corev1.LimitRangeItem { return corev1.LimitRangeItem{Min: one} })
		add("max", "limits", item.Max, func(one corev1.ResourceList) corev1.LimitRangeItem { return corev1.LimitRangeItem{Max: one} })
		add("maxLimitRequestRatio", "limits", item.MaxLimitRequestRatio, func(one corev1.ResourceList) corev1.LimitRangeItem {
			return corev1.LimitRangeItem{MaxLimitRequestRatio: one}
		})
	}
	return bounds
}

func (s *subject) outOfRange() (findings []model.Finding) {
	if s.pod == nil && s.claim == nil {
		return nil
	}
	reported := map[string]bool{}
	report := func(at source.Path, reason string, note source.Related) {
		if !reported[at.String()] {
			reported[at.String()] = true
			message := fmt.Sprintf("a LimitRange refuses %s: %s", s.Subject(), strings.Replace(reason, ".  No ", ", and no ", 1))
			findings = append(findings, s.refusal(ruleLimitRange, admit.Fault{Path: at, Message: message, Notes: []source.Related{note}})...)
		}
	}
	for _, limits := range s.limits.Ranges {
		for _, b := range boundsOf(limits.LimitRange) {
			s.checkBound(b, func(at source.Path, err error) {
				report(at, err.Error(), admit.NoteAt(limits.Object, b.at, "sets that bound"))
			})
		}
	}
	if s.pod == nil {
		return findings
	}
	for _, c := range s.containers() {
		for _, name := range slices.Sorted(maps.Keys(c.Resources.Requests)) {
			request, limit := c.Resources.Requests[name], c.Resources.Limits[name]
			at := c.resources.Child("requests", string(name))
			if _, limited := c.Resources.Limits[name]; !limited || !s.Writes(at) || s.Writes(c.resources.Child("limits", string(name))) {
				continue
			}
			// The server validates the pod once it has the default.
			if request.Cmp(limit) > 0 {
				report(at, fmt.Sprintf("the %s request of %s is above the default limit of %s", name, &request, &limit), s.defaultNote(string(name)))
			}
		}
	}
	return findings
}

func (s *subject) checkBound(b bound, refuse func(source.Path, error)) {
	switch {
	case s.claim != nil:
		if err := limitranger.PersistentVolumeClaimValidateLimitFunc(b.alone, s.claim); err != nil {
			refuse(source.Path{"spec", "resources", "requests", b.resource}, err)
		}
	case b.of == corev1.LimitTypeContainer:
		for _, c := range s.containers() {
			if err := limitranger.PodValidateLimitFunc(b.alone, c.alone); err != nil {
				refuse(s.amountAt(c.resources, b.list, b.resource), err)
			}
		}
	default:
		if err := limitranger.PodValidateLimitFunc(b.alone, s.pod); err != nil {
			refuse(s.largestAt(b.list, b.resource), err)
		}
	}
}

// defaultNote points at what gives a default limit. A maximum alone does.
func (s *subject) defaultNote(resource string) source.Related {
	for _, field := range []string{"default", "max"} {
		for _, limits := range s.limits.Ranges {
			for i, item := range limits.Spec.Limits {
				at := source.Path{"spec", "limits", i, field, resource}
				if _, has := at.Lookup(limits.Object.Data); has && item.Type == corev1.LimitTypeContainer {
					return admit.NoteAt(limits.Object, at, "gives that limit to a container that sets none")
				}
			}
		}
	}
	return source.Related{Message: "a container that sets no limit gets the LimitRange's"}
}

package admit

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// Limits are the LimitRanges of one namespace.
type Limits struct {
	Ranges []LimitRange
	// Unsure is set when their defaults are not known: one is not whole, or two give
	// different ones, of which the server takes either.
	Unsure bool
}

// A LimitRange is decoded and defaulted.
type LimitRange struct {
	*corev1.LimitRange
	Object *model.Object
}

type limitsKey struct{ place place }

// Limits returns those of an object's namespace.
func (c *Cluster) Limits(member model.Member) Limits {
	ranges := c.Beside(member, "", "LimitRange")
	if len(ranges) == 0 {
		return Limits{}
	}
	return model.Across(c.whole, limitsKey{placeOf(member)}, func() (limits Limits) {
		defaults := [2]map[corev1.ResourceName]resource.Quantity{{}, {}}
		for _, written := range ranges {
			typed, ok := Typed[*corev1.LimitRange](written.Object)
			if !ok {
				limits.Unsure = true
				continue
			}
			limits.Ranges = append(limits.Ranges, LimitRange{typed, written.Object})
			for _, item := range typed.Spec.Limits {
				for i, list := range []corev1.ResourceList{item.Default, item.DefaultRequest} {
					for name, amount := range list {
						earlier, has := defaults[i][name]
						defaults[i][name], limits.Unsure = amount, limits.Unsure || has && !earlier.Equal(amount)
					}
				}
			}
		}
		return limits
	})
}

// Default gives a pod's containers the requests and limits that they lack.
func (l Limits) Default(pod *core.Pod) {
	for _, limits := range l.Ranges {
		_ = limitranger.PodMutateLimitFunc(limits.LimitRange, pod) // it has no way to fail
	}
}

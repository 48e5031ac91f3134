package quotas

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/apiserver/pkg/quota/v1/generic"
	evaluators "k8s.io/kubernetes/pkg/quota/v1/evaluator/core"
	"k8s.io/utils/clock"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/admit"
)

// overQuota reports what a quota refuses however little of it is in use.
func (s *subject) overQuota(written *model.Object) (findings []model.Finding) {
	limit, ok := admit.Typed[*corev1.ResourceQuota](written)
	if !ok || written == s.From.Object || admit.HasPlaceholder(written.Data["spec"]) || !s.mayCount(limit) || s.hasUnknownScope(limit) {
		return nil
	}
	limit.Status.Hard = limit.Spec.Hard
	evaluator, object := s.evaluator()
	if matches, err := evaluator.Matches(limit, object); err != nil || !matches {
		return nil
	}
	usage, err := evaluator.Usage(object)
	if err != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(limit.Spec.Hard)) {
		faults := s.unstated(evaluator, name)
		if len(faults) == 0 {
			faults = s.excess(name, usage[name], limit.Spec.Hard[name])
		}
		for _, fault := range faults {
			fault.Message = fmt.Sprintf("a ResourceQuota refuses %s: %s", s.Subject(), fault.Message)
			fault.Notes = []source.Related{admit.NoteAt(written, source.Path{"spec", "hard", string(name)}, "sets that quota")}
			findings = append(findings, s.refusal(ruleQuota, fault)...)
		}
	}
	return findings
}

// mayCount spares other kinds the search for their CRD: one object can only pass a count of 0.
func (s *subject) mayCount(limit *corev1.ResourceQuota) bool {
	return s.pod != nil || s.claim != nil || s.service != nil ||
		slices.ContainsFunc(slices.Collect(maps.Values(limit.Spec.Hard)), func(hard resource.Quantity) bool { return hard.IsZero() }) && s.Resource().Namespaced
}

// hasUnknownScope is true where the cluster's default priority class, or a placeholder, decides.
func (s *subject) hasUnknownScope(limit *corev1.ResourceQuota) bool {
	if s.pod == nil || s.pod.Spec.PriorityClassName != "" && model.Placeholder(s.pod.Spec.PriorityClassName) == "" || limit.Spec.ScopeSelector == nil {
		return false
	}
	return slices.ContainsFunc(limit.Spec.ScopeSelector.MatchExpressions, func(scope corev1.ScopedResourceSelectorRequirement) bool {
		return scope.ScopeName == corev1.ResourceQuotaScopePriorityClass
	})
}

// countedByName are the core resources whose quota may leave out "count/".
var countedByName = []corev1.ResourceName{corev1.ResourceConfigMaps, corev1.ResourceQuotas, corev1.ResourceReplicationControllers, corev1.ResourceSecrets}

func (s *subject) evaluator() (quota.Evaluator, runtime.Object) {
	switch {
	case s.pod != nil:
		return evaluators.NewPodEvaluator(nil, clock.RealClock{}), s.pod
	case s.claim != nil:
		return evaluators.NewPersistentVolumeClaimEvaluator(nil), s.claim
	case s.service != nil:
		return evaluators.NewServiceEvaluator(nil), s.service
	}
	counted, alias := s.Resource().GroupResource(), corev1.ResourceName("")
	if counted.Group == "" && slices.Contains(countedByName, corev1.ResourceName(counted.Resource)) {
		alias = corev1.ResourceName(counted.Resource)
	}
	return generic.NewObjectCountEvaluator(counted, nil, alias), nil
}

// inContainer returns the list and the key in a container's resources that a quota's name is for.
func inContainer(name corev1.ResourceName) (list, key string) {
	if key, isLimit := strings.CutPrefix(string(name), "limits."); isLimit {
		return "limits", key
	}
	return "requests", strings.TrimPrefix(string(name), "requests.")
}

func (s *subject) unstated(evaluator quota.Evaluator, name corev1.ResourceName) (faults []admit.Fault) {
	if s.pod == nil {
		return nil
	}
	list, key := inContainer(name)
	for _, c := range s.containers() {
		if evaluator.Constraints([]corev1.ResourceName{name}, c.alone) != nil {
			faults = append(faults, admit.Fault{
				Path: c.resources.Child(list, key), Message: fmt.Sprintf("container %q must set %s.%s", c.Name, list, key),
				Help: "set it, or give the namespace a LimitRange with a default",
			})
		}
	}
	return faults
}

func (s *subject) excess(name corev1.ResourceName, used, hard resource.Quantity) []admit.Fault {
	if used.Cmp(hard) > 0 {
		return []admit.Fault{{Path: s.usedAt(name), Message: fmt.Sprintf("one alone takes %s of %s, and the namespace has %s", &used, name, &hard)}}
	}
	replicas, all := s.replicas(), used.DeepCopy()
	if all.Mul(replicas); all.Cmp(hard) > 0 {
		return []admit.Fault{{Path: s.usedAt(name), Message: fmt.Sprintf("%d replicas take %s of %s, and the namespace has %s", replicas, &all, name, &hard)}}
	}
	return nil
}

// replicas returns how many of the object surely exist at once.
func (s *subject) replicas() int64 {
	if !s.IsMade() || s.From.Group() != "apps" {
		return 1
	}
	for _, scaler := range slices.Concat(s.cluster.Beside(s.From, "autoscaling", "HorizontalPodAutoscaler"), s.cluster.Beside(s.From, "keda.sh", "ScaledObject")) {
		if source.Get[string](scaler.Data, "spec", "scaleTargetRef", "name") == s.From.Name() {
			return 1
		}
	}
	return max(source.Get[int64](s.From.Data, "spec", "replicas"), 1)
}

func (s *subject) usedAt(name corev1.ResourceName) source.Path {
	switch {
	case s.pod != nil && name != corev1.ResourcePods && !strings.HasPrefix(string(name), "count/"):
		return s.largestAt(inContainer(name))
	case s.claim != nil && strings.HasSuffix(string(name), string(corev1.ResourceRequestsStorage)):
		return source.Path{"spec", "resources", "requests", "storage"}
	case name == corev1.ResourceServicesLoadBalancers || name == corev1.ResourceServicesNodePorts:
		return source.Path{"spec", "type"}
	}
	return nil
}

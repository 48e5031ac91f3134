// Package quotas reports what the LimitRanges and ResourceQuotas of a namespace refuse.
package quotas

import (
	"cmp"
	"slices"

	"golang.org/x/tools/go/analysis"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/admit"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var (
	ruleLimitRange = model.Documented("limit-range")
	ruleQuota      = model.Documented("resource-quota")
)

// Analyzer reports the rules limit-range and resource-quota.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "quotas",
	Doc:      "report objects that a LimitRange or ResourceQuota of their namespace refuses",
	Requires: []*analysis.Analyzer{objects.Analyzer, objects.Together},
	Run:      run,
}, ruleLimitRange, ruleQuota)

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	cluster := admit.Of(in.Cluster, in.Server)
	for _, object := range in.Objects {
		member := model.Member{Object: object, Unit: in.Unit}
		limits, quotas := cluster.Limits(member), cluster.Beside(member, "", "ResourceQuota")
		if len(limits.Ranges)+len(quotas) == 0 && !limits.Unsure {
			continue
		}
		for _, request := range cluster.Requests(member) {
			s := &subject{Request: request, cluster: cluster, limits: limits, isWhole: in.Cluster.IsWhole()}
			if request.IsPod() && limits.Unsure {
				scope.Report(pass, admit.Gap(cluster.Beside(member, "", "LimitRange")[0], source.Path{"metadata", "name"},
					"pods are not checked against this namespace's limits and quotas, because the defaults of its LimitRanges differ or are not known"))
				continue
			}
			if s.decode() {
				scope.Report(pass, s.outOfRange()...)
				for _, quota := range quotas {
					scope.Report(pass, s.overQuota(quota.Object)...)
				}
			}
		}
	}
	return nil, nil
}

// A subject is a request in a namespace with limits or quotas.
type subject struct {
	*admit.Request
	cluster *admit.Cluster
	limits  admit.Limits
	// isWhole is false if a unit that could not be built may hold a further LimitRange.
	isWhole bool
	// At most one of these is set. A pod has the LimitRanges' defaults.
	pod     *core.Pod
	claim   *core.PersistentVolumeClaim
	service *core.Service
}

// decode fails for an object that the rules on its fields refuse.
func (s *subject) decode() (ok bool) {
	if s.Sent.APIVersion() != "v1" {
		return true
	}
	switch s.Sent.Kind() {
	case "Pod":
		if s.pod, ok = s.DecodeInternal().(*core.Pod); ok {
			s.limits.Default(s.pod)
		}
	case "PersistentVolumeClaim":
		s.claim, ok = s.DecodeInternal().(*core.PersistentVolumeClaim)
	case "Service":
		s.service, ok = s.DecodeInternal().(*core.Service)
	default:
		return true
	}
	return ok
}

func (s *subject) refusal(rule *model.Rule, fault admit.Fault) []model.Finding {
	if s.pod != nil && !s.isWhole && !s.Writes(fault.Path) {
		return admit.AtMost(model.Warning, s.Refusal(rule, fault))
	}
	return s.Refusal(rule, fault)
}

// A container is one of the pod's, in a pod of its own.
type container struct {
	*core.Container
	resources source.Path
	alone     *core.Pod
}

func (s *subject) containers() (containers []container) {
	add := func(list string, members []core.Container) {
		for i := range members {
			alone := &core.Pod{Spec: core.PodSpec{Containers: members[i : i+1], Resources: s.pod.Spec.Resources}}
			containers = append(containers, container{&members[i], source.Path{"spec", list, i, "resources"}, alone})
		}
	}
	add("initContainers", s.pod.Spec.InitContainers)
	add("containers", s.pod.Spec.Containers)
	return containers
}

// amountAt returns the field that gives a request or limit. A request that is not
// written is the limit, and the other way round a written request is what to change.
func (s *subject) amountAt(resources source.Path, list, name string) source.Path {
	for _, each := range []string{list, "requests", "limits"} {
		if at := resources.Child(each, name); s.Writes(at) {
			return at
		}
	}
	return resources.Child(list, name)
}

// largestAt returns the field of the container that has most of a resource.
func (s *subject) largestAt(list, name string) source.Path {
	if at := (source.Path{"spec", "resources", list, name}); s.Writes(at) {
		return at
	}
	amountOf := func(c container) float64 {
		amount := c.Resources.Requests[core.ResourceName(name)]
		if list == "limits" {
			amount = c.Resources.Limits[core.ResourceName(name)]
		}
		return amount.AsApproximateFloat64()
	}
	containers := s.containers()
	if len(containers) == 0 {
		return source.Path{"spec"}
	}
	return s.amountAt(slices.MaxFunc(containers, func(a, b container) int { return cmp.Compare(amountOf(a), amountOf(b)) }).resources, list, name)
}

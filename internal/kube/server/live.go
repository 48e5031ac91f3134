package server

import (
	"cmp"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/runtime"
	serviceutil "k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
)

// settle does to a stored object what the cluster has done by the time of an update.
// Where the cluster chose a value that the next manifest spells out, it is taken to
// have chosen that one, since this is how people pin what they have.
func settle(live, wanted runtime.Object) {
	switch live := live.(type) {
	case *core.Service:
		settleService(&live.Spec, &wanted.(*core.Service).Spec)
	case *core.PersistentVolumeClaim:
		next := wanted.(*core.PersistentVolumeClaim).Spec
		live.Status.Phase, live.Status.Capacity = core.ClaimBound, live.Spec.Resources.Requests
		live.Spec.VolumeName = cmp.Or(live.Spec.VolumeName, next.VolumeName, "bound-volume")
		live.Spec.StorageClassName = cmp.Or(live.Spec.StorageClassName, next.StorageClassName)
	case *core.Pod:
		next := wanted.(*core.Pod).Spec
		live.Spec.NodeName = cmp.Or(live.Spec.NodeName, next.NodeName)
		if live.Spec.ServiceAccountName == "" && next.ServiceAccountName == "default" {
			live.Spec.ServiceAccountName = next.ServiceAccountName
		}
	case *apiextensions.CustomResourceDefinition:
		live.Status.AcceptedNames = live.Spec.Names
		apiextensions.SetCRDCondition(live, apiextensions.CustomResourceDefinitionCondition{Type: apiextensions.Established, Status: apiextensions.ConditionTrue})
	}
}

func settleService(live, next *core.ServiceSpec) {
	if live.Type == core.ServiceTypeExternalName {
		return
	}
	if live.HealthCheckNodePort == lastNodePort { // which allocate gave it
		live.HealthCheckNodePort = cmp.Or(next.HealthCheckNodePort, lastNodePort)
	}
	if live.ClusterIP != "" {
		return
	}
	families := slices.Concat(live.IPFamilies, next.IPFamilies)
	switch {
	case next.ClusterIP != "" && next.ClusterIP != core.ClusterIPNone:
		live.ClusterIP = next.ClusterIP
	case len(families) > 0 && families[0] == core.IPv6Protocol:
		live.ClusterIP = "fd00::10"
	default:
		live.ClusterIP = "10.96.0.10"
	}
	live.ClusterIPs = []string{live.ClusterIP}
}

// keepAllocated carries over what the server's Service storage does before it
// validates an update. That code is private.
func keepAllocated(sent, live *core.Service) {
	now, was := &sent.Spec, &live.Spec
	if now.Type == core.ServiceTypeExternalName || was.Type == core.ServiceTypeExternalName {
		allocate(sent)
		return
	}
	now.ClusterIP = cmp.Or(now.ClusterIP, was.ClusterIP)
	if len(now.ClusterIPs) == 0 || slices.Equal(now.ClusterIPs, was.ClusterIPs) {
		if now.ClusterIPs = was.ClusterIPs; now.ClusterIP != was.ClusterIP {
			now.ClusterIPs = []string{now.ClusterIP}
		}
	}
	if len(now.IPFamilies) == 0 {
		now.IPFamilies = was.IPFamilies
	}
	if now.IPFamilyPolicy == nil && (len(now.IPFamilies) < len(was.IPFamilies) || len(now.ClusterIPs) < len(was.ClusterIPs)) {
		now.IPFamilyPolicy = new(core.IPFamilyPolicySingleStack)
	}
	if serviceutil.NeedsHealthCheck(sent) {
		now.HealthCheckNodePort = cmp.Or(now.HealthCheckNodePort, was.HealthCheckNodePort, lastNodePort)
	}
}

package server

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"
	serviceutil "k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
)

// The default of the server's --service-node-port-range.
const firstNodePort, lastNodePort = 30000, 32767

// allocate fills in what the server's Service storage does before validation.
// That code is tied to etcd, so it cannot be called.
func allocate(service *core.Service) {
	spec := &service.Spec
	if spec.ClusterIP != "" && len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	if serviceutil.NeedsHealthCheck(service) && spec.HealthCheckNodePort == 0 {
		spec.HealthCheckNodePort = lastNodePort
	}
}

// checkAllocation gives the allocator's objections that hold on any server,
// and a warning for the one that holds unless the cluster is set up otherwise.
func checkAllocation(service *core.Service) (rejections field.ErrorList, warnings []string) {
	spec := &service.Spec
	if spec.Type == core.ServiceTypeExternalName {
		return nil, nil
	}
	singleStack := spec.ClusterIP != core.ClusterIPNone || len(spec.Selector) > 0
	if spec.IPFamilyPolicy != nil {
		singleStack = *spec.IPFamilyPolicy == core.IPFamilyPolicySingleStack
	}
	if singleStack && (len(spec.ClusterIPs) == 2 || len(spec.IPFamilies) == 2) {
		rejections = append(rejections, field.Required(field.NewPath("spec", "ipFamilyPolicy"),
			"must be RequireDualStack or PreferDualStack for two IP families"))
	}
	portOf := map[int32]int32{}
	for i, port := range spec.Ports {
		if port.NodePort <= 0 || port.NodePort > 65535 || spec.Type == core.ServiceTypeClusterIP {
			continue // validation has its own word on these
		}
		path := field.NewPath("spec", "ports").Index(i).Child("nodePort")
		if other, taken := portOf[port.NodePort]; taken && other != port.Port {
			rejections = append(rejections, field.Duplicate(path, port.NodePort))
		}
		portOf[port.NodePort] = port.Port
		if port.NodePort < firstNodePort || port.NodePort > lastNodePort {
			warnings = append(warnings, fmt.Sprintf("%s: %d is outside the range %d-%d, so it is refused unless the cluster widens that range",
				path, port.NodePort, firstNodePort, lastNodePort))
		}
	}
	return rejections, warnings
}

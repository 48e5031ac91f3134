package explain

import (
	"fmt"
	"strings"

	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// excuseStatefulSet turns into warnings what older servers did not check yet.
// No feature gate covers these. The object is stored, but its pods never start.
func excuseStatefulSet(release *api.Release, faults []Fault) {
	checkedSince := map[string]int{"spec.template.spec": 34, "spec.volumeClaimTemplates": 34, "spec.serviceName": 33}
	for i := range faults {
		fault := &faults[i]
		// These two were always checked.
		if key := fault.Path.Key(); fault.Class >= Warning || len(fault.Path) == 4 && (key == "restartPolicy" || key == "activeDeadlineSeconds") {
			continue
		}
		for prefix, since := range checkedSince {
			if release.Minor < since && strings.HasPrefix(fault.Path.String(), prefix) {
				fault.Class, fault.Help = Warning, fmt.Sprintf("Kubernetes %s stores the StatefulSet, but cannot create its pods", release)
			}
		}
	}
}

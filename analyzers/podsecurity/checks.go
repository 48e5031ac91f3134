package podsecurity

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// evaluators are the server's, and a twin whose results give each check's ID in the
// same order, since a result does not say which check it is from.
type evaluators struct{ checks, ids policy.Evaluator }

type evaluatorsKey struct{ minor int }

func evaluatorsOf(server *target.Server) evaluators {
	return target.Memo(server, evaluatorsKey{server.API.Minor}, func() evaluators {
		twins := policy.DefaultChecks()
		for _, check := range twins {
			for i := range check.Versions {
				check.Versions[i].CheckPod = func(*metav1.ObjectMeta, *corev1.PodSpec) policy.CheckResult {
					return policy.CheckResult{ForbiddenReason: string(check.ID)}
				}
			}
		}
		latest := psa.MajorMinorVersion(1, server.API.Minor)
		// Only a malformed list of checks is an error.
		checks, _ := policy.NewEvaluator(policy.DefaultChecks(), &latest)
		ids, _ := policy.NewEvaluator(twins, &latest)
		return evaluators{checks, ids}
	})
}

type checker struct {
	evaluators
	level psa.LevelVersion
}

type violation struct {
	id policy.CheckID
	policy.CheckResult
}

func (v violation) String() string {
	if v.ForbiddenDetail == "" {
		return v.ForbiddenReason
	}
	return v.ForbiddenReason + " (" + v.ForbiddenDetail + ")"
}

func (c checker) violations(pod *corev1.Pod) (violations []violation) {
	ids := c.ids.EvaluatePod(c.level, nil, nil)
	for i, result := range c.checks.EvaluatePod(c.level, &pod.ObjectMeta, &pod.Spec) {
		if !result.Allowed {
			violations = append(violations, violation{policy.CheckID(ids[i].ForbiddenReason), result})
		}
	}
	return violations
}

// fieldOf gives the name of the field that a check judges in a container or a
// pod's security context.
var fieldOf = map[policy.CheckID]string{
	"allowPrivilegeEscalation": "allowPrivilegeEscalation", "appArmorProfile": "appArmorProfile",
	"capabilities_baseline": "add", "capabilities_restricted": "capabilities",
	"hostPorts": "hostPort", "hostProbesAndHostLifecycle": "host", "privileged": "privileged",
	"procMount": "procMount", "procMount_restricted": "procMount", "runAsNonRoot": "runAsNonRoot", "runAsUser": "runAsUser",
	"seLinuxOptions": "seLinuxOptions", "seccompProfile_baseline": "seccompProfile", "seccompProfile_restricted": "seccompProfile",
	"sysctls": "sysctls", "windowsHostProcess": "hostProcess",
}

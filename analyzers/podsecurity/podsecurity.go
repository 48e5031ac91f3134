// Package podsecurity reports the pods that their namespace's Pod Security level refuses.
package podsecurity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	corev1 "k8s.io/api/core/v1"
	psa "k8s.io/pod-security-admission/api"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/admit"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var rule = model.Documented("pod-security")

// Analyzer reports the rule pod-security.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "podsecurity",
	Doc:      "report pods that the Pod Security level of their namespace refuses",
	Requires: []*analysis.Analyzer{objects.Analyzer, objects.Together},
	Run:      run,
}, rule)

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	cluster := admit.Of(in.Cluster, in.Server)
	if managed := admit.ManagedNamespace(in.Unit); managed != nil {
		scope.Report(pass, badLabels(managed)...)
	}
	for _, object := range in.Objects {
		member := model.Member{Object: object, Unit: in.Unit}
		if object.Kind() == "Namespace" && object.APIVersion() == "v1" {
			scope.Report(pass, badLabels(object)...)
		} else if namespace := cluster.Namespace(member.Namespace()); namespace != nil {
			if level, enforced := enforcedIn(namespace); enforced {
				for _, request := range cluster.Requests(member) {
					scope.Report(pass, refusals(in, request, namespace, level)...)
				}
			}
		}
	}
	return nil, nil
}

// enforcedIn speaks only for a label: the cluster's default is the server's own setting.
func enforcedIn(namespace *admit.Namespace) (level psa.LevelVersion, enforced bool) {
	if namespace.Unsure || namespace.Labels[psa.EnforceLevelLabel] == "" {
		return level, false
	}
	policy, faults := psa.PolicyToEvaluate(map[string]string{
		psa.EnforceLevelLabel: namespace.Labels[psa.EnforceLevelLabel], psa.EnforceVersionLabel: cmp.Or(namespace.Labels[psa.EnforceVersionLabel], psa.VersionLatest),
	}, psa.Policy{})
	return policy.Enforce, len(faults) == 0 && policy.Enforce.Level != psa.LevelPrivileged
}

func refusals(in *scope.Scope, request *admit.Request, namespace *admit.Namespace, level psa.LevelVersion) (findings []model.Finding) {
	if !request.IsPod() {
		return nil
	}
	pod, decoded := request.Decode().(*corev1.Pod)
	if !decoded {
		return nil // the rules on its fields say why
	}
	for _, fault := range faultsOf(pod, request, checker{evaluatorsOf(in.Server), level}) {
		fault.Message = fmt.Sprintf("the %s level refuses %s: %s", level.Level, request.Subject(), fault.Message)
		fault.Notes = append(fault.Notes, source.Related{
			Span: namespace.LabelAt(psa.EnforceLevelLabel), Message: fmt.Sprintf("enforces that level in the namespace %q", request.From.Namespace()),
		})
		findings = append(findings, request.Refusal(rule, fault)...)
	}
	return findings
}

var knownLabels = []string{psa.EnforceLevelLabel, psa.EnforceVersionLabel, psa.WarnLevelLabel, psa.WarnVersionLabel, psa.AuditLevelLabel, psa.AuditVersionLabel}

// badLabels reports the values for which the server refuses a Namespace, and the keys that it ignores.
func badLabels(namespace *model.Object) (findings []model.Finding) {
	report := func(key string, part source.Part, message string) model.Finding {
		finding := model.At(namespace.Origin.Locate(source.Path{"metadata", "labels", key}, part), rule, message)
		finding.About = namespace
		return finding
	}
	labels := admit.Texts(namespace.Data, "metadata", "labels")
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		value := labels[key]
		if !strings.HasPrefix(key, "pod") || model.AnyPlaceholder(key, value) {
			continue
		}
		if !slices.Contains(knownLabels, key) {
			if at := slices.IndexFunc(knownLabels, func(known string) bool { return suggest.IsSlip(key, known) }); at >= 0 {
				findings = append(findings, report(key, source.Key, fmt.Sprintf("Pod Security ignores the label %q; did you mean %q?", key, knownLabels[at])).AtMost(model.Warning))
			}
		} else if _, faults := psa.PolicyToEvaluate(map[string]string{key: value}, psa.Policy{}); len(faults) > 0 {
			findings = append(findings, report(key, source.Value, badValue(key, value)))
		}
	}
	return findings
}

func badValue(key, value string) string {
	if strings.HasSuffix(key, "-version") {
		return fmt.Sprintf(`%q is not a Pod Security version; write "latest", or one such as "v1.34"`, value)
	}
	if match, near := suggest.Nearest(value, []string{string(psa.LevelPrivileged), string(psa.LevelBaseline), string(psa.LevelRestricted)}); near {
		return fmt.Sprintf("%q is not a Pod Security level; did you mean %q?", value, match.Name)
	}
	return fmt.Sprintf("%q is not a Pod Security level; choose privileged, baseline or restricted", value)
}

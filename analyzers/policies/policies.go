// Package policies runs ValidatingAdmissionPolicies: those that a cluster has, and
// those that the settings name as a team's own rules.
package policies

import (
	"fmt"
	"slices"

	"golang.org/x/tools/go/analysis"
	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/admit"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var rule = model.Documented("admission-policy")

// Analyzer reports the rule admission-policy.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "policies",
	Doc:      "report objects that a ValidatingAdmissionPolicy of their cluster refuses",
	Requires: []*analysis.Analyzer{objects.Analyzer, objects.Together},
	Run:      run,
}, rule)

type boundKey struct{}

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	if len(in.Cluster.OfKind(bindingKind)) == 0 {
		return nil, nil
	}
	j := &judge{Scope: in, cluster: admit.Of(in.Cluster, in.Server)}
	j.each(model.Across(in.Cluster, boundKey{}, j.boundPolicies), func(p *policy, request *admit.Request, found objection) {
		if found.Unknown != "" {
			scope.Report(pass, p.gap(found))
		} else {
			scope.Report(pass, p.refusal(request, found)...)
		}
	})
	return nil, nil
}

// boundPolicies leaves out the bindings that only write to the audit log.
func (j *judge) boundPolicies() (policies []*policy) {
	bindings := j.cluster.Applied(admit.RegistrationGroup, bindingKind)
	for _, member := range j.cluster.Applied(admit.RegistrationGroup, policyKind) {
		p := newPolicy(member, bindings)
		if p == nil {
			continue
		}
		p.bindings = slices.DeleteFunc(p.bindings, func(b binding) bool { return !b.does(registration.Deny) && !b.does(registration.Warn) })
		if len(p.bindings) == 0 {
			continue
		}
		p.isUnknown = isFilledIn(member.Data["spec"]) || slices.ContainsFunc(p.bindings, func(b binding) bool { return admit.HasPlaceholder(b.Data["spec"]) })
		if kind := p.spec.ParamKind; kind != nil {
			group := schema.FromAPIVersionAndKind(kind.APIVersion, kind.Kind).Group
			p.params = slices.DeleteFunc(j.cluster.Applied(group, kind.Kind), func(m model.Member) bool { return !p.isParam(m.Object) })
		}
		p.compileOnDemand(j.Server)
		policies = append(policies, p)
	}
	return policies
}

// isFilledIn reports whether a policy has a placeholder in more than its messages.
func isFilledIn(spec any) (found bool) {
	source.Walk(spec, nil, func(path source.Path, value any) {
		text, isText := value.(string)
		found = found || isText && path.Key() != "message" && path.Key() != "messageExpression" && model.Placeholder(text) != ""
	})
	return found
}

func (b binding) does(action registration.ValidationAction) bool {
	return slices.Contains(b.spec.ValidationActions, action)
}

func (p *policy) refusal(request *admit.Request, found objection) []model.Finding {
	verb, denies := "warns of", found.binding.does(registration.Deny)
	if denies {
		verb = "refuses"
	}
	if found.Failed {
		found.Message = "its expression fails: " + found.Message
	}
	fault := p.fault(found, fmt.Sprintf("the policy %q %s %s: %s", p.Name(), verb, request.Subject(), found.Message))
	fault.Notes = append(fault.Notes, admit.NoteAt(found.binding.Object, source.Path{"metadata", "name"}, "binds the policy"))
	if found.Doubtful {
		fault.Notes = append(fault.Notes, source.Related{Message: "the expression reads a field that the server may fill in"})
	}
	// A deployer applies a unit again and again, so there the order makes no difference.
	mayComeFirst := request.From.Unit.Deployer == "" && (request.From.Unit.ID == p.Unit.ID || request.From.Unit.ID == found.binding.Unit.ID)
	if mayComeFirst && denies {
		fault.Notes = append(fault.Notes, source.Related{Message: "it is applied with the policy, so the first apply may get it in"})
	}
	findings := request.Refusal(rule, fault)
	if found.Doubtful || mayComeFirst || !denies {
		return admit.AtMost(model.Warning, findings)
	}
	return findings
}

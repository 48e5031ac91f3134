package policies

import (
	"encoding/json"
	"fmt"
	"sync"

	registration "k8s.io/api/admissionregistration/v1"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/admit"
	"github.com/kval-lint/kval-lint/internal/kube/server"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

const (
	policyKind  = "ValidatingAdmissionPolicy"
	bindingKind = "ValidatingAdmissionPolicyBinding"
)

// A policy is one with its bindings and what may be their parameters.
type policy struct {
	model.Member
	spec     *registration.ValidatingAdmissionPolicySpec
	bindings []binding
	params   []model.Member
	// program is compiled when a request first matches. It is nil for a policy that the
	// server would not store, which the rules on its fields report.
	program func() *admit.Program
	// isUnknown is set for a cluster's policy that another tool fills in.
	isUnknown bool
}

type binding struct {
	// Member is empty for the binding that a team's policy does without.
	model.Member
	spec registration.ValidatingAdmissionPolicyBindingSpec
}

// newPolicy returns nil for one that does not decode, or selects nothing.
func newPolicy(member model.Member, bindings []model.Member) *policy {
	typed, ok := admit.Typed[*registration.ValidatingAdmissionPolicy](member.Object)
	if !ok || typed.Spec.MatchConstraints == nil || len(typed.Spec.MatchConstraints.ResourceRules) == 0 {
		return nil
	}
	p := &policy{Member: member, spec: &typed.Spec}
	for _, other := range bindings {
		if source.Get[string](other.Data, "spec", "policyName") != member.Name() {
			continue
		}
		if bound, ok := admit.Typed[*registration.ValidatingAdmissionPolicyBinding](other.Object); ok {
			p.bindings = append(p.bindings, binding{other, bound.Spec})
		}
	}
	return p
}

type programKey string

// compileOnDemand shares the program between the clusters that have the same policy.
func (p *policy) compileOnDemand(cluster *target.Server) {
	p.program = sync.OnceValue(func() *admit.Program {
		text, _ := json.Marshal(p.Data["spec"]) // decoded data always encodes
		return target.Memo(cluster, programKey(text), func() *admit.Program {
			if !server.CanCompile(p.Data) {
				return nil
			}
			return admit.Compile(p.spec)
		})
	})
}

func (p *policy) isParam(object *model.Object) bool {
	return p.spec.ParamKind != nil && object.APIVersion() == p.spec.ParamKind.APIVersion && object.Kind() == p.spec.ParamKind.Kind
}

func (p *policy) gap(found objection) model.Finding {
	return admit.Gap(p.Member, found.Expression, fmt.Sprintf("the policy %q is not checked in full, because it depends on %s", p.Name(), found.Unknown))
}

func (p *policy) fault(found objection, message string) admit.Fault {
	fault := admit.Fault{Path: found.Field, Message: message, Notes: []source.Related{admit.NoteAt(p.Object, found.Expression, "is the policy's expression")}}
	if found.Failed {
		fault.Help = "set the field, or have the expression test for it with has()"
	}
	if found.params != nil {
		fault.Notes = append(fault.Notes, admit.NoteAt(found.params, source.Path{"metadata", "name"}, "gives its parameters"))
	}
	return fault
}

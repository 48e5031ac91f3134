package policies

import (
	"cmp"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/admit"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// An objection is a decision with the binding and the parameters that led to it.
type objection struct {
	admit.Decision
	binding binding
	params  *model.Object
}

// A judge runs policies on the objects of one unit.
type judge struct {
	*scope.Scope
	cluster *admit.Cluster
	budget  admit.Budget
}

// isExempt is true of what the server never shows to a policy, so that one can always be mended.
func isExempt(object *model.Object) bool {
	return object.Group() == admit.RegistrationGroup && slices.Contains([]string{policyKind, bindingKind, "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"}, object.Kind())
}

// each calls report with every objection to the unit's objects. The pods of an object
// that is itself refused are never made.
func (j *judge) each(policies []*policy, report func(*policy, *admit.Request, objection)) {
	for _, object := range j.Objects {
		if isExempt(object) {
			continue
		}
		requests := j.cluster.Requests(model.Member{Object: object, Unit: j.Unit})
		for _, p := range policies {
			for _, request := range requests {
				objections := j.objections(p, request)
				for _, found := range objections {
					report(p, request, found)
				}
				if !request.IsMade() && slices.ContainsFunc(objections, func(o objection) bool { return o.Unknown == "" }) {
					break
				}
			}
		}
	}
}

func (j *judge) objections(p *policy, request *admit.Request) (objections []objection) {
	may, unless := request.Matches(p.spec.MatchConstraints)
	if !may {
		return nil
	}
	for _, bound := range p.bindings {
		may, unlessBound := request.Matches(bound.spec.MatchResources)
		if !may || p.program() == nil && !p.isUnknown {
			continue
		}
		params, unlessFound := j.paramsOf(p, bound, request)
		if p.isUnknown {
			unlessFound = admit.UnknownValue
		}
		if unlessFound != "" {
			objections = append(objections, objection{Decision: admit.Decision{Expression: source.Path{"metadata", "name"}, Unknown: cmp.Or(unless, unlessBound, unlessFound)}})
			continue
		}
		for _, param := range params {
			var data map[string]any
			if param.Object != nil {
				data = j.paramData(param)
			}
			// A request that passes needs no note on whether the policy is for it.
			for _, decision := range p.program().Evaluate(j.Context, request, data, &j.budget) {
				decision.Unknown = cmp.Or(decision.Unknown, unless, unlessBound)
				objections = append(objections, objection{decision, bound, param.Object})
			}
		}
	}
	return objections
}

// paramData has the defaults that the server stored.
func (j *judge) paramData(param model.Member) map[string]any {
	if param.Unit == nil {
		param.Unit = &model.Unit{Deployment: &model.Deployment{}}
	}
	if requests := j.cluster.Requests(param); len(requests) > 0 && requests[0].Seen() != nil {
		return requests[0].Seen()
	}
	return param.Data
}

// paramsOf returns one empty member where params is null. That the repository has
// none proves nothing, whatever parameterNotFoundAction says.
func (j *judge) paramsOf(p *policy, bound binding, request *admit.Request) (found []model.Member, unless admit.Unknown) {
	ref := bound.spec.ParamRef
	if p.spec.ParamKind == nil || ref == nil {
		return []model.Member{{}}, ""
	}
	selector, err := metav1.LabelSelectorAsSelector(ref.Selector)
	if err != nil {
		return nil, admit.UnknownParams
	}
	for _, param := range p.params {
		if ref.Name != "" && param.Name() != ref.Name || ref.Name == "" && !selector.Matches(labels.Set(admit.Texts(param.Data, "metadata", "labels"))) {
			continue
		}
		if !j.isIn(param, cmp.Or(ref.Namespace, request.From.Namespace())) {
			continue
		}
		// Two copies of one object leave it open which is stored.
		differs := slices.ContainsFunc(found, func(other model.Member) bool {
			return other.Name() == param.Name() && !reflect.DeepEqual(other.Data, param.Data)
		})
		if param.Partial || differs || admit.HasPlaceholder(param.Data) {
			return nil, admit.UnknownValue
		}
		found = append(found, param)
	}
	if len(found) == 0 {
		return nil, admit.UnknownParams
	}
	return found, ""
}

// isIn reports whether parameters are in a namespace, or have none. Those beside a team's
// policy that name none are for every namespace.
func (j *judge) isIn(param model.Member, namespace string) bool {
	if param.Unit == nil {
		return param.Object.Namespace() == "" || param.Object.Namespace() == namespace
	}
	return param.Namespace() == namespace && namespace != "" || !j.cluster.ResourceOf(param.Object).Namespaced
}

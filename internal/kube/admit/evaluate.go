package admit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Budget counts the CEL cost of one unit against limits.PolicyCost.
type Budget struct{ spent int64 }

func (b *Budget) isSpent() bool { return b.spent > limits.PolicyCost }

// A Decision is a policy's objection to a request, or else why it could make none.
type Decision struct {
	// Expression is a path in the policy.
	Expression source.Path
	Unknown    Unknown
	// Field is what the expression read last, or empty.
	Field   source.Path
	Message string
	// Failed is set when the expression ended in an error, which Message then gives.
	Failed bool
	// Doubtful is set when it read a field that the server may fill in.
	Doubtful bool
}

// An evaluation is one request with one set of parameters.
type evaluation struct {
	*Program
	ctx       context.Context
	request   *Request
	params    runtime.Object
	namespace *corev1.Namespace
	budget    *Budget
	// unknown holds the needs that cannot be met.
	unknown needs
	// hasSecret keeps computed text, which could quote it, out of the messages.
	hasSecret bool
}

// Evaluate runs a policy on a request that it matches. It takes one expression at a
// time, where the server's validator takes them all, to tell which field each read.
func (p *Program) Evaluate(ctx context.Context, r *Request, params map[string]any, budget *Budget) (decisions []Decision) {
	if r.Seen() == nil {
		return nil // the rules on its fields say why
	}
	e := &evaluation{Program: p, ctx: ctx, request: r, budget: budget, unknown: needsUser, hasSecret: r.Sent.Kind() == "Secret" || params["kind"] == "Secret"}
	if params != nil {
		e.params = &unstructured.Unstructured{Object: params}
	}
	var known bool
	if e.namespace, known = r.namespaceObject(); !known {
		e.unknown |= needsNamespaceObject
	}
	if _, known = r.Namespace(); !known && r.Resource().Namespaced {
		e.unknown |= needsNamespaceName
	}
	if matches, decision := e.conditionsHold(); !matches {
		return decision
	}
	for i := range p.validations {
		decisions = append(decisions, e.validate(i)...)
	}
	return decisions
}

// conditionsHold has the server's order: one that is false outweighs one that fails.
func (e *evaluation) conditionsHold() (hold bool, decisions []Decision) {
	for i, condition := range e.conditions {
		at := source.Path{"spec", "matchConditions", i, "expression"}
		if unknown := e.lacks(e.conditionNeeds[i]); unknown != "" {
			decisions = []Decision{{Expression: at, Unknown: unknown}}
			continue
		}
		view := newView(e.request.Seen(), nil)
		switch result := e.run(condition, view.root, nil); {
		case view.readPlaceholder():
			decisions = []Decision{{Expression: at, Unknown: UnknownValue}}
		case result.EvalResult == types.False:
			return false, nil
		case result.Error != nil && decisions == nil:
			decisions = []Decision{e.failure(at, view.last(nil), view, result.Error)}
		}
	}
	return decisions == nil, slices.DeleteFunc(decisions, func(d Decision) bool { return d.Failed && e.ignoresFailure() })
}

func (e *evaluation) ignoresFailure() bool {
	return e.spec.FailurePolicy != nil && *e.spec.FailurePolicy == registration.Ignore
}

func (e *evaluation) lacks(wanted needs) Unknown {
	switch {
	case e.budget.isSpent():
		return UnknownCost
	case wanted&e.unknown&needsUser != 0:
		return UnknownUser
	case wanted&e.unknown != 0:
		return UnknownNamespace
	}
	return ""
}

func (e *evaluation) validate(i int) (decisions []Decision) {
	at := source.Path{"spec", "validations", i, "expression"}
	if unknown := e.lacks(e.validationNeeds[i]); unknown != "" {
		return []Decision{{Expression: at, Unknown: unknown}}
	}
	objects := func(result plugincel.EvaluationResult) bool {
		return result.EvalResult != types.True && (result.Error == nil || !e.ignoresFailure())
	}
	// The verdict is always that on the plain object. Views only find the field.
	if !objects(e.run(e.validations[i], e.request.Seen(), e.namespace)) || e.ctx.Err() != nil {
		return nil
	}
	refuses := func(view *view) bool {
		view.result = e.run(e.validations[i], view.root, e.namespace)
		return objects(view.result)
	}
	for _, culprit := range culprits(e.request.Seen(), refuses, e.budget) {
		view := culprit.view
		switch {
		case view.readPlaceholder():
			decisions = append(decisions, Decision{Expression: at, Unknown: UnknownValue})
		case view.result.Error != nil:
			decisions = append(decisions, e.failure(at, culprit.field, view, view.result.Error))
		default:
			decisions = append(decisions, Decision{Expression: at, Field: culprit.field, Doubtful: e.isDoubtful(view), Message: e.message(i, view)})
		}
	}
	return decisions
}

func (e *evaluation) isDoubtful(view *view) bool {
	return slices.ContainsFunc(view.reads, e.request.mayBeFilledIn)
}

func (e *evaluation) failure(at, field source.Path, view *view, err error) Decision {
	// The server's text starts with the whole expression, which a note points at.
	cause := err.Error()
	if _, after, found := strings.Cut(cause, "' resulted in error: "); found {
		cause = after
	}
	if e.hasSecret {
		cause = "its error is not shown, as it may quote a Secret"
	}
	return Decision{Expression: at, Field: field, Failed: true, Doubtful: e.isDoubtful(view), Message: oneLine(cause)}
}

// message has the server's fallbacks. Under a view, it speaks of the one item at fault.
func (e *evaluation) message(i int, view *view) string {
	computed := ""
	if e.messages[i].Program != nil && !e.hasSecret {
		if result := e.run(e.messages[i], view.root, e.namespace); result.EvalResult != nil {
			computed, _ = result.EvalResult.Value().(string)
		}
	}
	if len(computed) > celconfig.MaxEvaluatedMessageExpressionSizeBytes {
		computed = ""
	}
	validation := e.spec.Validations[i]
	return cmp.Or(oneLine(computed), oneLine(validation.Message), "failed expression: "+oneLine(validation.Expression))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// run evaluates one expression under the server's own limits of cost.
func (e *evaluation) run(expression plugincel.CompilationResult, object map[string]any, namespace *corev1.Namespace) plugincel.EvaluationResult {
	sent := &unstructured.Unstructured{Object: object}
	attributes := e.request.attributes(sent)
	versioned := &admission.VersionedAttributes{Attributes: attributes, VersionedObject: admission.NewLazyObject(sent), VersionedKind: attributes.GetKind()}
	request := plugincel.CreateAdmissionRequest(attributes, metav1.GroupVersionResource(attributes.GetResource()), metav1.GroupVersionKind(attributes.GetKind()))
	results, left, err := plugincel.NewCondition([]plugincel.CompilationResult{expression}).ForInput(e.compiler.CreateContext(e.ctx), versioned, request,
		plugincel.OptionalVariableBindings{VersionedParams: e.params}, namespace, celconfig.RuntimeCELCostBudget)
	e.budget.spent += celconfig.RuntimeCELCostBudget - left
	if err != nil {
		return plugincel.EvaluationResult{Error: err}
	}
	return results[0]
}

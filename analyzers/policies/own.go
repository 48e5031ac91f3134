package policies

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	registration "k8s.io/api/admissionregistration/v1"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/findings/config"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/admit"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/explain"
	"github.com/kval-lint/kval-lint/internal/kube/server"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// Own returns an analyzer whose rules are the policies that the settings name. The
// error joins a config.Mistake for each fault that the server would find in them.
func Own(named config.Policies) (*analysis.Analyzer, error) {
	var bindings, others []model.Member
	var mistakes []error
	for _, object := range named.Others {
		if object.Kind() == bindingKind {
			bindings, mistakes = append(bindings, model.Member{Object: object}), append(mistakes, mistakesIn(object)...)
		} else {
			others = append(others, model.Member{Object: object})
		}
	}
	var policies []*policy
	var declared []*model.Rule
	ruleOf := map[*policy]*model.Rule{}
	for _, own := range named.Rules {
		p, faults := newOwn(own.Policy, bindings, others)
		policies, declared, ruleOf[p], mistakes = append(policies, p), append(declared, own.Rule), own.Rule, append(mistakes, faults...)
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	return objects.Declare(&analysis.Analyzer{
		Name:     "ownpolicies",
		Doc:      "report objects that break the policies which the settings name",
		Requires: []*analysis.Analyzer{objects.Analyzer, objects.Together},
		Run: func(pass *analysis.Pass) (any, error) {
			in := scope.Of(pass)
			j := &judge{Scope: in, cluster: admit.Of(in.Cluster, in.Server)}
			enabled := slices.DeleteFunc(slices.Clone(policies), func(p *policy) bool { return !in.Enabled(ruleOf[p]) })
			j.each(enabled, func(p *policy, request *admit.Request, found objection) {
				scope.Report(pass, p.breach(ruleOf[p], request, found)...)
			})
			return nil, nil
		},
	}, declared...), nil
}

func newOwn(object *model.Object, bindings, others []model.Member) (*policy, []error) {
	if mistakes := mistakesIn(object); len(mistakes) > 0 {
		return nil, mistakes
	}
	mistake := func(message string, path ...any) []error {
		return []error{&config.Mistake{Span: object.Origin.Locate(path, source.Key).Span, Message: message}}
	}
	p := newPolicy(model.Member{Object: object}, bindings)
	var program *admit.Program
	if p != nil {
		program = admit.Compile(p.spec)
	}
	switch {
	case program == nil:
		return nil, mistake("this policy does not compile", "spec")
	case len(p.spec.Validations) == 0:
		return nil, mistake(`a rule needs "validations"`, "spec")
	case !slices.ContainsFunc(p.spec.MatchConstraints.ResourceRules, isForCreate):
		return nil, mistake("objects are judged as they are created, so a rule needs the operation CREATE", "spec", "matchConstraints", "resourceRules")
	case len(p.bindings) > 0:
	case p.spec.ParamKind != nil:
		return nil, mistake(`a policy with parameters needs them, and a binding with a "paramRef", in the files under "policies"`, "spec", "paramKind")
	default:
		p.bindings = []binding{{}}
	}
	for i, rule := range p.spec.MatchConstraints.ResourceRules {
		for j, resource := range rule.Resources {
			if slip := misnamed(rule.APIGroups, resource); slip != "" {
				return nil, mistake(slip, "spec", "matchConstraints", "resourceRules", i, "resources", j)
			}
		}
	}
	p.program = func() *admit.Program { return program }
	p.params = slices.DeleteFunc(slices.Clone(others), func(m model.Member) bool { return !p.isParam(m.Object) })
	return p, nil
}

// misnamed explains a resource that Kubernetes' own groups lack, if it can tell what
// was meant. The server takes such a policy, which then passes every object.
func misnamed(groups []string, resource string) string {
	if strings.ContainsAny(resource, "*/") || slices.ContainsFunc(groups, func(group string) bool { return group != "" && !api.IsBuiltInGroup(group) }) {
		return ""
	}
	var served []string
	var elsewhere *api.Kind
	for _, kind := range api.Newest().Kinds() {
		if slices.Contains(groups, kind.Group()) {
			served = append(served, kind.Resource)
		} else if kind.Resource == resource {
			elsewhere = kind
		}
	}
	if slices.Contains(served, resource) {
		return ""
	}
	if elsewhere != nil {
		return fmt.Sprintf("%q matches nothing here, because it is in the API group %q", resource, elsewhere.Group())
	}
	if near, isNear := suggest.Nearest(resource, served); isNear {
		return fmt.Sprintf("%q matches nothing; did you mean %q?", resource, near.Name)
	}
	return ""
}

func isForCreate(rule registration.NamedRuleWithOperations) bool {
	return slices.Contains(rule.Operations, registration.Create) || slices.Contains(rule.Operations, registration.OperationAll)
}

// mistakesIn judges a policy or binding as the stable version, whatever the cluster serves.
func mistakesIn(object *model.Object) (mistakes []error) {
	kind := api.AnyKind(admit.RegistrationGroup+"/v1", object.Kind())
	shape := explain.CheckShape(api.Newest(), kind.Type, object)
	for _, fault := range shape.Explain(server.Create(kind, shape.Repaired)) {
		if fault.Class != explain.Warning {
			mistakes = append(mistakes, &config.Mistake{Span: object.Origin.Locate(fault.Path, fault.Part).Span, Message: fault.String()})
		}
	}
	return mistakes
}

// breach has the rule's own level, since it judges the text and not what a cluster makes of it.
func (p *policy) breach(rule *model.Rule, request *admit.Request, found objection) []model.Finding {
	if found.Unknown != "" {
		return []model.Finding{p.gap(found)}
	}
	if found.Failed {
		return request.Finding(rule, p.fault(found, fmt.Sprintf("the rule's expression fails on this %s: %s", request.From.Kind(), found.Message)))
	}
	fault := p.fault(found, found.Message)
	fault.Help = config.HelpOf(p.Object)
	return request.Finding(rule, fault)
}

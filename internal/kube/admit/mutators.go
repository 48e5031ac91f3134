package admit

import (
	"encoding/json"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// RegistrationGroup is the API group of policies and webhooks.
const RegistrationGroup = "admissionregistration.k8s.io"

// A mutator changes requests before any is validated.
type mutator struct {
	object   *model.Object
	mayMatch func(*Request) bool
	// text is a policy's spec. A webhook does not show what it changes.
	text string
}

// mender returns what may mend a fault, and the level that is then left. That is a note
// where mending is likely: a policy names the field, or a webhook could fill it in.
func (r *Request) mender(fault Fault) (mender *model.Object, ceiling model.Level) {
	mutators, requests := r.cluster.mutators(), []*Request{r}
	if r.IsMade() && len(mutators) > 0 {
		requests = append(requests, &Request{From: r.From, Sent: r.From.Object, cluster: r.cluster})
	}
	for _, m := range mutators {
		if !slices.ContainsFunc(requests, m.mayMatch) {
			continue
		}
		if m.text == "" && r.lacks(fault) || m.text != "" && names(m.text, fault.Path) {
			return m.object, model.Note
		} else if mender == nil {
			mender = m.object
		}
	}
	return mender, model.Warning
}

// names reports whether text has one of the last two keys of a path, but for those of any pod.
func names(text string, path source.Path) bool {
	keys := slices.DeleteFunc(slices.Clone(path), func(step any) bool {
		_, isKey := step.(string)
		return !isKey || step == "spec" || step == "metadata" || step == "template" || step == "containers"
	})
	return len(keys) == 0 || slices.ContainsFunc(keys[max(len(keys)-2, 0):], func(key any) bool { return strings.Contains(text, key.(string)) })
}

func (c *Cluster) findMutators() (mutators []mutator) {
	for _, member := range c.Applied(RegistrationGroup, "MutatingWebhookConfiguration") {
		for _, hook := range source.Get[[]any](member.Data, "webhooks") {
			mutators = append(mutators, mutator{object: member.Object, mayMatch: constrainedBy(map[string]any{
				"resourceRules": source.Get[any](hook, "rules"), "namespaceSelector": source.Get[any](hook, "namespaceSelector"), "objectSelector": source.Get[any](hook, "objectSelector"),
			})})
		}
	}
	policy := func(member model.Member, mayMatch func(*Request) bool) {
		text, _ := json.Marshal(member.Data["spec"]) // decoded data always encodes
		mutators = append(mutators, mutator{member.Object, mayMatch, string(text)})
	}
	bindings := c.Applied(RegistrationGroup, "MutatingAdmissionPolicyBinding")
	for _, member := range c.Applied(RegistrationGroup, "MutatingAdmissionPolicy") {
		own := constrainedBy(source.Get[map[string]any](member.Data, "spec", "matchConstraints"))
		for _, binding := range bindings {
			if name := source.Get[string](binding.Data, "spec", "policyName"); name == member.Name() || model.Placeholder(name) != "" {
				bound := constrainedBy(source.Get[map[string]any](binding.Data, "spec", "matchResources"))
				policy(member, func(r *Request) bool { return own(r) && bound(r) })
			}
		}
	}
	for _, member := range slices.Concat(c.Applied("policies.kyverno.io", "MutatingPolicy"), c.Applied("policies.kyverno.io", "NamespacedMutatingPolicy")) {
		policy(member, constrainedBy(source.Get[map[string]any](member.Data, "spec", "matchConstraints")))
	}
	for _, member := range slices.Concat(c.Applied("kyverno.io", "ClusterPolicy"), c.Applied("kyverno.io", "Policy")) {
		for _, rule := range source.Get[[]any](member.Data, "spec", "rules") {
			if source.Get[any](rule, "mutate") != nil || source.Get[any](rule, "verifyImages") != nil {
				policy(member, listedIn(source.Get[any](rule, "match")))
			}
		}
	}
	for _, kind := range []string{"Assign", "AssignImage", "AssignMetadata", "ModifySet"} {
		for _, member := range c.Applied("mutations.gatekeeper.sh", kind) {
			policy(member, listedIn(member.Data["spec"]))
		}
	}
	return mutators
}

// constrainedBy takes every request if the constraints cannot be read.
func constrainedBy(constraints map[string]any) func(*Request) bool {
	var resources registration.MatchResources
	if HasPlaceholder(constraints) || runtime.DefaultUnstructuredConverter.FromUnstructured(constraints, &resources) != nil {
		return func(*Request) bool { return true }
	}
	return func(r *Request) bool {
		may, _ := r.Matches(&resources)
		return may
	}
}

// listedIn goes by the lists called "kinds", as Kyverno and Gatekeeper have them.
func listedIn(match any) func(*Request) bool {
	var kinds []string
	source.Walk(match, nil, func(path source.Path, value any) {
		if kind, isText := value.(string); isText && path.Parent().Key() == "kinds" {
			kinds = append(kinds, kind[strings.LastIndex(kind, "/")+1:])
		}
	})
	return func(r *Request) bool {
		return len(kinds) == 0 || slices.ContainsFunc(kinds, func(kind string) bool { return kind == r.Sent.Kind() || strings.ContainsAny(kind, "*?${") })
	}
}

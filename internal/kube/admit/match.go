package admit

import (
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// nameLabel is on every namespace.
const nameLabel = "kubernetes.io/metadata.name"

// An Unknown completes "it depends on ...", for what the repository does not show.
type Unknown string

// What may be unknown.
const (
	UnknownUser      Unknown = "who applies the object"
	UnknownNamespace Unknown = "a namespace that the repository does not show"
	UnknownParams    Unknown = "parameters that the repository does not show"
	UnknownValue     Unknown = "a value that is not known offline"
	UnknownVersion   Unknown = "an object's form in another version of its API"
	UnknownCost      Unknown = "more CEL than is run for one file or build"
)

// Matches reports whether a policy, binding or webhook may take the request. Unless
// that hangs on something unknown, it surely does. Nil takes every request.
func (r *Request) Matches(resources *registration.MatchResources) (may bool, unless Unknown) {
	if resources == nil {
		return true, ""
	}
	anyVersion := resources.MatchPolicy == nil || *resources.MatchPolicy == registration.Equivalent
	if len(resources.ResourceRules) > 0 && !r.meets(resources.ResourceRules, false) {
		if !anyVersion || !r.meets(resources.ResourceRules, true) {
			return false, ""
		}
		unless = UnknownVersion
	}
	if r.meets(resources.ExcludeResourceRules, anyVersion) {
		return false, ""
	}
	own := Texts(r.Sent.Data, "metadata", "labels")
	if r.isNamespace() {
		own[nameLabel] = r.Sent.Name()
	}
	may, sure := selects(resources.ObjectSelector, own, true)
	if !may {
		return false, ""
	} else if !sure {
		unless = UnknownValue
	}
	if r.isNamespace() {
		may, sure = selects(resources.NamespaceSelector, own, true)
	} else if r.Resource().Namespaced {
		known, areAll := r.namespaceLabels()
		may, sure = selects(resources.NamespaceSelector, known, areAll)
	}
	if may && !sure && unless == "" {
		unless = UnknownNamespace
	}
	return may, unless
}

func (r *Request) namespaceLabels() (known map[string]string, areAll bool) {
	name, isKnown := r.Namespace()
	if namespace := r.cluster.Namespace(name); namespace != nil && !namespace.Unsure {
		return namespace.Labels, true
	} else if isKnown {
		return map[string]string{nameLabel: name}, false
	}
	return nil, false
}

// selects matches a selector against labels, of which only some may be known.
func selects(selector *metav1.LabelSelector, known map[string]string, areAll bool) (may, sure bool) {
	if selector == nil {
		return true, true
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return true, false
	}
	requirements, _ := parsed.Requirements()
	sure = true
	for _, requirement := range requirements {
		if value, has := known[requirement.Key()]; !has && !areAll || model.Placeholder(value) != "" {
			sure = false
		} else if !requirement.Matches(labels.Set(known)) {
			return false, true
		}
	}
	return true, sure
}

func (r *Request) meets(list []registration.NamedRuleWithOperations, anyVersion bool) bool {
	return slices.ContainsFunc(list, func(named registration.NamedRuleWithOperations) bool {
		// The group comes first, since it needs no CRD.
		if !slices.Contains(named.APIGroups, "*") && !slices.Contains(named.APIGroups, r.Sent.Group()) {
			return false
		}
		matcher := rules.Matcher{Rule: named.RuleWithOperations, Attr: r.attributes(nil)}
		if anyVersion {
			matcher.Rule.APIVersions = []string{"*"}
		}
		return matcher.Matches() && (len(named.ResourceNames) == 0 || slices.Contains(named.ResourceNames, r.Sent.Name()))
	})
}

func (r *Request) attributes(object runtime.Object) admission.Attributes {
	kind := schema.FromAPIVersionAndKind(r.Sent.APIVersion(), r.Sent.Kind())
	return admission.NewAttributesRecord(object, nil, kind, r.namespaceSent(), r.Sent.Name(), r.Resource().GroupVersionResource, "",
		admission.Create, &metav1.CreateOptions{}, false, &user.DefaultInfo{})
}

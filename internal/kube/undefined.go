package kube

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// toolGroups are API groups whose documents only programs outside the cluster read.
var toolGroups = []string{
	"admission.k8s.io", "apiserver.k8s.io", "audit.k8s.io", "backstage.io", "chainsaw.kyverno.io", "cli.kyverno.io",
	"client.authentication.k8s.io", "config.k8s.io", "config.kubernetes.io", "ctlptl.dev", "eksctl.io", "k0sctl.k0sproject.io",
	"k3d.io", "kapp.k14s.io", "kbld.k14s.io", "kind.sigs.k8s.io", "kind.x-k8s.io", "kpt.dev", "krew.googlecontainertools.github.com",
	"kubeadm.k8s.io", "kuttl.dev", "meta.k8s.io", "scaffolder.backstage.io", "scorecard.operatorframework.io", "vendir.k14s.io",
}

// unstoredKinds live in built-in groups but are client settings or replies.
var unstoredKinds = []string{
	"APIGroup", "APIGroupList", "APIResourceList", "APIVersions", "Binding", "ComponentStatus", "Config", "ConversionReview",
	"DeleteOptions", "EncryptionConfig", "Eviction", "Policy", "Scale", "Status", "TokenRequest",
}

// plainWords leaves out the signs by which a script's template marks a gap, as in %s or THE_KIND.
var plainWords = regexp.MustCompile(`^[A-Za-z0-9 .-]+$`)

// basisOfUndefined tells a mistyped built-in kind from another tool's settings
// and from a custom resource whose CRD is elsewhere.
func basisOfUndefined(object *model.Object) Basis {
	group, kind := object.Group(), object.Kind()
	_, hasMetadata := object.Data["metadata"]
	switch {
	case model.AnyPlaceholder(object.APIVersion(), kind):
		return NoSchema
	case object.APIVersion() == "" || kind == "":
		return NotServed
	case slices.Contains(toolGroups, group), strings.HasSuffix(group, ".config.k8s.io"), isLocalConfig(object),
		group == "" && kind == "Template" && object.Data["objects"] != nil, // for "oc process"
		api.IsBuiltInGroup(group) && slices.Contains(unstoredKinds, kind):
		return OtherTool
	case misspellsBuiltInGroup(group, kind) && (hasMetadata || api.IsBuiltInGroup(group)):
		return NotServed
	case !hasMetadata:
		return OtherTool
	case api.IsBuiltInGroup(group) && (group != "" || object.APIVersion() == "v1"):
		return NotServed
	case !strings.Contains(group, "."):
		return OtherTool // a CRD's group always has a dot
	case !CanBeKind(kind) && plainWords.MatchString(kind):
		return NotServed
	}
	return NoSchema
}

// CanBeKind reports whether the server would let a CRD define a kind of this name.
func CanBeKind(name string) bool { return len(validation.IsDNS1035Label(strings.ToLower(name))) == 0 }

// misspellsBuiltInGroup reports whether kind is built in and group can only be
// a slip for one of Kubernetes' own.
func misspellsBuiltInGroup(group, kind string) bool {
	var groups []string
	for _, known := range api.KindsNamed(kind) {
		groups = append(groups, known.Group(), known.Group()+".k8s.io")
	}
	if len(groups) == 0 {
		return false
	}
	match, _ := suggest.Nearest(group, groups)
	return !strings.Contains(group, ".") || slices.Contains(groups, group) || match.Clear && strings.HasSuffix(group, ".k8s.io")
}

// isLocalConfig reports whether an object is marked as never being applied.
func isLocalConfig(object *model.Object) bool {
	return object.Annotation("config.kubernetes.io/local-config") == "true"
}

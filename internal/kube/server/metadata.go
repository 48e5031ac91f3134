package server

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/storage/names"
)

// A Naming is what a kind asks of its objects' names and namespaces.
type Naming struct {
	ClusterScoped bool
	// AnyName is set for a kind that no CRD defines but a server of its own, which
	// may take any name that fits in a URL.
	AnyName bool
}

// CreateMetadata validates metadata that is known to decode, as the server does
// whatever a custom resource's schema says.
func CreateMetadata(metadata any, naming Naming) Answer {
	var object metav1.PartialObjectMetadata
	if toTyped(map[string]any{"metadata": metadata}, &object) != nil {
		return Answer{}
	}
	meta := &object.ObjectMeta
	meta.Generation, meta.ManagedFields = 1, nil // the server sets them
	if prefix := meta.GenerateName; prefix != "" && meta.Name == "" {
		meta.Name = prefix[:min(len(prefix), names.MaxGeneratedNameLength)] + "xxxxx"
	}
	if meta.Namespace = cmp.Or(meta.Namespace, metav1.NamespaceDefault); naming.ClusterScoped {
		meta.Namespace = ""
	}
	checkName := validation.NameIsDNSSubdomain
	if naming.AnyName {
		checkName = func(name string, _ bool) []string { return content.IsPathSegmentName(name) }
	}
	var answer Answer
	answer.dropRepeatedOwners(meta)
	answer.Rejections = validation.ValidateObjectMeta(meta, !naming.ClusterScoped, checkName, field.NewPath("metadata"))
	return answer
}

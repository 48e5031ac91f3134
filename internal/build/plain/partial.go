package plain

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// podTemplateName marks the pods that Spark, Flink or Airflow complete and then create.
var podTemplateName = regexp.MustCompile(`(?i)pod[-_]?template`)

// A usage is what the rest of the repository tells about a file.
type usage struct {
	role              job.Role
	test              testUse
	nearKustomization bool
	// deployed is set when a deployer applies the file as it is.
	deployed bool
}

func (u usage) purpose() model.Purpose {
	switch {
	case u.role == job.Fragment || u.role == job.Leftover:
		return model.Purpose{Use: model.SwitchedOff, Evidence: "it is a patch that no kustomization lists"}
	case u.test == compared:
		return model.Purpose{Use: model.Fixture, Evidence: "a test compares with it, or gives it to a policy"}
	case u.test == refused:
		return model.Purpose{Use: model.Fixture, Evidence: "a test expects it to be refused"}
	}
	return model.Purpose{}
}

// markPartial finds the objects that are not meant to be whole, such as the
// input of "kubectl patch".
func markPartial(file *source.File, objects []*model.Object, use usage) {
	isPatch := use.role != job.Plain || inventory.IsCalledPatch(file.Path) || strings.Contains(file.Text, model.PatchDirective) &&
		slices.ContainsFunc(objects, func(object *model.Object) bool { return model.IsPatch(object.Data) })
	for _, object := range objects {
		isPodTemplate := object.Kind() == "Pod" && podTemplateName.MatchString(path.Base(file.Path))
		// A test's CRD stays whole, so that it still checks the test's resources.
		isTestStep := use.test == applied && object.Kind() != model.CRDKind
		object.Partial = isPatch || isStaticPod(file, object) || isPodTemplate || isTestStep || isSettings(object)
		object.MayBePatch = use.nearKustomization
	}
}

// isSettings reports a tool's own file, such as clusterctl's metadata.yaml. Its
// kind may have a CRD, if only because a generator made one, but it has no name.
func isSettings(object *model.Object) bool {
	_, hasMetadata := object.Data["metadata"]
	_, hasSpec := object.Data["spec"]
	return !hasMetadata && !hasSpec && strings.Contains(object.Group(), ".") && !api.IsBuiltInGroup(object.Group())
}

// kubeadmTarget matches the names under which kubeadm looks for its patches.
var kubeadmTarget = regexp.MustCompile(`^(kube-apiserver|kube-controller-manager|kube-scheduler|etcd|corednsdeployment)[^/]*$`)

// isStaticPod reports a patch for one of the pods that kubeadm writes.
func isStaticPod(file *source.File, object *model.Object) bool {
	return kubeadmTarget.MatchString(path.Base(file.Path)) && object.Namespace() == "kube-system" &&
		(object.Kind() == "Pod" || object.Name() == "coredns")
}

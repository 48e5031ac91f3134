package plain

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
)

// podTemplateName marks the pods that Spark, Flink or Airflow complete and then create.
var podTemplateName = regexp.MustCompile(`(?i)pod[-_]?template`)

// A usage is what the rest of the repository tells about a file.
type usage struct {
	role              job.Role
	test              testUse
	nearKustomization bool
}

// markPartial finds the objects that are not meant to be whole, such as the
// input of "kubectl patch".
func markPartial(file *source.File, objects []*model.Object, use usage) {
	isPatch := use.role == job.Fragment || strings.Contains(file.Text, model.PatchDirective) &&
		slices.ContainsFunc(objects, func(object *model.Object) bool { return model.IsPatch(object.Data) })
	for _, object := range objects {
		isPodTemplate := object.Kind() == "Pod" && podTemplateName.MatchString(path.Base(file.Path))
		// A test's CRD stays whole, so that it still checks the test's resources.
		isTestStep := use.test == applied && object.Kind() != model.CRDKind
		object.Partial = isPatch || isPodTemplate || isTestStep || isSettings(object)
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

package plain

import (
	"path"
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/source"
)

// podTemplateName marks the pods that Spark, Flink or Airflow complete and then create.
var podTemplateName = regexp.MustCompile(`(?i)pod[-_]?template`)

// markPartial finds the objects that are not meant to be whole, such as the
// input of "kubectl patch".
func markPartial(file *source.File, objects []*model.Object, role model.Role) {
	hasDirective := strings.Contains(file.Text, "$patch:")
	for _, object := range objects {
		// A custom resource with a directive more likely carries a patch than is one.
		isPatch := hasDirective && api.AnyKind(object.APIVersion(), object.Kind()) != nil
		isPodTemplate := object.Kind() == "Pod" && podTemplateName.MatchString(path.Base(file.Path))
		object.Partial = role == model.Fragment || isPatch || isPodTemplate
	}
}

package argocd

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var ruleTooLarge = model.Documented("too-large-to-apply")

const syncOptionsAnnotation = "argocd.argoproj.io/sync-options"

// checkSizes reports the objects that client-side apply cannot take: it copies
// each into an annotation, and the server limits those.
func (a application) checkSizes(unit *model.Unit, objects []*model.Object) {
	options := a.Spec().Get("syncPolicy", "syncOptions")
	if a.Unsure || model.Placeholder(strings.Join(options.Texts(), " ")) != "" {
		return
	}
	for _, object := range objects {
		if !appliedClientSide(object, options.Texts()) || model.IsEncrypted(object.Data) {
			continue
		}
		if copied, err := json.Marshal(object.Data); err == nil && len(copied) > validation.TotalAnnotationSizeLimitB {
			unit.Problems = append(unit.Problems, a.tooLarge(object, len(copied)))
		}
	}
}

func appliedClientSide(object *model.Object, appOptions []string) bool {
	annotations := source.Get[map[string]any](object.Data, "metadata", "annotations")
	own := strings.Split(strings.ReplaceAll(source.Get[string](annotations, syncOptionsAnnotation), " ", ""), ",")
	has := func(option string) bool {
		return slices.Contains(own, option+"=true") || slices.Contains(appOptions, option+"=true") && !slices.Contains(own, option+"=false")
	}
	return !has("ServerSideApply") && !has("Replace") && annotations["argocd.argoproj.io/hook"] != "Skip"
}

func (a application) tooLarge(object *model.Object, size int) model.Finding {
	spec := a.Spec()
	at := spec.Get("syncPolicy", "syncOptions").Or(spec.Get("syncPolicy")).Or(spec)
	finding := at.Finding(ruleTooLarge, fmt.Sprintf("%s is too large for client-side apply: it is %d bytes, and the limit is %d",
		object, size, validation.TotalAnnotationSizeLimitB))
	if defined := deploy.FieldOf(object).Get("kind").At().Span; !defined.IsZero() && !defined.File.External {
		finding.Notes = append(finding.Notes, source.Related{Span: defined, Message: "defines it"})
	}
	finding.Help = "add ServerSideApply=true to syncPolicy.syncOptions"
	return finding
}

package argosync

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/deploy/argocd"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// tooLarge reports the objects that client-side apply cannot take: it copies
// each into an annotation, and the server limits those.
func tooLarge(sync argocd.Sync, objects []*model.Object) (findings []model.Finding) {
	if model.AnyPlaceholder(sync.Options().Texts()...) {
		return nil
	}
	for _, object := range objects {
		if sync.Method(object) != model.ClientSide || model.IsEncrypted(object.Data) {
			continue
		}
		copied, err := json.Marshal(object.Data)
		if err != nil || len(copied) <= validation.TotalAnnotationSizeLimitB {
			continue
		}
		at := sync.Options().Or(sync.Spec.Get("syncPolicy")).Or(sync.Spec)
		finding := at.Finding(ruleTooLarge, fmt.Sprintf("%s is too large for client-side apply: it is %d bytes, and the limit is %d",
			object, len(copied), validation.TotalAnnotationSizeLimitB))
		if defined := deploy.FieldOf(object).Get("kind").At().Span; !defined.IsZero() && !defined.File.External {
			finding.Notes = append(finding.Notes, source.Related{Span: defined, Message: "defines it"})
		}
		finding.Help = "add ServerSideApply=true to syncPolicy.syncOptions"
		findings = append(findings, finding)
	}
	return findings
}

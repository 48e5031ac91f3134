package kustomize

import (
	"fmt"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

func (b *Builder) parse(file *source.File) []*steps.Manifest {
	return memo(b, manifestsKey{file}, func(*Builder) []*steps.Manifest {
		var manifests []*steps.Manifest
		for _, doc := range source.ParseYAML(file) {
			manifests = append(manifests, steps.NewManifest(doc))
		}
		return manifests
	})
}

// identityFaults reports what kustomize demands of every resource and merge patch.
func identityFaults(doc *source.Document, what string) []model.Finding {
	if doc.Fields() == nil {
		return []model.Finding{model.At(doc.Locate(nil, source.Value), steps.RuleBuild,
			fmt.Sprintf("a %s must be a Kubernetes object, but this is %s", what, steps.Shape(doc.Data)))}
	}
	var faults []model.Finding
	for _, object := range steps.ObjectsIn(doc) {
		kind := steps.TextAt(object.Data, "kind")
		switch {
		case kind == "":
			faults = append(faults, lacks(object, what, source.Path{"kind"}))
		case steps.TextAt(object.Data, "metadata", "name") == "" && !strings.HasSuffix(kind, "List"):
			faults = append(faults, lacks(object, what, source.Path{"metadata", "name"}))
		}
	}
	return faults
}

func lacks(object *model.Object, what string, field source.Path) model.Finding {
	finding := model.At(object.Origin.Locate(field.Existing(object.Data), source.Key), steps.RuleBuild, fmt.Sprintf("kustomize needs %s in every %s", field, what))
	finding = steps.OnMisspelling(finding, object, field)
	if steps.TextAt(object.Data, "metadata", "generateName") != "" {
		finding.Help = "kustomize does not take generateName in place of a name"
	}
	return finding
}

type manifestsKey struct{ *source.File }

package helm

import (
	"context"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Definitions returns objects among which are a release's CRDs for a kind. The
// charts that ship CRDs are the largest, so it reads and runs only the files
// that spell one out. It returns false if that text is where any template may
// take it from: in a helper, in values or in .Files.
func (b *Builder) Definitions(ctx context.Context, release Release, kind string) (objects []*model.Object, isComplete bool) {
	for _, layer := range release.Layers {
		if slices.ContainsFunc(layer.Documents, func(d *source.Document) bool { return strings.Contains(d.Text(), model.CRDKind) }) {
			return nil, false
		}
	}
	if root := release.Package.Load().Root; root == nil || !root.MayDefine(kind) {
		return nil, true
	}
	release.seeksCRDs = true
	r, _ := newRender(b.env, release)
	if r.Chart == nil {
		return nil, true
	}
	for chart := range r.Chart.enabled() {
		if chart.Absent {
			continue
		}
		for _, text := range chart.content.CRDTexts() {
			switch folder, _, _ := strings.Cut(text.Name, "/"); {
			case !text.Kinds[kind]:
			case folder == "crds":
				objects = append(objects, objectsIn(text.Documents())...)
			case folder != "templates" || Template{Name: text.Name}.IsHelper():
				return nil, false
			case r.Values != nil:
				r.parsed = r.Release.Package.parse()
				alone := r.input
				alone.Set = &r.parsed.templates
				alone.Only = []string{chart.FullPath() + "/" + text.Name}
				r.result = templates.Run(ctx, alone)
				r.manifests = r.split(r.result, r.parsed.parseKept)
				objects = append(objects, r.objects()...)
			}
		}
	}
	return objects, true
}

func objectsIn(documents []*source.Document) []*model.Object {
	var objects []*model.Object
	for _, document := range documents {
		if document.Fields() != nil {
			objects = append(objects, model.Objects(document.Fields(), document)...)
		}
	}
	return objects
}

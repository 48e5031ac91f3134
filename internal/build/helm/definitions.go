package helm

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A crdText is one of a chart's files that mentions a CRD.
type crdText struct {
	name      string
	kinds     map[string]bool
	documents func() []*source.Document
}

func (c *content) findCRDTexts() []crdText {
	var texts []crdText
	for _, f := range c.files {
		isText := snapshot.IsData(f.name) || strings.HasPrefix(f.name, "templates/")
		if isText && !strings.HasPrefix(f.name, "charts/") && strings.Contains(f.text().Text, model.CRDKind) {
			parse := sync.OnceValue(func() []*source.Document { return source.Parse(f.text()) })
			texts = append(texts, crdText{name: f.name, kinds: inventory.KindsIn(f.text().Text).Mentioned, documents: parse})
		}
	}
	return texts
}

func (c *content) readCRDs() []*source.Document {
	var documents []*source.Document
	for _, crd := range c.base.CRDObjects() {
		documents = append(documents, source.Parse(c.files.text(crd.Name))...)
	}
	return slices.Clip(documents)
}

func (c *content) mayDefine(kind string) bool {
	return slices.ContainsFunc(c.crdTexts(), func(text crdText) bool { return text.kinds[kind] }) ||
		slices.ContainsFunc(c.subcharts, func(sub *content) bool { return sub.mayDefine(kind) })
}

// Definitions returns objects among which are a release's CRDs for a kind. The
// charts that ship CRDs are the largest, so it reads and runs only the files
// that spell one out. It returns false if that text is where any template may
// take it from: in a helper, in values or in .Files.
func (b *Builder) Definitions(ctx context.Context, release Release, kind string) (objects []*model.Object, isComplete bool) {
	for _, layer := range release.Layers {
		if slices.ContainsFunc(layer.documents, func(d *source.Document) bool { return strings.Contains(d.Text(), model.CRDKind) }) {
			return nil, false
		}
	}
	if root := release.Package.load().root; root == nil || !root.mayDefine(kind) {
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
		for _, text := range chart.content.crdTexts() {
			switch folder, _, _ := strings.Cut(text.name, "/"); {
			case !text.kinds[kind]:
			case folder == "crds":
				objects = append(objects, objectsIn(text.documents())...)
			case folder != "templates" || Template{Name: text.name}.isHelper():
				return nil, false
			case r.Values != nil:
				r.parsed = r.loaded.parse()
				alone := r.input
				alone.Set = &r.parsed.templates
				alone.Only = []string{chart.FullPath() + "/" + text.name}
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

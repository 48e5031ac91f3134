package load

import (
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A CRDText is one of a chart's files that mentions a CRD.
type CRDText struct {
	Name      string
	Kinds     map[string]bool
	Documents func() []*source.Document
}

func (c *Chart) findCRDTexts() []CRDText {
	var texts []CRDText
	for _, f := range c.files {
		isText := snapshot.IsData(f.name) || strings.HasPrefix(f.name, "templates/")
		if isText && !strings.HasPrefix(f.name, "charts/") && strings.Contains(f.text().Text, model.CRDKind) {
			parse := sync.OnceValue(func() []*source.Document { return source.Parse(f.text()) })
			texts = append(texts, CRDText{Name: f.name, Kinds: inventory.KindsIn(f.text().Text).Mentioned, Documents: parse})
		}
	}
	return texts
}

func (c *Chart) readCRDs() []*source.Document {
	var documents []*source.Document
	for _, crd := range c.Base.CRDObjects() {
		documents = append(documents, source.Parse(c.files.text(crd.Name))...)
	}
	return slices.Clip(documents)
}

// MayDefine reports whether a file of the chart or its subcharts may hold a kind's CRD.
func (c *Chart) MayDefine(kind string) bool {
	return slices.ContainsFunc(c.CRDTexts(), func(text CRDText) bool { return text.Kinds[kind] }) ||
		slices.ContainsFunc(c.Subcharts, func(sub *Chart) bool { return sub.MayDefine(kind) })
}

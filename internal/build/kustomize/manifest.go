package kustomize

import (
	"fmt"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// A manifest is one document of a file that a kustomization lists.
type manifest struct {
	doc     *source.Document
	objects []*model.Object
	// abridged gives the document without its CRD schemas, if it has any.
	abridged func() abridgement
}

func (b *Builder) parse(file *source.File) []*manifest {
	return memo(b, manifestsKey{file}, func(*Builder) []*manifest {
		var manifests []*manifest
		for _, doc := range source.ParseYAML(file) {
			manifests = append(manifests, &manifest{
				doc:      doc,
				objects:  objectsIn(doc),
				abridged: sync.OnceValue(func() abridgement { return abridge(doc) }),
			})
		}
		return manifests
	})
}

func objectsIn(doc *source.Document) []*model.Object {
	if len(doc.Fields()) == 0 {
		return nil
	}
	return model.Objects(doc.Fields(), doc)
}

// text returns what kustomize is given.
func (m *manifest) text(needsSchemas bool) string {
	if short := m.abridged(); !needsSchemas && short.text != "" {
		return short.text
	}
	return m.doc.Text()
}

// identityFaults reports what kustomize demands of every resource and merge patch.
func identityFaults(doc *source.Document, what string) []model.Finding {
	if doc.Fields() == nil {
		return []model.Finding{model.At(doc.Locate(nil, source.Value), ruleBuild,
			fmt.Sprintf("a %s must be a Kubernetes object, but this is %s", what, shape(doc.Data)))}
	}
	var faults []model.Finding
	for _, object := range objectsIn(doc) {
		kind := textAt(object.Data, "kind")
		switch {
		case kind == "":
			faults = append(faults, lacks(object, what, source.Path{"kind"}))
		case textAt(object.Data, "metadata", "name") == "" && !strings.HasSuffix(kind, "List"):
			faults = append(faults, lacks(object, what, source.Path{"metadata", "name"}))
		}
	}
	return faults
}

func lacks(object *model.Object, what string, field source.Path) model.Finding {
	finding := model.At(object.Origin.Locate(field.Existing(object.Data), source.Key), ruleBuild, fmt.Sprintf("kustomize needs %s in every %s", field, what))
	finding = onMisspelling(finding, object, field)
	if textAt(object.Data, "metadata", "generateName") != "" {
		finding.Help = "kustomize does not take generateName in place of a name"
	}
	return finding
}

// onMisspelling moves a finding on an absent field to the key that misspells the
// field or one of its parents, if there is one.
func onMisspelling(finding model.Finding, object *model.Object, field source.Path) model.Finding {
	holder := field.Existing(object.Data)
	if len(holder) == len(field) {
		return finding
	}
	want := field[:len(holder)+1].Key()
	typo := suggest.Misspelling(source.Get[map[string]any](object.Data, holder...), want)
	if typo == "" {
		return finding
	}
	return model.At(object.Origin.Locate(holder.Child(typo), source.Key), finding.Rule, fmt.Sprintf("%s; is %q meant to be %q?", finding.Message, typo, want))
}

// wanting returns where a map's key is misspelt or has no text, or else the map.
func wanting(e entry, key string) source.Location {
	if _, has := e.fields()[key]; has {
		return e.at(key)
	}
	if typo := suggest.Misspelling(e.fields(), key); typo != "" {
		return e.origin.Locate(source.Path{typo}, source.Key)
	}
	return e.at()
}

type manifestsKey struct{ *source.File }

package steps

import (
	"fmt"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// A Manifest is one document of a file that a kustomization lists.
type Manifest struct {
	Doc     *source.Document
	Objects []*model.Object
	// abridged gives the document without its CRD schemas, if it has any.
	abridged func() abridgement
}

// NewManifest prepares a document for kustomize.
func NewManifest(doc *source.Document) *Manifest {
	return &Manifest{Doc: doc, Objects: ObjectsIn(doc), abridged: sync.OnceValue(func() abridgement { return abridge(doc) })}
}

// ObjectsIn returns the objects of a document, which may be a List.
func ObjectsIn(doc *source.Document) []*model.Object {
	if len(doc.Fields()) == 0 {
		return nil
	}
	return model.Objects(doc.Fields(), doc)
}

// Document returns the text of a resource that kustomize is given, and the parts
// of CRD schemas that it lacks, by their tokens.
func (s *Step) Document() (text string, schemas map[string]any) {
	short := s.Manifest.abridged()
	if s.NeedsSchemas || short.text == "" {
		return s.Manifest.Doc.Text(), nil
	}
	short = short.opened(s.SchemaPointers)
	return short.text, short.schemas
}

// OnMisspelling moves a finding on an absent field to the key that misspells the
// field or one of its parents, if there is one.
func OnMisspelling(finding model.Finding, object *model.Object, field source.Path) model.Finding {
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

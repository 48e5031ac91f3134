package kustomize

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/ledger"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Secrets implements model.SecretHolder with the inputs of secret generators, the
// patches that reach a Secret, and the Secrets as they were read.
func (b *Build) Secrets() secret.Known {
	known := secret.Known{Files: b.secrets.Files, Spans: slices.Clone(b.secrets.Spans)}
	isSecret := func(it *ledger.Item) bool { return it.ID().Kind == "Secret" }
	for _, s := range b.Outcomes {
		for _, object := range s.Objects {
			if s.Manifest != nil && object.Kind() == "Secret" {
				known.Objects = append(known.Objects, secret.Object{Data: object.Data, Origin: object.Origin})
			}
		}
		switch {
		case s.Field == "secretGenerator":
			for _, literal := range s.Child("literals").Items() {
				known.Values = append(known.Values, secret.Value{Data: secret.AfterName(literal.Text()), Origin: literal.Origin})
			}
		case s.Patch != nil && s.Patch.File != nil && slices.ContainsFunc(s.Targets, isSecret):
			known.Spans = append(known.Spans, s.Patch.File.Span(0, len(s.Patch.File.Text)))
			if s.Operation != nil {
				value := s.Operation.Child("value")
				source.Walk(value.Value, nil, func(path source.Path, data any) {
					known.Values = append(known.Values, secret.Value{Data: data, Origin: source.Below(value.Origin, path...), Incidental: true})
				})
			}
		}
	}
	return known
}

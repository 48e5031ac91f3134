package kustomize

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Secrets implements model.SecretHolder with the inputs of secret generators, and
// the patches that reach a Secret.
func (b *Build) Secrets() secret.Known {
	known := secret.Known{Files: b.secrets.Files, Spans: slices.Clone(b.secrets.Spans)}
	isSecret := func(it *item) bool { return it.id().Kind == "Secret" }
	for _, s := range b.steps {
		switch {
		case s.field == "secretGenerator":
			for _, literal := range s.child("literals").items() {
				known.Values = append(known.Values, secret.Value{Data: secret.AfterName(literal.text()), Origin: literal.origin})
			}
		case s.patch != nil && s.patch.file != nil && slices.ContainsFunc(s.targets, isSecret):
			known.Spans = append(known.Spans, s.patch.file.Span(0, len(s.patch.file.Text)))
			if s.operation != nil {
				value := s.operation.child("value")
				source.Walk(value.value, nil, func(path source.Path, data any) {
					known.Values = append(known.Values, secret.Value{Data: data, Origin: source.Below(value.origin, path...), Incidental: true})
				})
			}
		}
	}
	return known
}

package lsp

import (
	"context"

	"github.com/kval-lint/kval-lint/internal/lsp/navigate"
)

func (s *server) definition(ctx context.Context, params documentParams) ([]location, error) {
	locations, d := []location{}, s.document(params.TextDocument.URI)
	if s.scan(); d == nil || !s.ready(d.repository) {
		return locations, nil
	}
	for _, span := range navigate.From(ctx, d.repository.engine, s.cursor(d, params.Position)) {
		locations = append(locations, s.locate(d.repository, span))
	}
	return locations, context.Cause(ctx)
}

// Package navigate finds what the text under a cursor leads to: the file that an
// entry names, the object that a patch changes, the templates that read a value,
// the target of a reference.
package navigate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/engine"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// From returns, sorted, the places in the repository that a cursor leads to.
func From(ctx context.Context, e *engine.Engine, at source.Span) []source.Span {
	c := cursor{at}
	if named := c.namedFile(e.Files()); !named.IsZero() {
		return []source.Span{named}
	}
	var units []*model.Unit
	for _, j := range e.Readers(at.File.Path) {
		if ctx.Err() != nil {
			return nil
		}
		if unit := e.Unit(j); unit != nil {
			units = append(units, unit)
		}
	}
	built := clusters{e, map[string]*model.Cluster{}}
	// A patch may set a value or a reference, and the more particular answer comes first.
	for _, follow := range []func(*model.Unit) []source.Span{
		func(unit *model.Unit) (found []source.Span) {
			for _, part := range append([]*model.Unit{unit}, unit.Charts...) {
				found = append(found, c.acrossValues(ctx, e.Files(), part)...)
			}
			return found
		},
		func(unit *model.Unit) []source.Span {
			return c.referred(unit, func() *model.Cluster { return built.named(ctx, unit.Cluster) })
		},
		c.patched,
	} {
		var found []source.Span
		for _, unit := range units {
			found = append(found, follow(unit)...)
		}
		if found = tidy(found); len(found) > 0 {
			return found
		}
	}
	return nil
}

// tidy leaves one span for each line that an editor can open.
func tidy(spans []source.Span) []source.Span {
	spans = slices.DeleteFunc(spans, func(span source.Span) bool { return span.IsZero() || span.File.External })
	slices.SortFunc(spans, func(a, b source.Span) int {
		return cmp.Or(strings.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Start, b.Start))
	})
	return slices.CompactFunc(spans, func(a, b source.Span) bool { return a.File.Path == b.File.Path && a.From().Line == b.From().Line })
}

// A cursor is an empty span.
type cursor struct{ source.Span }

func (c cursor) isInFileOf(span source.Span) bool {
	return !span.IsZero() && !span.File.External && span.File.Path == c.File.Path
}

func (c cursor) isOn(span source.Span) bool {
	return c.isInFileOf(span) && span.Start <= c.Start && c.Start <= span.End
}

// field returns the field of some data whose key or value is under the cursor.
func (c cursor) field(data any, origin source.Origin) (found source.Path) {
	source.Walk(data, nil, func(field source.Path, value any) {
		// A list's item starts with its first key, which is the better answer.
		if len(field) == 0 || found != nil || field.Key() == "" && source.IsCollection(value) {
			return
		}
		for _, part := range []source.Part{source.Key, source.Value} {
			if at := origin.Locate(field, part); at.Trust != source.Enclosing && c.isOn(at.Span) {
				found = field
			}
		}
	})
	return found
}

func nameOf(object *model.Object) source.Span {
	return object.Origin.Locate(source.Path{"metadata", "name"}, source.Value).Span
}

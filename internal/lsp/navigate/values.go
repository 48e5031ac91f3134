package navigate

import (
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// A layer is a source of values, which start at a path in the root chart's.
type layer struct {
	helm.Layer
	prefix source.Path
}

func layersOf(render *helm.Render) (layers []layer) {
	for _, chart := range usage.Charts(render.Chart) {
		layers = append(layers, layer{chart.Defaults, chart.Path})
	}
	for _, given := range render.Layers {
		layers = append(layers, layer{Layer: given})
	}
	return slices.DeleteFunc(layers, func(l layer) bool { return l.Origin == nil })
}

// acrossValues leads from a value to the templates that read it, and from a
// template to the lines that set the value which it reads.
func (c cursor) acrossValues(ctx context.Context, files *snapshot.Files, unit *model.Unit) (found []source.Span) {
	render, isRendered := model.StageOf[*helm.Render](unit)
	if !isRendered || render.Chart == nil {
		return nil
	}
	uses, layers := usage.Of(ctx, &target.Server{Files: files}, render).Uses, layersOf(render)
	for _, l := range layers {
		if field := c.field(l.Values, l.Origin); field != nil {
			found = append(found, readersOf(l.prefix.Child(field...), uses)...)
		}
	}
	for _, read := range c.valuesRead(uses) {
		for _, l := range layers {
			if !read.HasPrefix(l.prefix) {
				continue
			}
			field := read[len(l.prefix):]
			if _, isSet := field.Lookup(l.Values); isSet && len(field) > 0 {
				found = append(found, l.Origin.Locate(field, source.Key).Span)
			}
		}
	}
	return found
}

// readersOf returns the places that read a value itself or a part of it, or else
// those that take the whole of the nearest value above it.
func readersOf(value source.Path, uses []usage.Use) []source.Span {
	var own, whole []source.Span
	nearest := 0
	for _, use := range uses {
		shared := min(len(use.Path), len(value))
		switch {
		case !slices.EqualFunc(use.Path[:shared], value[:shared], func(read, set any) bool { return read == set || read == usage.Any }):
		case len(use.Path) >= len(value):
			own = append(own, use.At)
		case use.Form < usage.Ranged:
		case shared > nearest:
			whole, nearest = []source.Span{use.At}, shared
		case shared == nearest:
			whole = append(whole, use.At)
		}
	}
	if len(own) > 0 {
		return own
	}
	return whole
}

// valuesRead returns the values that are read under the cursor, without those that
// are only on the way to others.
func (c cursor) valuesRead(uses []usage.Use) []source.Path {
	var read []source.Path
	for _, use := range uses {
		if c.isOn(use.At) {
			read = append(read, use.Path)
		}
	}
	return slices.DeleteFunc(slices.Clone(read), func(outer source.Path) bool {
		return slices.ContainsFunc(read, func(inner source.Path) bool { return len(inner) > len(outer) && inner.HasPrefix(outer) })
	})
}

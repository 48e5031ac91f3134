package unusedvalues

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/chartvalues"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/build/jsonschema"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// This file holds the purposes that a value can serve without being read.

var (
	anchor = regexp.MustCompile(`(?m)(^|[:\-\[,])\s*&[\w-]+`)
	alias  = regexp.MustCompile(`[:\-\[,]\s*\*[\w-]+`)
)

// schemaDecides reports whether a schema demands the key, or already refuses it
// with an error.
func (c check) schemaDecides(path source.Path) bool {
	for _, chart := range c.charts {
		if c.render.Release.SkipSchema || !chart.Enabled || !path.Parent().HasPrefix(chart.Path) {
			continue
		}
		own := path[len(chart.Path):]
		outline := chartvalues.OutlineOf(chart)
		if _, omitted := outline.Below(own.Parent()).Omits(own.Key()); omitted || !outline.IsOpen() && c.isDemanded(chart, own) {
			return true
		}
	}
	return false
}

// isDemanded reports whether a chart's schema would miss one of its values.
func (c check) isDemanded(chart *helm.Chart, path source.Path) bool {
	if !chart.CompiledSchema().MayRequire(path.Key()) {
		return false
	}
	values := source.Get[any](c.render.Values, chart.Path...)
	rest := maps.Clone(source.Get[map[string]any](values, path.Parent()...))
	delete(rest, path.Key())
	violations := chart.CompiledSchema().Validate(chartvalues.Put(values, path.Parent(), rest))
	return slices.ContainsFunc(violations, func(violation jsonschema.Violation) bool {
		return violation.Kind == jsonschema.MissingKey && violation.Key == path.Key()
	})
}

// fillsTestedMap reports whether a template asks if a map is empty, and the map
// has no key that is read.
func (c check) fillsTestedMap(path source.Path, reads usage.Reads) bool {
	for key := range source.Get[map[string]any](c.render.Values, path...) {
		if len(reads.At(key)) > 0 {
			return false
		}
	}
	return reads.Tested()
}

// isShared reports whether a key's text may also stand somewhere else, because
// there is a YAML anchor inside its value or on a map that holds it.
func (c check) isShared(key source.Span) bool {
	if key.IsZero() || !c.hasAliases.Get(key.File, func() bool { return alias.MatchString(key.File.Text) }) {
		return false
	}
	file, start := key.File, key.From()
	for line := start.Line; line <= file.LineCount() && (line == start.Line || depth(file.Line(line)) >= start.Column); line++ {
		if anchor.MatchString(file.Line(line)) {
			return true
		}
	}
	for line, inner := start.Line-1, start.Column-1; line > 0 && inner > 0; line-- {
		text := file.Line(line)
		// An item's own anchor stands after its dash, level with its keys.
		if depth(text) < inner && anchor.MatchString(text) || depth(text) == inner && strings.HasPrefix(text[inner:], "&") {
			return true
		}
		inner = min(inner, depth(text))
	}
	return false
}

// depth returns where a line's content starts. A line with none belongs to any block.
func depth(line string) int {
	content := strings.TrimLeft(line, " -")
	if content == "" || content[0] == '#' {
		return math.MaxInt
	}
	return len(line) - len(content)
}

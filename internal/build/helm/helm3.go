package helm

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Only Helm 4 is linked. This file holds what Helm 3 does otherwise, as of the
// release that `make oracle` compares with.
const helm3Version = "v3.19.0"

// helm4Functions are the template functions that Helm 3 lacks.
var helm4Functions = strings.Fields(`mustToYaml mustToToml mustToDuration durationSeconds durationMilliseconds durationMicroseconds
	durationNanoseconds durationMinutes durationHours durationDays durationWeeks durationRoundTo durationTruncateTo`)

func (r *Render) isHelm3() bool { return r.Release.Helm == model.Helm3 }

// checkFunctions reports the calls for which Helm 3 would not parse a template.
func (r *Render) checkFunctions() (findings []model.Finding) {
	if !r.isHelm3() {
		return nil
	}
	for chart := range r.Chart.enabled() {
		for _, template := range chart.Templates {
			if name, at, found := r.parsed.programs[template.File].FirstCall(helm4Functions); found {
				message := fmt.Sprintf("this release is installed by Helm 3, which has no template function %q", name)
				findings = append(findings, model.Finding{Rule: ruleTemplate, Span: at, Message: message})
			}
		}
	}
	return findings
}

// keepFirstDocuments cuts the charts' defaults, and a copy of some layers, to what
// Helm 3 reads of a file: it ignores all that follows the first document.
func (r *Render) keepFirstDocuments(layers []Layer) []Layer {
	for queue := []*Chart{r.Chart}; len(queue) > 0; queue = append(queue[1:], queue[0].Subcharts...) {
		queue[0].Defaults = queue[0].Defaults.FirstDocument()
	}
	layers = slices.Clone(layers)
	for i, layer := range layers {
		layers[i] = layer.FirstDocument()
	}
	return layers
}

// keptNull stands for a null in a chart's defaults while Helm 4 merges them.
const keptNull = "\x00null"

// coalesceKeepingNulls merges values as Helm 3 does. It differs from Helm 4 only in
// taking a null default for a value like any other, so Helm 4's code is given a
// stand-in for each. That is done a chart at a time, because what a parent leaves
// null is a real null to its subcharts.
func coalesceKeepingNulls(chart *chartv2.Chart, given map[string]any) (map[string]any, error) {
	alone := &chartv2.Chart{Metadata: chart.Metadata, Values: replaced(chart.Values, nil, keptNull)}
	for _, sub := range chart.Dependencies() {
		alone.AddDependency(&chartv2.Chart{Metadata: sub.Metadata})
	}
	merged, err := util.CoalesceValues(alone, given)
	values := replaced(merged, keptNull, nil)
	for _, sub := range chart.Dependencies() {
		if err == nil {
			values[sub.Name()], err = coalesceKeepingNulls(sub, source.Get[map[string]any](values, sub.Name()))
		}
	}
	return values, err
}

// replaced copies maps within maps, with one scalar in place of another.
func replaced(fields map[string]any, old, replacement any) map[string]any {
	copied := make(map[string]any, len(fields))
	for key, value := range fields {
		if inner, isMap := value.(map[string]any); isMap {
			value = replaced(inner, old, replacement)
		} else if value == old {
			value = replacement
		}
		copied[key] = value
	}
	return copied
}

// helm3Chart is .Chart in Helm 3. Helm 4 has a map, where a name that is not a
// field is no error.
type helm3Chart struct {
	chartv2.Metadata
	IsRoot bool
}

// giveHelm3Scope changes the top scope of the chart, or subchart, that has a template.
func (c *Chart) giveHelm3Scope(template string, scope map[string]any) {
	c.withTemplate(template).setHelm3Chart(scope)
}

func (c *Chart) setHelm3Chart(scope map[string]any) {
	if _, isSet := scope["Chart"].(helm3Chart); isSet || scope == nil {
		return
	}
	scope["Chart"] = helm3Chart{*c.processed.Metadata, c.Parent == nil}
	for _, sub := range c.Subcharts {
		if sub.Enabled {
			sub.setHelm3Chart(source.Get[map[string]any](scope, "Subcharts", sub.Key))
		}
	}
}

// helm3Type names a value's type, which for .Values is in another package.
func helm3Type(value any) string {
	if _, isValues := value.(common.Values); isValues {
		return "chartutil.Values"
	}
	return fmt.Sprintf("%T", value)
}

// adoptHelm3 changes what the templates of a render are given.
func (r *Render) adoptHelm3(overrides map[string]any) error {
	values, err := coalesceKeepingNulls(r.Chart.processed, overrides)
	if err != nil {
		r.Values = nil
		return err
	}
	r.Values, r.input.Top["Values"], r.input.Scope = values, common.Values(values), r.Chart.giveHelm3Scope
	r.input.Top["Capabilities"].(*common.Capabilities).HelmVersion.Version = helm3Version
	r.input.Functions = map[string]any{"typeOf": helm3Type, "typeIs": func(name string, value any) bool { return name == helm3Type(value) }}
	return nil
}

// orHelm3 returns the render by the Helm that refuses less, for a release that
// either may install. Helm 3 runs only once there is a fault.
func (r *Render) orHelm3(ctx context.Context) *Render {
	r.underHelm3 = sync.OnceValue(func() *Render {
		release := r.Release
		release.Helm = model.Helm3
		other, _ := newRender(r.env, release) // the layers' faults are those of r
		if other.Values == nil {
			return nil
		}
		other.run(context.WithoutCancel(ctx))
		return other
	})
	if refusals := r.countRefusals(); refusals > 0 && r.underHelm3() != nil && r.underHelm3().countRefusals() < refusals {
		return r.underHelm3()
	}
	return r
}

func (r *Render) countRefusals() int {
	count := len(r.result.Failures) + len(r.violations()) + len(r.checkFunctions())
	for _, m := range r.manifests {
		if m.Fields() == nil {
			count++
		}
	}
	return count
}

// isOtherUnderHelm3 reports whether Helm 3 may be what installs the release, and
// would then write a field so that a fault in it need not hold.
func (m *manifest) isOtherUnderHelm3(field source.Path, part source.Part) bool {
	if m.render.underHelm3 == nil {
		return false
	}
	other := m.render.underHelm3()
	if other == nil || other.result.Output[m.name] == m.render.result.Output[m.name] || len(other.checkFunctions()) > 0 ||
		slices.ContainsFunc(other.result.Failures, func(failure templates.Failure) bool { return failure.Template == m.name }) {
		return false
	}
	rendered, _ := field.Lookup(m.Data)
	return !m.keeps(other.result, field, func(value any) bool {
		if fields, isMap := value.(map[string]any); isMap {
			// The server drops the nulls that Helm 3 keeps.
			fields = maps.Clone(fields)
			maps.DeleteFunc(fields, func(_ string, inner any) bool { return inner == nil })
			value = fields
		}
		return part == source.Key && !source.IsCollection(rendered) || addsNothing(value, rendered)
	})
}

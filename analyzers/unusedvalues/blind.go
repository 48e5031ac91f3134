package unusedvalues

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/chartvalues"
	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/helm/usage"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/scope"
)

// This file is for a chart that may read any key at its top level, because it
// ranges over all its values or passes them where they cannot be followed.

// undecided returns the keys in a chart's values that only such a place could read.
func (c check) undecided(chart *helm.Chart, values map[string]any, reads usage.Reads, decided []stray) (open []stray) {
	cause, isBlind := reads.AnyKey()
	if !isBlind || chart.Absent || cause.IsZero() { // a chart that is absent or does not parse has a finding of its own
		return nil
	}
	known := map[string]bool{}
	for _, key := range decided {
		known[key.path.String()] = true
	}
	mayProbe := reads.Whole() && c.isReached(chart)
	for _, key := range c.fields(chart.Path, values, reads.ByName()) {
		if !known[key.path.String()] && !c.isDeclared(key.path) {
			key.cause, key.mayProbe = cause, mayProbe && key.rename != ""
			open = append(open, key)
		}
	}
	return open
}

// isDeclared reports whether a chart's own values.yaml or schema has a key.
func (c check) isDeclared(path source.Path) bool {
	return slices.ContainsFunc(c.charts, func(chart *helm.Chart) bool {
		if !path.HasPrefix(chart.Path) {
			return false
		}
		own := path[len(chart.Path):]
		_, isDefault := own.Lookup(chart.Defaults.Values)
		return isDefault || chartvalues.OutlineOf(chart).Below(own.Parent()).Lists(own.Key())
	})
}

// settle reports the undecided keys that a render shows to be slips, and notes the rest.
func (c check) settle(undecided []stray) {
	var open []stray
	probes := 0
	for _, key := range undecided {
		if key.mayProbe && probes < limits.KeyProbes {
			if probes++; c.changesNothing(key.path) {
				c.report(key)
				continue
			}
		}
		open = append(open, key)
	}
	if len(open) == 0 {
		return
	}
	subject := open[0].path.String()
	if len(open) > 1 {
		subject += fmt.Sprintf(" and %d more", len(open)-1)
	}
	finding := model.At(open[0].location, model.RuleNotChecked, fmt.Sprintf("cannot tell whether the chart reads %s, because it may read any key", subject))
	finding.Notes = append(finding.Notes, source.Related{Span: open[0].cause, Message: "takes all the values"})
	scope.Report(c.pass, finding)
}

// isReached reports whether this render gets to every place that passes on all of
// a chart's values. Behind a switch that is off, a key is still read.
func (c check) isReached(chart *helm.Chart) bool {
	return chart.Enabled && !c.render.Incomplete && !slices.ContainsFunc(c.usage.Uses, func(use usage.Use) bool {
		return use.Form >= usage.Printed && chart.Path.HasPrefix(use.Path) && !use.IsReached(c.render.Values)
	})
}

// changesNothing reports whether the chart gives the same objects with another
// value under a key.
func (c check) changesNothing(path source.Path) bool {
	if slices.ContainsFunc(path, func(step any) bool { _, isIndex := step.(int); return isIndex }) {
		return false // a list can only be replaced whole
	}
	var other any = "other"
	if value, _ := path.Lookup(c.render.Values); usage.IsTrue(value) {
		other = false
	}
	ctx := scope.Of(c.pass).Context
	before, beforeErr := c.render.Probe(ctx, map[string]any{})
	after, afterErr := c.render.Probe(ctx, source.Get[map[string]any](chartvalues.Put(nil, path, other)))
	return beforeErr == nil && afterErr == nil && len(before) > 0 &&
		slices.EqualFunc(before, after, func(a, b *model.Object) bool { return reflect.DeepEqual(a.Data, b.Data) })
}

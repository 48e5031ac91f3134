package helm

import (
	"maps"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
)

// When a template and a chart's own values.yaml disagree, either may be wrong.
// This file holds the evidence on which the values are blamed.

// A misspelling is a key in the values that stands where the templates look for another.
type misspelling struct {
	written source.Path
	meant   string
}

// misspelt explains a value that is not set by a key beside it that is spelled
// nearly alike, that no template names, and that is the rarer spelling in the chart.
func (r *Render) misspelt(path source.Path) (misspelling, bool) {
	parent := path.Existing(r.Values)
	if len(parent) == len(path) {
		return misspelling{}, false
	}
	meant, chart := path[:len(parent)+1].Key(), r.Chart.owner(parent)
	match, found := suggest.Nearest(meant, r.keysAt(parent))
	if _, isNull := r.writer(parent.Child(meant)); !found || isNull || chart.Absent {
		return misspelling{}, false
	}
	written := parent.Child(match.Name)
	w, isSet := r.writer(written)
	inTemplates, inChart := chart.content.Mentions(match.Name)
	_, usual := chart.content.Mentions(meant)
	isEditable := isSet && (w.chart == nil || !w.chart.External)
	return misspelling{written: written, meant: meant}, isEditable && inTemplates == 0 && inChart < usual
}

// Misspelling returns the key that seems to be a slip for a value that is not set.
func (r *Render) Misspelling(path source.Path) (source.Path, bool) {
	slip, found := r.misspelt(path)
	return slip.written, found
}

// lackingItem returns the item of a list that lacks a value. Nothing is merged into
// an item, so whoever wrote it left the value out, unless the template misspells its key.
func (r *Render) lackingItem(path source.Path) (source.Path, bool) {
	item := path.Existing(r.Values)
	if len(item) == len(path) || !slices.ContainsFunc(item, isIndex) {
		return nil, false
	}
	_, hasNearKey := suggest.Nearest(path[:len(item)+1].Key(), r.keysAt(item))
	return item, !hasNearKey
}

func (r *Render) keysAt(path source.Path) []string {
	return slices.Collect(maps.Keys(source.Get[map[string]any](r.Values, path...)))
}

// misspeltOperand returns the misspelling without which an action would not fail.
func (r *Render) misspeltOperand(s stop) (misspelling, bool) {
	for _, path := range s.operands {
		if slip, found := r.misspelt(path); found {
			if !failsAt(r.rerun(s.Template, slip.written.Parent().Child(slip.meant), r.value(slip.written)), s.Site) {
				return slip, true
			}
		}
	}
	return misspelling{}, false
}

// ofEachKind are values that no "if" or "with" passes over.
var ofEachKind = []any{map[string]any{"key": "value"}, []any{"value"}, "value", true}

// mistypedOperand returns the value that an action would take if it were of another kind.
func (r *Render) mistypedOperand(s stop) (source.Path, bool) {
	// Indenting a map or list as it is lacks a toYaml, which is the template's fault.
	if s.Kind != templates.Mistyped || s.Site.Calls("indent", "nindent") && !s.Site.Calls(serialisers...) && !s.Site.Calls("tpl") {
		return nil, false
	}
	isAsBefore := func(failure templates.Failure) bool {
		return failure.Site == s.Site && failure.Kind != templates.Missing
	}
	for _, path := range s.operands[:min(len(s.operands), maxTrials)] {
		path = path.Existing(r.Values)
		if w, isSet := r.writer(path); !isSet || w.chart != nil && w.chart.External || len(path) <= len(r.Chart.owner(path).Path) {
			continue
		}
		if slices.ContainsFunc(ofEachKind, func(other any) bool {
			return kindOf(other) != kindOf(r.value(path)) && !slices.ContainsFunc(r.rerun(s.Template, path, other).Failures, isAsBefore)
		}) {
			return path, true
		}
	}
	return nil, false
}

func failsAt(result *templates.Result, site *templates.Site) bool {
	return slices.ContainsFunc(result.Failures, func(failure templates.Failure) bool { return failure.Site == site })
}

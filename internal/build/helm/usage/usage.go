// Package usage works out which values a chart's templates can read, on any
// branch, by walking their parse trees with paths in place of values.
//
// The answer errs on one side only: whatever the walk cannot follow counts as
// read in full. A value that it calls unread is read by no render.
package usage

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// Any is the step of a path that stands for every key or list index.
const Any = -1

// A Form is what a template does with a value.
type Form int

const (
	// Named values are looked up, perhaps only on the way to others.
	Named Form = iota
	// Tested values are asked whether they are empty.
	Tested
	// Inspected values are asked for their type, so the template takes several.
	Inspected
	// AskedIfText values are asked only whether they are a string, to be run as a template.
	AskedIfText
	// Required values are passed to "required".
	Required
	// Written values are set by a template.
	Written
	// Ranged values have their keys or items visited.
	Ranged
	// Printed values are written out as they are. This form and those after it
	// read all that is below the value.
	Printed
	// Serialized values are written as YAML or JSON.
	Serialized
	// Consumed values go where the walk does not follow.
	Consumed
)

// A Use is one place where a template meets a value.
type Use struct {
	// Path starts at the top of the root chart's values, and may hold Any.
	Path source.Path
	Form Form
	At   source.Span
	// Guards are settings under which the template gets there, outermost first.
	// They are a hint: conditions that the walk cannot solve are left out.
	Guards []Guard
	// Certain is false when Path is only one of the values that could be meant.
	Certain bool
	// Refusing is set in a condition that leads straight to "fail".
	Refusing bool
}

// A Guard asks something of a value.
type Guard struct {
	Path source.Path
	// Want is a bool for what the value must be as a condition, a string that it
	// must equal, an Unlike or an Above.
	Want any
	// Fallbacks are the values that stand in while this one is empty, as in
	// "a | default b". For a use of one of them, the guard is needless.
	Fallbacks []source.Path
}

// Unlike is a string that a value must differ from.
type Unlike string

// Above is a number that a value must exceed.
type Above float64

// Usage is what a chart and its subcharts do with their values. It depends on
// the templates alone, and is safe for concurrent use.
type Usage struct {
	// Uses are in the order of the walk, which is the same on every run.
	Uses []Use

	program *program
	reads   *trie
	// contexts are the arguments that "tpl" gets with a text that is not constant.
	contexts value
	// texts holds the *trie of each text that has been tried in those contexts.
	texts sync.Map
}

type memoKey struct{ *helm.Package }

// Of returns the usage of a render's chart, which is worked out once for all
// renders of that chart.
func Of(server *target.Server, render *helm.Render) *Usage {
	return target.Memo(server, memoKey{render.Release.Package}, func() *Usage { return analyze(render.Chart) })
}

func analyze(root *helm.Chart) *Usage {
	w := newWalker(parseChart(root))
	w.chart(root, nil)
	return &Usage{Uses: w.uses, program: w.program, reads: newTrie(w.uses), contexts: w.contexts}
}

// RunsValues reports whether the chart may run a value as a template.
func (u *Usage) RunsValues() bool { return len(u.contexts) > 0 }

// Reads returns what a render can read: what the templates do, and what the
// texts in its values and files do if they are passed to "tpl".
func (u *Usage) Reads(render *helm.Render) Reads {
	reads := Reads{u.reads}
	if !u.RunsValues() {
		return reads
	}
	texts := map[string]bool{}
	collectTexts(render.Values, texts)
	for _, layer := range render.Layers {
		collectTexts(layer.Values, texts)
	}
	for _, chart := range Charts(render.Chart) {
		collectTexts(chart.Defaults.Values, texts)
	}
	for _, text := range append(slices.Sorted(maps.Keys(texts)), u.program.texts...) {
		known, found := u.texts.Load(text)
		if !found {
			w := newWalker(u.program)
			w.frozen = true
			w.text(text, u.contexts)
			known, _ = u.texts.LoadOrStore(text, newTrie(w.uses))
		}
		reads = append(reads, known.(*trie))
	}
	return reads
}

func collectTexts(data any, texts map[string]bool) {
	switch data := data.(type) {
	case string:
		if strings.Contains(data, "{{") {
			texts[data] = true
		}
	case []any:
		for _, item := range data {
			collectTexts(item, texts)
		}
	case map[string]any:
		for key, field := range data {
			collectTexts(key, texts)
			collectTexts(field, texts)
		}
	}
}

// Charts lists a chart and all below it, parents first.
func Charts(root *helm.Chart) []*helm.Chart {
	charts := []*helm.Chart{root}
	for _, subchart := range root.Subcharts {
		charts = append(charts, Charts(subchart)...)
	}
	return charts
}

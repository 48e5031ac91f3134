// Package usage works out which values a chart's templates can read, on any
// branch, by walking their parse trees with paths in place of values.
//
// The answer errs on one side only: whatever the walk cannot follow counts as
// read in full. A value that it calls unread is read by no render.
package usage

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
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
	// Defaulted values give way to true, or to another value, when they are empty or false.
	Defaulted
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
	// Fallback is the value that a Defaulted one gives way to. It is nil for true.
	Fallback source.Path
}

// Usage is what a chart and its subcharts do with their values. It depends on
// the templates alone, and is safe for concurrent use.
type Usage struct {
	// Uses are in the order of the walk, which is the same on every run.
	Uses []Use

	program *program
	walked  walked
	// contexts are the arguments that "tpl" gets with a text that is not constant.
	contexts value
	firstTpl site
	// texts holds what is walked for each text that has been tried in those contexts.
	texts sync.Map
}

// walked is the outcome of one walk.
type walked struct {
	reads *trie
	// steps is what it cost. Past the limit, reads is nil.
	steps int
}

type memoKey struct{ *helm.Package }

// Of returns the usage of a render's chart, which is worked out once for all
// renders of that chart. It has no Uses past limits.UsageSteps, or if ctx ends.
func Of(ctx context.Context, server *target.Server, render *helm.Render) *Usage {
	held := target.Memo(server, memoKey{render.Release.Package}, func() *once.Weak[Usage] { return &once.Weak[Usage]{} })
	u := held.Get(func() (*Usage, bool) { return analyze(ctx, render.Chart), ctx.Err() == nil })
	render.Holds.Store(u)
	return u
}

func analyze(ctx context.Context, root *helm.Chart) *Usage {
	w := newWalker(parseChart(root), &budget{ctx: ctx})
	u := &Usage{program: w.program, walked: w.walk(func() { w.chart(root, nil) })}
	if u.walked.reads != nil {
		w.seal()
		u.Uses, u.contexts, u.firstTpl = w.uses, w.contexts.value, w.firstTpl
	}
	u.program.dropTrees()
	return u
}

func (w *walker) walk(start func()) (result walked) {
	if w.allows(func() { start(); w.settle() }) {
		result.reads = newTrie(w.uses, w.moves)
	}
	result.steps = w.steps
	return result
}

// RunsValues reports whether the chart may run a value as a template.
func (u *Usage) RunsValues() bool { return len(u.contexts) > 0 }

// Reads returns what a render can read: what the templates do, and what the
// texts in its values and files do if they are passed to "tpl". If that takes
// more than limits.UsageSteps, or ctx ends, all counts as read and complete is false.
func (u *Usage) Reads(ctx context.Context, render *helm.Render) (reads Reads, complete bool) {
	total := budget{ctx: ctx}
	complete = total.allows(func() {
		total.spend(u.walked.steps)
		roots := []*trie{u.walked.reads}
		for _, text := range u.textsOf(render) {
			result := u.walkText(ctx, text)
			total.spend(result.steps)
			roots = append(roots, result.reads)
		}
		reads = join(roots, &total)
	})
	if !complete {
		return Reads{{trie: newTrie([]Use{{Form: Consumed}}, nil)}}, false
	}
	return reads, true
}

// textsOf lists, sorted, the texts that a render may run as templates.
func (u *Usage) textsOf(render *helm.Render) []string {
	if !u.RunsValues() || u.walked.reads.whole {
		return nil
	}
	texts := maps.Clone(u.program.texts)
	collectTexts(render.Values, texts)
	for _, layer := range render.Layers {
		collectTexts(layer.Values, texts)
	}
	for _, chart := range Charts(render.Chart) {
		collectTexts(chart.Defaults.Values, texts)
	}
	return slices.Sorted(maps.Keys(texts))
}

func (u *Usage) walkText(ctx context.Context, text string) walked {
	if known, found := u.texts.Load(text); found {
		return known.(walked)
	}
	w := newWalker(u.program, &budget{ctx: ctx})
	w.isText, w.at = true, u.firstTpl
	result := w.walk(func() {
		// One copy stands for all the contexts, and takes what the text sets in them.
		copied := w.copyOf(u.contexts, nil)
		w.contexts.add(w.flat(copied)...)
		w.text(text, copied)
	})
	if ctx.Err() == nil {
		u.texts.Store(text, result)
	}
	return result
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

// OwnCharts lists the charts of a render that the user can edit, without those in
// other folders, which are checked on their own.
func OwnCharts(root *helm.Chart) []*helm.Chart {
	return slices.DeleteFunc(Charts(root), func(chart *helm.Chart) bool {
		return chart.Absent || chart.External || !snapshot.Within(path.Dir(root.Metadata.Path), chart.Metadata.Path)
	})
}

// Charts lists a chart and all below it, parents first.
func Charts(root *helm.Chart) []*helm.Chart {
	charts := []*helm.Chart{root}
	for _, subchart := range root.Subcharts {
		charts = append(charts, Charts(subchart)...)
	}
	return charts
}

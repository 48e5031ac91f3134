package templates

import (
	"context"
	"maps"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
)

// A trace is the record of one traced pass.
type trace struct {
	roots    map[string]*Frame
	refusals []Failure
	failure  *Failure
	// isAlone is set when a template ran by itself.
	isAlone bool
}

// traceWith traces all but the templates that stop, though always the named one.
// Findings are traced long after the render's own context has ended.
func (r *Result) traceWith(input Input, name string) *trace {
	stopped := maps.Clone(r.stopped)
	traced := &pass{input: input, recorder: newRecorder(input), skip: func(other string) bool { return stopped[other] && other != name }}
	_, failure := traced.run(context.Background())
	if traced.cancelled.Load() {
		return &trace{} // the pass may still be running
	}
	if traced.needsBodies {
		return r.traceWith(input, name)
	}
	return &trace{roots: traced.recorder.roots, refusals: traced.recorder.refusals, failure: failure, isAlone: len(input.Only) == 1}
}

func (r *Result) traceAlone(name string) *trace {
	alone := r.input
	alone.Only = []string{name}
	return r.traceWith(alone, name)
}

// trace runs a template by itself, which is cheap, unless that changes its
// output: another template may have changed the values before it.
func (r *Result) trace(name string) *trace {
	return r.traces.Get(name, func() *trace {
		if alone := r.traceAlone(name); alone.roots[name] != nil && alone.roots[name].text == r.Output[name] {
			return alone
		}
		return r.wholeTrace()
	})
}

func (t *trace) refusalsIn(name string) []Failure {
	return slices.DeleteFunc(slices.Clone(t.refusals), func(f Failure) bool { return f.Template != name })
}

// traceRefusals finds all of a template's refusals, given its first. Tracing costs
// more than running, and if it passes a limit the first still stands.
func (r *Result) traceRefusals(first Failure) []Failure {
	if r.input.Detail != TraceAll {
		return []Failure{first}
	}
	if traced := r.trace(first.Template).refusalsIn(first.Template); len(traced) > 0 {
		return traced
	}
	return []Failure{first}
}

// traceFailure finds the action at which a template failed.
func (r *Result) traceFailure(failure Failure) []Failure {
	if r.input.Detail == TraceNone {
		return []Failure{failure}
	}
	traced := r.traceAlone(failure.Template)
	if traced.failure == nil || traced.failure.Message != failure.Message {
		traced = r.traceWith(r.input, failure.Template)
	}
	// What goes wrong after a refusal comes of going on without the value.
	if refusals := traced.refusalsIn(failure.Template); len(refusals) > 0 {
		return refusals
	}
	if traced.failure != nil && traced.failure.Template == failure.Template {
		failure = *traced.failure
	}
	return []Failure{failure}
}

// placeLimit finds the action that built too much. A loop is its own best place.
func (r *Result) placeLimit(failure Failure) Failure {
	if failure.Message == overBytes || failure.Message == overNesting {
		if traced := r.traceAlone(failure.Template); traced.failure != nil && traced.failure.Message == failure.Message {
			return *traced.failure
		}
	}
	return failure
}

// Frame says who wrote a template's output. It returns nil if the traced run did
// not write the very same text.
func (r *Result) Frame(name string) *Frame {
	if frame := r.trace(name).roots[name]; frame != nil && frame.text == r.Output[name] {
		return frame
	}
	return nil
}

// Vary runs a template again with other values.
func (r *Result) Vary(name string, values map[string]any) *Result {
	input := r.input
	input.Top = maps.Clone(input.Top)
	input.Top["Values"] = common.Values(values)
	if !r.stopped[name] && r.trace(name).isAlone {
		input.Only = []string{name}
	}
	return Run(context.Background(), input)
}

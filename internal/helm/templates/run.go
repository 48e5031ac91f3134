package templates

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// maxFailures is the number of failed templates after which the rest are left
// out. Each costs another pass, and so many mostly share one cause.
const maxFailures = 20

// Required is what the required function gives for a value that is not set.
const Required = "${required}"

// An Input is a chart with its values, ready to run.
type Input struct {
	Set *Set
	// Chart returns the chart with each Program's Text for its templates.
	Chart func(traced bool) *chartv2.Chart
	// Top is what Helm's engine takes for values. It is not changed.
	Top common.Values
	// Time bounds the whole run.
	Time time.Duration
}

// A Result is what a chart's templates wrote.
type Result struct {
	// Output holds each template that ran to its end, by Helm's name for it.
	Output map[string]string
	// Frames says who wrote each output. It is nil unless the run was traced.
	Frames   map[string]*Frame
	Failures []Failure
}

// A Failure is an action at which Helm would stop.
type Failure struct {
	Kind FailureKind
	// Template is the file that was being rendered, which Site may not be in.
	Template string
	Message  string
	// Site is nil if no template had started. Action is nil past a limit.
	Site   *Site
	Action *Action
}

// A FailureKind says what stopped a template.
type FailureKind int

const (
	// Broken is an error in an action. The template has no output.
	Broken FailureKind = iota
	// Missing is such an error that comes of a value that is not set.
	Missing
	// Undefined is such an error that comes of calling a template that is not there.
	Undefined
	// Unset is a required value that is empty. The template goes on, so that the
	// rest of it can be checked.
	Unset
	// Refused is a call of fail. The template goes on here too.
	Refused
	// OverLimit ends the whole run.
	OverLimit
)

// Run renders a chart. It traces only if a template fails.
func Run(ctx context.Context, input Input) *Result {
	ctx, cancel := context.WithTimeout(ctx, input.Time)
	defer cancel()
	first := &pass{input: input}
	output, failure := first.run(ctx)
	switch {
	case failure == nil:
		return &Result{Output: output}
	case failure.Kind == OverLimit && failure.Message != overBytes:
		return &Result{Failures: []Failure{*failure}}
	}
	return Trace(ctx, input)
}

// Trace renders a chart and records every step. Helm stops at the first
// template that fails, so the run starts again without that one.
func Trace(ctx context.Context, input Input) *Result {
	ctx, cancel := context.WithTimeout(ctx, input.Time)
	defer cancel()
	var failures []Failure
	skip := func(name string) bool {
		return slices.ContainsFunc(failures, func(f Failure) bool { return f.Template == name })
	}
	for {
		next := &pass{input: input, skip: skip, recorder: newRecorder(input)}
		output, failure := next.run(ctx)
		if failure == nil {
			maps.DeleteFunc(output, func(name, _ string) bool { return skip(name) })
			return &Result{Output: output, Frames: next.recorder.roots, Failures: append(failures, next.recorder.refusals...)}
		}
		if failure.Kind == OverLimit || failure.Template == "" {
			return &Result{Failures: []Failure{*failure}}
		}
		// What goes wrong after a refusal comes of going on without the value.
		if refusals := next.recorder.refusalsIn(failure.Template); len(refusals) > 0 {
			failures = append(failures, refusals...)
		} else {
			failures = append(failures, *failure)
		}
		if len(failures) >= maxFailures {
			skip = func(name string) bool { return name == failure.Template || next.recorder.roots[name] == nil }
		}
	}
}

// A pass is one call of Helm's engine.
type pass struct {
	budget
	input    Input
	skip     func(template string) bool
	recorder *recorder // nil unless traced

	set      Set // the input's, and the strings given to tpl
	prepared map[string]string
	template string
	depth    int
	// at is the latest site in a file. It is also read when the time is up.
	at atomic.Pointer[Site]
}

// run calls the engine on a goroutine of its own, which a limit can end, and
// which can be left behind inside a slow function.
func (p *pass) run(ctx context.Context) (map[string]string, *Failure) {
	p.set, p.prepared = Set{sites: slices.Clip(p.input.Set.sites)}, map[string]string{}
	top := maps.Clone(p.input.Top)
	values := Copy(map[string]any(top["Values"].(common.Values))) // templates may change them
	top["Values"] = common.Values(values)
	if p.recorder != nil {
		p.recorder.index(values, nil)
	}

	var output map[string]string
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		output, err = engine.Engine{CustomTemplateFuncs: p.functions()}.RenderWithContext(ctx, p.input.Chart(p.recorder != nil), top)
	}()
	select {
	case <-ctx.Done():
		p.cancelled.Store(true)
		return nil, &Failure{Kind: OverLimit, Site: p.at.Load(), Message: fmt.Sprintf("rendering takes longer than the limit of %s", p.input.Time)}
	case <-done:
	}
	switch {
	case p.exceeded != "":
		return nil, &Failure{Kind: OverLimit, Site: p.at.Load(), Message: p.exceeded}
	case err != nil:
		kind, message := p.input.Set.explain(err)
		return nil, &Failure{Kind: kind, Template: p.template, Site: p.at.Load(), Action: p.recorder.current(), Message: message}
	}
	return output, nil
}

// Copy returns a deep copy of decoded data.
func Copy[T any](data T) T {
	switch original := any(data).(type) {
	case map[string]any:
		copied := make(map[string]any, len(original))
		for key, value := range original {
			copied[key] = Copy(value)
		}
		return any(copied).(T)
	case []any:
		copied := make([]any, len(original))
		for i, item := range original {
			copied[i] = Copy(item)
		}
		return any(copied).(T)
	}
	return data
}

package templates

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"text/template"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// Awaited is what the required function gives for a value that is not set.
const Awaited = "${required}"

// Text returns what the engine is to run for a template, or nil to leave it out.
// values leads to the values of the template's chart.
type Text func(name string, program *Program, values source.Path) []byte

// An Input is a chart with its values, ready to run.
type Input struct {
	Set *Set
	// Chart returns the chart for Helm's engine, with what text returns in place
	// of each template.
	Chart func(text Text) *chartv2.Chart
	// Top is what Helm's engine takes for values. It is not changed.
	Top common.Values
	// Scope, if set, may change the top scope before a template runs in it.
	Scope func(template string, scope map[string]any)
	// Functions replace Helm's.
	Functions template.FuncMap
	// Time bounds the processor time of the whole run.
	Time time.Duration
	// Only, if set, holds the templates to run.
	Only []string
	// Detail says which failures are traced to their Action, at a pass for each.
	Detail Detail
}

// A Detail is how much a run finds out about its failures.
type Detail int

const (
	// TraceAll traces every failure.
	TraceAll Detail = iota
	// TraceStops gives just the first refusal in a template that goes on, untraced.
	TraceStops
	// TraceNone leaves the failures that stop a template untraced too.
	TraceNone
)

func (i Input) runs(template string) bool { return i.Only == nil || slices.Contains(i.Only, template) }

// A Result is what a chart's templates wrote. It is safe for concurrent use.
type Result struct {
	// Output holds each template that ran to its end, by Helm's name for it.
	Output   map[string]string
	Failures []Failure
	// LeftOut counts the templates that did not run, because too many had failed.
	LeftOut int

	input Input
	// stopped holds the templates that did not run to their end.
	stopped map[string]bool
	// traces holds one for each template asked about, and wholeTrace
	// the one that those share which cannot be traced alone.
	traces     once.Map[string, *trace]
	wholeTrace func() *trace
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
	// Mistyped is such an error that comes of a value of the wrong kind.
	Mistyped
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

// Run renders a chart. Helm stops at the first template that fails, so the run
// then starts again without that one.
func Run(ctx context.Context, input Input) *Result {
	r := &Result{input: input, stopped: map[string]bool{}}
	r.wholeTrace = sync.OnceValue(func() *trace { return r.traceWith(r.input, "") })
	var spent time.Duration
	skip := func(name string) bool { return r.stopped[name] }
	for {
		next := &pass{input: input, skip: skip, prunes: !input.Set.unprunable.Load(), spent: spent}
		output, failure := next.run(ctx)
		spent = next.spent
		switch {
		case failure == nil && next.needsBodies:
			continue
		case failure == nil && next.needsAll:
			input.Set.unprunable.Store(true)
			continue
		case failure == nil && countItems(output) > limits.RenderedItems:
			r.Failures = []Failure{{Kind: OverLimit, Message: overItems}}
			return r
		case failure == nil:
			input.Chart(func(name string, _ *Program, _ source.Path) []byte {
				if skip(name) && !r.stopped[name] && !strings.HasPrefix(path.Base(name), "_") {
					r.LeftOut++
				}
				return nil
			})
			maps.DeleteFunc(output, func(name, _ string) bool { return skip(name) })
			r.Output = output
			for _, refusal := range next.refused {
				r.Failures = append(r.Failures, r.traceRefusals(refusal)...)
			}
			return r
		case failure.Kind == OverLimit || failure.Template == "":
			r.Failures = []Failure{r.placeLimit(*failure)}
			return r
		}
		r.Failures = append(r.Failures, r.traceFailure(*failure)...)
		if r.stopped[failure.Template] = true; len(r.stopped) == limits.FailedTemplates {
			skip = func(name string) bool { return r.stopped[name] || !next.started[name] }
		}
	}
}

// A pass is one call of Helm's engine.
type pass struct {
	budget
	input    Input
	skip     func(template string) bool
	recorder *recorder // nil unless traced
	// prunes leaves out the branches that are off, and needsAll says that one was not.
	prunes, needsAll bool
	// reached holds the bodies that the engine is given, or is nil for all. leftOut
	// names the others, and needsBodies says that one was asked for.
	reached     map[*body]bool
	leftOut     map[string]bool
	needsBodies bool
	// spent is the processor time of the run so far.
	spent time.Duration

	set      Set // the input's, and the strings given to tpl
	prepared map[string]string
	template string
	depth    int
	started  map[string]bool
	// refused holds the first call of fail, or required value that is missing, in each template.
	refused []Failure
	// pending is the text on its way to tpl.
	pending string
	// at is the latest site in a file. It is also read when the time is up.
	at atomic.Pointer[Site]
}

// run calls the engine on a goroutine of its own, which a limit can end, and
// which can be left behind inside a slow function.
func (p *pass) run(ctx context.Context) (map[string]string, *Failure) {
	p.set, p.prepared = Set{sites: slices.Clip(p.input.Set.sites)}, map[string]string{}
	p.started = map[string]bool{}
	top := maps.Clone(p.input.Top)
	// Templates may change either map with set.
	values := Copy(map[string]any(top["Values"].(common.Values)))
	top["Values"], top["Release"] = common.Values(values), Copy(top["Release"])
	if p.recorder != nil {
		p.recorder.index(values, nil)
	}

	var output map[string]string
	var err error
	task := job.Start(func() {
		if !p.input.Set.needsEveryBody.Load() {
			p.reached, p.leftOut = p.reachable(), map[string]bool{}
		}
		output, err = engine.Engine{CustomTemplateFuncs: p.functions()}.RenderWithContext(ctx, p.input.Chart(p.text), top)
	})
	if task.Wait(ctx, p.input.Time-p.spent) != nil {
		p.cancelled.Store(true)
		return nil, &Failure{Kind: OverLimit, Site: p.at.Load(), Message: fmt.Sprintf("rendering takes longer than the limit of %s of processor time", p.input.Time)}
	}
	p.spent += task.Spent()
	switch {
	case p.needsBodies || err != nil && p.asksForLeftOut(err):
		p.needsBodies = true
		p.input.Set.needsEveryBody.Store(true)
		return nil, nil
	case p.exceeded != "":
		return nil, &Failure{Kind: OverLimit, Template: p.template, Site: p.at.Load(), Message: p.exceeded}
	case err != nil:
		kind, message := p.input.Set.explain(err)
		return nil, &Failure{Kind: kind, Template: p.template, Site: p.at.Load(), Action: p.recorder.current(), Message: message}
	}
	return output, nil
}

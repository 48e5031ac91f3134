package helm

import (
	"context"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Trial is a render of a chart's defaults with some switches flipped. Nobody asks
// for it, so its objects are in no unit. It serves one goroutine.
type Trial struct {
	Switches Switches
	// Objects are those that the defaults do not write in just this way. To spare a
	// traced render, their origins give places in the output: see Field.
	Objects []*model.Object

	render *Render
	fields map[source.Span]Field
}

// Try renders the whole chart with a few switches flipped. It returns nil if the
// chart refuses them, in a template or in its schema.
func (r *Render) Try(ctx context.Context, switches Switches) *Trial {
	trial := r.try(ctx, switches, nil)
	if trial == nil || trial.render.countGuards() > r.countGuards() {
		return nil
	}
	return trial
}

// countGuards counts the refusals that are about something other than a missing value.
func (r *Render) countGuards() (count int) {
	refused := map[string]bool{}
	for _, failure := range r.result.Failures {
		if failure.Kind == templates.Refused {
			refused[failure.Template] = true
		}
	}
	for _, violation := range r.violations() {
		if !source.IsEmpty(r.value(violation.Subject())) {
			count++
		}
	}
	return count + len(refused)
}

func (r *Render) try(ctx context.Context, switches Switches, only []string) *Trial {
	release := r.Release
	release.switches = switches
	tried, _ := newRender(r.env, release)
	if tried.Values == nil {
		return nil
	}
	tried.input.Only, tried.input.Detail = only, templates.TraceStops
	tried.result = templates.Run(ctx, tried.input)
	t := &Trial{Switches: switches, render: tried, fields: map[source.Span]Field{}}
	// The output is not kept for other renders, as they would not write it.
	tried.manifests = tried.split(tried.result, func(name, output string) []part {
		if output == r.result.Output[name] {
			return nil
		}
		return parseOutput(output)
	})
	for _, m := range tried.manifests {
		if _, unknown := m.hook(); m.Fields() != nil && unknown == nil {
			t.Objects = append(t.Objects, model.Objects(m.Fields(), t.originOf(m))...)
		}
	}
	return t
}

func (t *Trial) originOf(m *manifest) source.Origin {
	return source.OriginFunc(func(path source.Path, part source.Part) source.Location {
		location := m.Document.Locate(path, part)
		t.fields[location.Span] = Field{t, m, path.Existing(m.Data), part}
		return location
	})
}

// Field returns the field that the origin of one of the objects gave a span for.
func (t *Trial) Field(span source.Span) (Field, bool) {
	field, found := t.fields[span]
	return field, found
}

// switchesTo returns the trial's switches that the blocks on the way to a site test,
// outermost first.
func (t *Trial) switchesTo(chart *Chart, guard *templates.Action) (needed Switches) {
	for ; guard != nil; guard = guard.Guard {
		if !asWriter(guard).IsBlock() {
			continue
		}
		tested := append(pathsOf(guard.AllReads()), guard.Conditions()...)
		for _, one := range slices.Backward(t.Switches) {
			isTested := slices.ContainsFunc(tested, func(path source.Path) bool { return t.render.isSameValue(path, one.Path) })
			if one.API != "" {
				isTested = guard.AsksCluster() && (strings.Contains(guard.Site.Span.Text(), `"`+one.API+`"`) || !guard.Cluster)
			}
			if isTested {
				needed, _ = Switches{one}.Join(needed)
			}
		}
	}
	for ; chart.Parent != nil; chart = chart.Parent {
		for _, one := range t.Switches {
			if isTag := len(one.Path) == 2 && one.Path[0] == "tags"; isTag && slices.Contains(chart.Tags, one.Path.Key()) ||
				len(chart.Conditions) > 0 && slices.Equal(one.Path, chart.Parent.Path.Child(chart.Conditions[0]...)) {
				needed, _ = Switches{one}.Join(needed)
			}
		}
	}
	return needed
}

// isSameValue reports whether a template that read a path got another's value, as
// a subchart does a global one.
func (r *Render) isSameValue(read, other source.Path) bool {
	own := read[len(r.Chart.owner(read).Path):]
	return len(other) > 0 && (slices.Equal(read, other) || other[0] == "global" && slices.Equal(own, other))
}

// A Break is a template that fails in a trial, or writes what is not YAML.
type Break struct {
	// Switches are those of the trial that lead to it.
	Switches Switches
	// WantsValue is set if another value may mend it.
	WantsValue bool
	// Findings places and words it.
	Findings func() []model.Finding

	template string
}

// Breaks lists the templates that Helm would stop at.
func (t *Trial) Breaks() (breaks []Break) {
	r := t.render
	for _, failure := range r.result.Failures {
		if _, wentOn := r.result.Output[failure.Template]; wentOn || failure.Action == nil {
			continue
		}
		s := r.newStop(failure)
		wantsValue := isRefusal(failure) || s.Kind == templates.Missing || r.hangsOnUnknown(s) ||
			slices.ContainsFunc(pathsOf(s.Action.AllReads()), func(path source.Path) bool { return source.IsEmpty(r.value(path)) })
		if s.Kind == templates.Undefined {
			wantsValue = r.mayLackHelpers() || len(s.operands) > 0 && wantsValue
		} else if s.Action.OutOfScope != "" {
			wantsValue = false
		}
		if _, isInValue := r.failedString(s); isInValue || !s.Action.Site.InFile() {
			wantsValue = true // the text that tpl fails on is only a default
		}
		findings := func() []model.Finding { return []model.Finding{r.explain(s)} }
		breaks = append(breaks, Break{t.switchesTo(r.Chart.withTemplate(s.Template), s.Action.Guard), wantsValue, findings, s.Template})
	}
	for _, m := range r.manifests {
		if m.Fields() == nil && !slices.ContainsFunc(breaks, func(b Break) bool { return b.template == m.name }) {
			breaks = append(breaks, t.brokenText(m))
		}
	}
	return breaks
}

// brokenText goes by the line that the parser trips on, and the one above it.
func (t *Trial) brokenText(m *manifest) Break {
	line := m.Document.Locate(nil, source.Value).Span.From().Line
	if m.Err != nil {
		line = m.Err.Span.From().Line
	}
	broken := Break{Findings: m.syntaxError, template: m.name}
	for _, writer := range m.writers(m.File.Span(m.File.LineStart(max(m.lineBefore(line), 1)), m.File.LineSpan(line).End)) {
		if writer.Text != "" {
			broken.Switches, _ = broken.Switches.Join(t.switchesTo(m.chart, writer.Guard))
		}
		// What a block leaves out may be the key that the line belongs under.
		broken.WantsValue = broken.WantsValue || t.render.writesBlank(writer) || writer.IsBlock() && t.render.readsEmpty(writer)
	}
	return broken
}

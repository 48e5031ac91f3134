package helm

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm/layering"
	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// Switches are the changes to a chart's defaults that open some of its branches.
type Switches = templates.Setting

// A branch is a part of a template that the defaults leave out.
type branch struct {
	template string
	switches Switches
}

// HasBranches reports whether the render is the one from which a chart's branches
// are tried: that of the defaults of a chart in the repository.
func (r *Render) HasBranches() bool { return r.Defaults && r.result != nil && r.result.Output != nil }

// EachTrial renders every branch that switches can open. A chart has hundreds, so
// each trial opens all that do not contradict each other, and runs only the
// templates that they are in. A fault in it may therefore come of two switches that
// nobody would combine: Try tells. It returns the number of branches past the limit.
func (r *Render) EachTrial(ctx context.Context, visit func(*Trial)) (left int) {
	pending := r.branches()
	for count := 0; len(pending) > 0 && count < limits.SwitchedRenders && ctx.Err() == nil; count++ {
		var switches Switches
		var opened, later []branch
		var names []string
		for _, next := range pending {
			if joined, agrees := switches.Join(next.switches); !agrees {
				later = append(later, next)
			} else if switches, opened = joined, append(opened, next); !slices.Contains(names, next.template) {
				names = append(names, next.template)
			}
		}
		pending = later
		if trial := r.try(ctx, switches.Flipped(), names); trial != nil {
			visit(trial)
			pending = append(pending, r.hidden(trial, opened)...)
		}
	}
	return len(pending)
}

// hidden returns the branches that were not seen because their template broke
// elsewhere, each with the switch that broke it kept as it was.
func (r *Render) hidden(t *Trial, opened []branch) (again []branch) {
	for _, broken := range t.Breaks() {
		if len(broken.Switches) == 0 {
			continue
		}
		kept := broken.Switches[len(broken.Switches)-1]
		if on, isBoolean := kept.Value.(bool); isBoolean {
			kept.Value, kept.IsFlipped = !on, false
		} else {
			kept.Value, kept.IsFlipped = source.Get[string](r.Values, kept.Path...), false
		}
		for _, next := range opened {
			if switches, agrees := next.switches.Join(Switches{kept}); agrees && next.template == broken.template {
				again = append(again, branch{next.template, switches})
			}
		}
	}
	return again
}

// branches lists those of the chart and of the subcharts in its own folder.
func (r *Render) branches() (branches []branch) {
	whole := r
	if asleep := slices.DeleteFunc(r.ownCharts(), func(chart *Chart) bool { return chart.Enabled }); len(asleep) > 0 {
		// A subchart that is off has no values yet.
		release := r.Release
		for _, chart := range asleep {
			release.switches = append(release.switches, r.waking(chart)...)
		}
		if whole, _ = newRender(r.env, release); whole.Values == nil {
			whole = r
		}
	}
	served := r.capabilities().APIVersions
	for _, chart := range r.ownCharts() {
		solver := &templates.Solver{Set: &r.parsed.templates, Values: r.Values, Chart: chart.Path, Serves: served.Has, MayServe: isAddedAPI}
		if !chart.Enabled {
			solver.Values = whole.Values
		}
		for _, template := range chart.Templates {
			name := chart.FullPath() + "/" + template.Name
			if _, ran := r.result.Output[name]; !r.writesObjects(template) || chart.Enabled && !ran {
				continue
			}
			for _, switches := range solver.Settings(r.parsed.programs[template.File], r.waking(chart)) {
				branches = append(branches, branch{name, switches})
			}
		}
	}
	return branches
}

func (r *Render) writesObjects(t Template) bool {
	return r.parsed.programs[t.File] != nil && !t.IsHelper() && !strings.HasSuffix(t.Name, "NOTES.txt")
}

// ownCharts lists the charts that are rendered only through this one, and can be edited.
func (r *Render) ownCharts() (charts []*Chart) {
	for queue := []*Chart{r.Chart}; len(queue) > 0; queue = queue[1:] {
		chart := queue[0]
		if !chart.Absent && !chart.External && !chart.Library && snapshot.Within(path.Dir(r.Chart.Metadata.Path), chart.Metadata.Path) {
			charts, queue = append(charts, chart), append(queue, chart.Subcharts...)
		}
	}
	return charts
}

// waking returns the switches that turn a subchart on, and its parents.
func (r *Render) waking(chart *Chart) (switches Switches) {
	for ; chart.Parent != nil && !chart.Enabled; chart = chart.Parent {
		one := templates.Switch{Value: true, IsFlipped: true}
		switch {
		case len(chart.Conditions) > 0:
			one.Path = chart.Parent.Path.Child(chart.Conditions[0]...)
		case len(chart.Tags) > 0:
			one.Path = source.Path{"tags", chart.Tags[0]}
		default:
			continue
		}
		switches = slices.Insert(switches, 0, one)
	}
	return switches
}

// flip applies the release's switches to the root chart's defaults.
func (r *Render) flip() {
	values := templates.Copy(r.Chart.Defaults.Values)
	for _, one := range r.Release.switches {
		if one.API != "" {
			r.Release.APIVersions = append(slices.Clip(r.Release.APIVersions), one.API)
		} else {
			layering.SetPath(values, one.Path, one.Value)
		}
	}
	r.Chart.Defaults.Values = values
}

// An Unrendered is a template that wrote no object.
type Unrendered struct {
	File *source.File
	// IsTried is set if it wrote one once switches were flipped, and so was checked.
	IsTried bool
}

// Unrendered lists the templates that wrote no object, of the chart and of the
// subcharts in its folder. For a chart's defaults it costs the renders of EachTrial.
func (r *Render) Unrendered(ctx context.Context) (unrendered []Unrendered) {
	if r.result == nil {
		return nil
	}
	rendered, tried := map[*source.File]bool{}, map[*source.File]bool{}
	for _, m := range r.manifests {
		rendered[m.template.File] = true
	}
	if r.HasBranches() {
		r.EachTrial(ctx, func(trial *Trial) {
			for _, m := range trial.render.manifests {
				tried[m.template.File] = true
			}
		})
	}
	for _, chart := range r.ownCharts() {
		for _, template := range chart.Templates {
			if r.writesObjects(template) && !rendered[template.File] {
				unrendered, rendered[template.File] = append(unrendered, Unrendered{template.File, tried[template.File]}), true
			}
		}
	}
	return unrendered
}

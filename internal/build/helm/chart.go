package helm

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/kval-lint/kval-lint/internal/build/helm/load"
	"github.com/kval-lint/kval-lint/internal/build/helm/templates"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// A Chart is the root chart of a render, or one of the subcharts below it.
type Chart struct {
	// Name is the chart's own name. Key is its alias if it has one, else Name.
	Name, Key string
	// Path leads from the top of Render.Values to this chart's values.
	Path      source.Path
	Parent    *Chart // nil for the root
	Subcharts []*Chart

	// Enabled is false when its tags or condition, or a parent's, switch it off.
	Enabled bool
	// Absent marks a dependency that is not at hand. It has no files.
	Absent  bool
	Library bool
	// External marks a chart that the user cannot edit: fetched, or an archive.
	External bool

	// Conditions are paths in the parent's values. Tags are keys of the top "tags".
	Conditions []source.Path
	Tags       []string
	Imports    []Import
	// Declaration locates the fields of the parent's entry for this dependency.
	// It is nil for the root, and for a chart that merely sits in charts/.
	Declaration source.Origin

	// Metadata is Chart.yaml. Schema is values.schema.json, or nil.
	Metadata, Schema *source.File
	// Defaults is values.yaml, with nulls kept. Its Values are nil without one.
	Defaults Layer
	// Templates are sorted by name, helpers and NOTES.txt included.
	Templates []Template

	content *load.Chart // nil if Absent
	// processed is the chart once Helm has applied aliases and conditions. It is
	// nil unless Enabled.
	processed *chartv2.Chart
}

// An Import copies a map from a subchart's defaults into its parent's.
type Import struct{ Child, Parent source.Path }

// FullPath is the prefix of the names that Helm gives the chart's templates, as
// in "web/charts/db".
func (c *Chart) FullPath() string {
	if c.Parent == nil {
		return c.Key
	}
	return c.Parent.FullPath() + "/charts/" + c.Key
}

// Files returns what .Files holds, by path inside the chart.
func (c *Chart) Files() map[string][]byte {
	files := map[string][]byte{}
	if !c.Absent {
		for _, f := range c.content.Base.Files {
			files[f.Name] = f.Data
		}
	}
	return files
}

// enabled yields the chart and the subcharts below it that are switched on.
func (c *Chart) enabled() iter.Seq[*Chart] {
	return func(yield func(*Chart) bool) {
		for queue := []*Chart{c}; len(queue) > 0; queue = queue[1:] {
			if next := queue[0]; next.Enabled {
				if !yield(next) {
					return
				}
				queue = append(queue, next.Subcharts...)
			}
		}
	}
}

// owner returns the deepest chart whose values hold a path.
func (c *Chart) owner(values source.Path) *Chart {
	for _, sub := range c.Subcharts {
		if values.HasPrefix(sub.Path) {
			return sub.owner(values)
		}
	}
	return c
}

// withTemplate returns the chart or subchart that has a template, by Helm's name for it.
func (c *Chart) withTemplate(name string) *Chart {
	for _, sub := range c.Subcharts {
		if strings.HasPrefix(name, sub.FullPath()+"/") {
			return sub.withTemplate(name)
		}
	}
	return c
}

// maxCharts bounds the subcharts of one render. Aliases multiply at every level.
const maxCharts = 1000

// A treeBuilder lays out one render's charts.
type treeBuilder struct{ charts int }

func (t *treeBuilder) chart(c *load.Chart, key string, parent *Chart) *Chart {
	chart := &Chart{Name: key, Key: key, Parent: parent, Absent: c == nil, content: c}
	if parent != nil {
		chart.Path = parent.Path.Child(key)
	}
	if t.charts++; c == nil || t.charts > maxCharts {
		return chart
	}
	chart.Name, chart.Library, chart.External = c.Base.Name(), c.IsLibrary(), c.Metadata.File.External
	chart.Metadata, chart.Schema = c.Metadata.File, c.File(load.SchemaFile)
	chart.Defaults, chart.Templates = c.Defaults, c.Templates

	unlisted := slices.Clone(c.Subcharts)
	for i, dependency := range c.Base.Metadata.Dependencies {
		found, key := c.Subchart(dependency), cmp.Or(dependency.Alias, dependency.Name)
		if at := slices.IndexFunc(c.Subcharts, func(sub *load.Chart) bool { return sub.Base.Name() == key }); found == nil && at >= 0 {
			found = c.Subcharts[at] // Helm renders it whatever its version
		}
		unlisted = slices.DeleteFunc(unlisted, func(sub *load.Chart) bool { return sub == found })
		sub := t.chart(found, key, chart)
		sub.declare(dependency, source.Below(c.Declarations, "dependencies", i))
		chart.Subcharts = append(chart.Subcharts, sub)
	}
	for _, sub := range unlisted {
		if !slices.ContainsFunc(chart.Subcharts, func(other *Chart) bool { return other.Key == sub.Base.Name() }) {
			chart.Subcharts = append(chart.Subcharts, t.chart(sub, sub.Base.Name(), chart))
		}
	}
	return chart
}

func (c *Chart) declare(dependency *chartv2.Dependency, declaration source.Origin) {
	c.Name, c.Tags, c.Declaration = dependency.Name, dependency.Tags, declaration
	for condition := range strings.SplitSeq(strings.TrimSpace(dependency.Condition), ",") {
		if condition != "" {
			c.Conditions = append(c.Conditions, dottedPath(condition))
		}
	}
	for _, imported := range dependency.ImportValues {
		switch imported := imported.(type) {
		case string:
			c.Imports = append(c.Imports, Import{Child: dottedPath("exports." + imported)})
		case map[string]any:
			c.Imports = append(c.Imports, Import{Child: dottedPath(fmt.Sprint(imported["child"])), Parent: dottedPath(fmt.Sprint(imported["parent"]))})
		}
	}
}

func dottedPath(text string) source.Path {
	var steps source.Path
	for key := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '.' }) {
		steps = append(steps, key)
	}
	return steps
}

// unprocessed returns a copy of the tree for Helm to apply conditions and imports
// to, which changes it. Aliases are already applied, and an absent chart is an
// empty one, so that its parent finds its key and its entry in .Subcharts.
func (c *Chart) unprocessed() *chartv2.Chart {
	metadata := chartv2.Metadata{APIVersion: chartv2.APIVersionV2, Version: "0.0.0"}
	if !c.Absent {
		metadata = *c.content.Base.Metadata
	}
	metadata.Name, metadata.Dependencies = c.Key, slices.Clone(metadata.Dependencies)
	chart := &chartv2.Chart{Metadata: &metadata, Values: c.Defaults.Values}
	for i, sub := range c.Subcharts {
		chart.AddDependency(sub.unprocessed())
		if i < len(metadata.Dependencies) {
			dependency := *metadata.Dependencies[i]
			dependency.Name = sub.Key
			metadata.Dependencies[i] = &dependency
		}
	}
	return chart
}

// enable marks the charts that Helm has kept.
func (c *Chart) enable(processed *chartv2.Chart) {
	c.Enabled, c.processed = true, processed
	for _, sub := range c.Subcharts {
		if at := slices.IndexFunc(processed.Dependencies(), func(kept *chartv2.Chart) bool { return kept.Name() == sub.Key }); at >= 0 {
			sub.enable(processed.Dependencies()[at])
		}
	}
}

// runnable returns the enabled charts for Helm's engine.
func (c *Chart) runnable(p *parsed, text templates.Text) *chartv2.Chart {
	chart := &chartv2.Chart{Metadata: c.processed.Metadata}
	if !c.Absent {
		chart.Files = c.content.Base.Files
	}
	for _, template := range c.Templates {
		program := p.programs[template.File]
		if program == nil {
			continue
		}
		if data := text(c.FullPath()+"/"+template.Name, program, c.Path); data != nil {
			chart.Templates = append(chart.Templates, &common.File{Name: template.Name, Data: data})
		}
	}
	for _, sub := range c.Subcharts {
		if sub.Enabled {
			chart.AddDependency(sub.runnable(p, text))
		}
	}
	return chart
}

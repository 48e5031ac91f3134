// Package helm renders charts with Helm's own engine, and traces each field of
// the output to the values line or template line that wrote it.
package helm

import (
	"context"
	"errors"

	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/remote"
	"github.com/kval-lint/kval-lint/internal/repo"
	"github.com/kval-lint/kval-lint/internal/source"
)

// A ValueSet is a chart folder and the values files to render it with, lowest
// precedence first. Paths are relative to the repository root.
type ValueSet struct {
	Chart string
	Files []string
}

// A Builder finds, loads and renders charts. It is safe for concurrent use.
type Builder struct{ env model.Env }

// Plan claims the repository's charts, and adds a job for each way to render
// each root chart. It loads and renders nothing.
func Plan(plan *model.Plan, _ []ValueSet) *Builder { return &Builder{env: plan.Env} }

// A Package is a chart that has been found. It is loaded once, on first use.
type Package struct {
	// Inputs are the repository's folders and files that the chart is read from,
	// and Opaque says that archives or fetched charts take part: see model.Job.
	Inputs []string
	Opaque bool
}

// Local returns the chart folder or archive at a path of the repository or of
// an external tree, or nil if there is none.
func (b *Builder) Local(_ *repo.Repo, _ string) *Package { return nil }

// Named returns the repository's chart with this name and exact version, or nil.
func (b *Builder) Named(_, _ string) *Package { return nil }

// Remote returns a chart from the cache, or nil if it has not been fetched; the
// caller then reports model.RuleMissingInput.
func (b *Builder) Remote(_ remote.Chart) *Package { return nil }

// File returns a file of the chart by its path inside it, or nil.
func (p *Package) File(_ string) *source.File { return nil }

// A Release is one way to install a chart.
type Release struct {
	Package *Package
	// Unit is the unit's name, as in model.Unit.
	Unit string
	// Name and Namespace default to "release-name" and "default", as they do when
	// they hold a placeholder.
	Name, Namespace string
	// Layers override the chart's defaults, lowest precedence first.
	Layers []Layer
	// At is where the user asks for the release. It takes the faults that have no
	// better place, such as a required value that nothing sets.
	At source.Location

	SkipSchema, SkipCRDs, SkipTests bool
	// ReplaceDefaults, if not empty, stands in for the chart's values.yaml.
	ReplaceDefaults []Layer
	// KubeVersion replaces the run's version in .Capabilities; APIVersions add to it.
	KubeVersion string
	APIVersions []string
}

// Render builds a release. The unit's Input is a *Render, unless the chart
// itself does not load.
func (b *Builder) Render(_ context.Context, release Release) *model.Unit {
	return &model.Unit{Name: release.Unit}
}

// A Render is a chart with the values that it was given, whether or not its
// templates then ran. Nothing in it may be changed.
type Render struct {
	// Release is as it was asked for. Its At is never zero: for a chart's own
	// renders it is the start of the last values file, or of Chart.yaml.
	Release Release
	Chart   *Chart
	// Values are the final values, as the schemas and the templates see them. They
	// are nil if they could not be merged. Numbers are float64, or int64 from --set.
	Values map[string]any
	// Layers are Release.Layers, each with Values of its own: a Set's holds just
	// what it sets.
	Layers []Layer
	// Defaults is set when this is a chart's own render with nothing overridden.
	// What is missing then is the installer's to supply.
	Defaults bool
	// Incomplete is set when a layer is Unknown, so any value may yet be set.
	Incomplete bool
}

// Locate implements source.Origin for Values, with the layer or defaults file
// that wins in Helm. For a value that is not there it gives the nearest
// enclosing one, and at the top Release.At. An unknown value has Unknown trust.
// Sensitive lines are concealed.
func (r *Render) Locate(source.Path, source.Part) source.Location { return r.Release.At }

// IsSensitive reports whether the value at a path must not be printed.
func (r *Render) IsSensitive(source.Path) bool { return false }

// Probe renders the chart again with values merged over the release's own, as a
// last values file would be. No schema is checked. It returns the objects of
// the templates that ran, and an error if any did not. Their origins give the
// template text that wrote a field, never a values file.
func (r *Render) Probe(context.Context, map[string]any) ([]*model.Object, error) {
	return nil, errors.ErrUnsupported
}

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
}

// An Import copies a map from a subchart's defaults into its parent's.
type Import struct{ Child, Parent source.Path }

// A Template is a file under templates/.
type Template struct {
	// Name is the path inside the chart, as in "templates/service.yaml".
	Name string
	File *source.File
}

// FullPath is the prefix of the names that Helm gives the chart's templates, as
// in "web/charts/db".
func (c *Chart) FullPath() string {
	if c.Parent == nil {
		return c.Key
	}
	return c.Parent.FullPath() + "/charts/" + c.Key
}

// Files returns what .Files holds, by path inside the chart.
func (c *Chart) Files() map[string][]byte { return nil }

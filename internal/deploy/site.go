// Package deploy is what the tools under gitops share: reading their settings,
// telling this repository from others, finding the objects that they refer to,
// and asking the builders for units.
package deploy

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/once"
)

// Rules that more than one tool reports.
const (
	// RuleMissingSource is for a path or named source that is surely not there.
	RuleMissingSource = "missing-source"
	// RuleMissingValues is for a values file or key that is surely not there.
	RuleMissingValues = "missing-values"
	// RuleShadowed is for a setting that another one makes void.
	RuleShadowed = "shadowed-values"
	// RuleInvalid is for settings that the tool refuses.
	RuleInvalid = "invalid-value"
)

// A Demand says how much of the repository a file's objects may draw on.
type Demand int

// Each demand includes those before it.
const (
	// NoObjects is the demand of a file without any of a tool's objects.
	NoObjects Demand = iota
	// Charts is that of releases of published charts, with inline values.
	Charts
	// ValuesElsewhere adds values from other objects.
	ValuesElsewhere
	// Folders adds any path of a git repository.
	Folders
)

// A Tool deploys what its Kubernetes objects ask for.
type Tool interface {
	// Declares says what such objects in a file's text may depend on. It is asked
	// of every file, so it must be quick.
	Declares(text string) Demand
	// Shape returns the fields that are read from an object, or nil if the object
	// is not one that the tool acts on.
	Shape(object *model.Object) Shape
	// Claims lists the repository paths that an object names.
	Claims(ctx context.Context, consumer Consumer) []Claim
	// Follow plans what an object deploys. The result may be thrown away, so
	// building, and asking the cache, must be left to the jobs.
	Follow(ctx context.Context, consumer Consumer) []*Deployment
}

// ToolFor returns the tool that acts on an object and the object's shape, or nils.
func ToolFor(tools []Tool, object *model.Object) (Tool, Shape) {
	for _, tool := range tools {
		if shape := tool.Shape(object); shape != nil {
			return tool, shape
		}
	}
	return nil, nil
}

// A Site is the repository as the tools see it. It changes only between the
// rounds of Follow, so jobs may read it at any time.
type Site struct {
	*model.Plan
	Charts   *helm.Builder
	Overlays *kustomize.Builder
	// Declared are the tools' objects as the repository's own jobs make them,
	// before any tool has patched them.
	Declared []Consumer

	identity identity
	// readers lists, by file, the deployments whose objects are made from it.
	readers map[string][]*Deployment
	// replaced holds the homes of the jobs that have been superseded so far.
	replaced map[string]bool
	memos    once.Map[any, any]
	sharing  sharing
}

// NewSite returns the site of a plan that the builders have filled.
func NewSite(plan *model.Plan, charts *helm.Builder, overlays *kustomize.Builder) *Site {
	return &Site{Plan: plan, Charts: charts, Overlays: overlays, readers: map[string][]*Deployment{}, replaced: map[string]bool{}}
}

// memo computes a value once for each key. Keys must have types of their own.
func memo[T any](s *Site, key any, compute func() T) T {
	return once.Typed(&s.memos, key, compute)
}

// A Deployment is a job together with its place among the things that deploy
// one another. The jobs that the builders planned are the tops of those trees.
type Deployment struct {
	Job *model.Job
	// Reads are the files and folders that its objects are made from.
	Reads []string
	// Replaces are the homes of the planned jobs that it supersedes.
	Replaces []string
	// Provides, if set, builds the objects that Find may return. It must not
	// call Find itself.
	Provides *model.Job

	// by asked for the deployment. It is nil at the top of a tree.
	by       *Consumer
	demand   Demand
	editable []string
	listed   sync.Once
}

// top returns the planned job that a deployment descends from.
func (d *Deployment) top() *Deployment {
	for d.by != nil {
		d = d.by.parent
	}
	return d
}

// editableFiles lists the files that may have written a field of the job's
// objects. CRDs are left out: they configure nothing, and as an input they would
// have the job built whenever their kind is looked up.
func (s *Site) editableFiles(d *Deployment) []string {
	d.listed.Do(func() {
		d.editable = slices.DeleteFunc(s.Files(d.Job), func(name string) bool {
			_, isCRD := slices.BinarySearch(s.filesDefining("CustomResourceDefinition"), name)
			return isCRD && name != d.Job.Home
		})
	})
	return d.editable
}

// A Consumer is an object that asks a tool to deploy something.
type Consumer struct {
	*model.Object
	Site *Site
	// Unsure is set when the object may not be in its final form, so that nothing
	// may be called missing from it.
	Unsure bool

	tool   Tool
	unit   *model.Unit
	parent *Deployment
}

// Spec returns the object's spec.
func (c Consumer) Spec() Field { return FieldOf(c.Object).Get("spec") }

// IsTop reports whether no tool in the repository is known to deploy the object.
func (c Consumer) IsTop() bool { return c.parent.by == nil }

// UnitName names a unit that the object asks for.
func (c Consumer) UnitName() string {
	if folder, _, _ := strings.Cut(c.unit.Name, " for "); folder != "" {
		return c.String() + " of " + folder
	}
	return c.String()
}

// Deploy returns a deployment whose job makes one unit from the given files and
// folders. Its findings may also land wherever the consumer was written.
func (c Consumer) Deploy(reads []string, build func(context.Context) *model.Unit) *Deployment {
	return c.adopt(NewJob(build), reads)
}

func (c Consumer) adopt(job *model.Job, reads []string) *Deployment {
	job.Home, job.Inputs = c.parent.Job.Home, slices.Concat(reads, c.Site.editableFiles(c.parent))
	return &Deployment{Job: job, Reads: reads, by: &c}
}

// Report returns a deployment that has only findings.
func (c Consumer) Report(findings ...model.Finding) *Deployment {
	return c.Deploy(nil, func(context.Context) *model.Unit { return &model.Unit{Problems: findings} })
}

// NewJob returns a job that makes one unit, and after it those of any charts
// that kustomize inflates for it.
func NewJob(build func(context.Context) *model.Unit) *model.Job {
	return &model.Job{Build: func(ctx context.Context) []*model.Unit {
		unit := build(ctx)
		return append([]*model.Unit{unit}, kustomize.Charts(unit)...)
	}}
}

package deploy

import (
	"cmp"
	"context"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// A Consumer is an object that asks a deployer for something.
type Consumer struct {
	*model.Object
	Site *Site
	// Unsure is set when the object may not be in its final form, so that nothing
	// may be called missing from it.
	Unsure bool
	// How is copied into the jobs that the consumer makes. It starts out with the
	// cluster that the object itself is applied to; a deployer fills in the rest.
	How model.Deployment

	// id places the object in the tree of deployments.
	id       string
	deployer Deployer
	unit     *model.Unit
	parent   *job.Job
}

// Spec returns the object's spec.
func (c Consumer) Spec() Field { return FieldOf(c.Object).Get("spec") }

// IsTop reports whether no deployer in the repository is known to apply the object.
func (c Consumer) IsTop() bool { return c.parent.Above == nil }

// OthersPatchChildren reports whether another object of the repository gives
// settings to the objects of its own kind that it deploys.
func (c Consumer) OthersPatchChildren() bool {
	return slices.ContainsFunc(c.Site.known().patchers, func(id string) bool { return id != c.id })
}

// UnitName names a unit that the object asks for.
func (c Consumer) UnitName() string {
	if within := cmp.Or(c.unit.Dir, c.unit.Name); within != "" {
		return c.String() + " of " + within
	}
	return c.String()
}

// Generated returns the consumer for an object that this one's controller makes,
// as an ApplicationSet's makes Applications.
func (c Consumer) Generated(object *model.Object) Consumer {
	c.Object, c.id = object, c.id+" > "+object.Name()
	return c
}

// Deploy returns a job that makes a unit from the given files and folders. Its
// findings may also land wherever the consumer was written.
func (c Consumer) Deploy(reads []string, build func(context.Context) *model.Unit) *job.Job {
	return c.adopt(&job.Job{Inputs: reads, Build: build})
}

// Report returns a job that has only findings.
func (c Consumer) Report(findings ...model.Finding) *job.Job { return c.adopt(job.Report(findings...)) }

func (c Consumer) adopt(child *job.Job) *job.Job {
	at := cmp.Or(child.At, FieldOf(c.Object).Get("metadata", "name").Place())
	child.Deployment, child.Above, child.Repo = c.How, c.parent, c.Site.Repo
	child.ID, child.Owner, child.Parent, child.At = c.id, c.Object, &c.parent.Deployment, at
	child.Purpose = model.Purpose{Use: model.Deployed, Evidence: c.String() + " names it"}
	child.Home, child.Reads = c.parent.Home, child.Inputs
	child.Shared = append(child.Shared, c.Site.editableFiles(c.parent))
	return child
}

// deploysItself is true of flux-system, and of an app of apps that lists itself.
func (c Consumer) deploysItself() bool {
	for above := c.parent; above.Owner != nil; above = above.Above {
		if owner := above.Owner; owner.Kind() == c.Kind() && owner.Name() == c.Name() && owner.Namespace() == c.Namespace() {
			return true
		}
	}
	return false
}

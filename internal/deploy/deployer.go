// Package deploy works out who deploys what. A Deployer turns files and objects
// into jobs, and the Graph follows the objects of those jobs to further ones. The
// rest is what deployers share: reading their settings, telling this repository
// from others, finding the objects that they refer to, and asking the builders.
package deploy

import (
	"context"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// Rules that more than one deployer reports.
var (
	// RuleMissingSource is for a path or named source that is surely not there.
	RuleMissingSource = model.Documented("missing-source")
	// RuleMissingValues is for a values file or key that is surely not there.
	RuleMissingValues = model.Documented("missing-values")
	// RuleNotManifest is for a file that a deployer takes for a manifest, and that is none.
	RuleNotManifest = model.Documented("not-a-manifest")

	ruleUnread = model.ForAuthors("ignored-text")
)

// A Deployer is a tool that applies things. One that is set up in files of its own
// embeds ByFiles, and one that is set up by Kubernetes objects embeds ByObjects.
//
// Its jobs may be thrown away, so building, and asking the cache, must be left to them.
type Deployer interface {
	// Start adds to a plan the jobs that the tool's files ask for.
	Start(plan *job.Plan, site *Site)
	// Shape returns the fields that are read from an object, or nil if the tool
	// does not act on it. Only files with a sign such as inventory.DeploysFolders
	// are searched for such objects.
	Shape(object *model.Object) Shape
	// Survey says what an object shows about the repository as a whole.
	Survey(ctx context.Context, consumer Consumer) Survey
	// Follow returns the jobs that an object asks for.
	Follow(ctx context.Context, consumer Consumer) []*job.Job
}

// A Survey is gathered from every object before any is followed.
type Survey struct {
	// Claims are the repository paths that the object names.
	Claims []Claim
	// Defaults are the kinds that it patches whatever their name.
	Defaults []string
	// PatchesChildren is set when it patches objects of its own kind.
	PatchesChildren bool
}

// ByFiles completes a Deployer that acts on no objects.
type ByFiles struct{}

// Shape implements Deployer.
func (ByFiles) Shape(*model.Object) Shape { return nil }

// Survey implements Deployer.
func (ByFiles) Survey(context.Context, Consumer) Survey { return Survey{} }

// Follow implements Deployer.
func (ByFiles) Follow(context.Context, Consumer) []*job.Job { return nil }

// ByObjects completes a Deployer that has no files of its own.
type ByObjects struct{}

// Start implements Deployer.
func (ByObjects) Start(*job.Plan, *Site) {}

// DeployerOf returns the deployer that acts on an object and the object's shape, or nils.
func DeployerOf(deployers []Deployer, object *model.Object) (Deployer, Shape) {
	for _, deployer := range deployers {
		if shape := deployer.Shape(object); shape != nil {
			return deployer, shape
		}
	}
	return nil, nil
}

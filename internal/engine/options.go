package engine

import (
	"io/fs"
	"time"

	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/change"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// Options say what one run checks. Zero values give the defaults.
type Options struct {
	// FS is the repository, and must be confined to it.
	FS fs.FS
	// Base, if set, is the earlier state that FS is an update of. Such an engine takes no Update.
	Base fs.FS
	// Targets choose what is reported. Nil means everything.
	Targets []model.Target
	// Roots are folders to build even if another kustomization includes them.
	Roots []string
	// Excluded reports the paths that are known but neither checked nor counted.
	Excluded func(path string) bool
	// Purpose returns what the settings say that a path is for, if they say.
	Purpose func(path string) (model.Use, bool)
	// Tracked lists, sorted, the files that git tracks.
	Tracked func() []string

	Analyzers []*analysis.Analyzer
	// Enabled reports whether a rule is on for any path. Nil means that all are.
	Enabled func(*model.Rule) bool

	// Kubernetes is the release that the user chose, or nil for the newest.
	// Feature gates are process-wide, so runs that overlap must agree on it.
	Kubernetes *api.Release
	// Versions is set when there is more than that one. The first is for every path
	// that no other matches, and of the rest the last that matches wins.
	Versions []api.Choice
	// FeatureGates are those that the cluster sets itself.
	FeatureGates api.Gates
	// CRDFiles hold further CustomResourceDefinitions. They are not checked.
	CRDFiles []*source.File
	// Catalog finds JSON Schemas for the kinds that have no CRD.
	Catalog target.Catalog
	// Projects pins popular projects to a release, or turns their tables off.
	Projects map[string]string
	// ValueSets are further ways to render charts.
	ValueSets []model.ValueSet
	// SkipKinds are not checked, and RejectKinds are errors. Each is "Kind" or
	// "apiVersion/Kind".
	SkipKinds, RejectKinds []string

	Remote remote.Store
	// BuildTime bounds one build or render.
	BuildTime time.Duration
	// Workers is the number of jobs that run at once.
	Workers int
	// Progress is called, from any goroutine, as jobs finish.
	Progress func(done, total int)
	// Cache, if set, lets Run keep results for the next run. Result.Units is then incomplete.
	Cache *Cache
}

// A Result is what a run found, before severities and suppression.
type Result struct {
	// Findings are merged across units and sorted by path, place, rule and message.
	Findings []model.Finding
	// Files are the selected files that took part in a check, sorted by path.
	Files []*source.File
	// InPart holds those that a unit reads which could not be built in full.
	InPart map[string]bool
	// Deployed holds those that a deployer's unit reads.
	Deployed map[string]bool
	// Units are the jobs that were checked, by cluster and ID.
	Units  []Checked
	Counts model.Counts
	// Change is nil without Options.Base.
	Change *change.Comparison
}

// Checked is what is kept of a unit once it has been checked.
type Checked struct {
	*job.Job
	// Name is the unit's, and Stages are the names of its stages.
	Name    string
	Stages  []string
	Objects int
	// Findings are those reported, before they are merged with other units'.
	Findings []model.Finding
}

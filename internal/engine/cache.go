package engine

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/results"
)

// A Cache is where Run keeps its results. Whenever it is in doubt, Run does without.
type Cache struct {
	Folder results.Folder
	// Key stands for the program and the repository, and for the options that cannot be
	// compared: Excluded, Purpose, Analyzers, Catalog and Remote.
	Key results.Digest
	// Rules holds every rule by its ID.
	Rules map[string]*model.Rule
}

// A record is what one run leaves for the next with the same options.
type record struct {
	Graph results.Graph
	// Outline is what any job may know of the others. Nothing holds once it has changed.
	Outline results.Digest
	// Trees are by the ID of the job at the top, and Clusters by name.
	Trees    map[string]keptTree
	Clusters map[string]keptCluster
}

// A keptTree is what one of the repository's own jobs deploys.
type keptTree struct {
	// Node, as in keptCluster, stands for all that it depends on.
	Node int
	// IsLeftOut is set if it could not be stored, and so is worked out in every run.
	IsLeftOut   bool
	Trail       deploy.Trail
	Definitions map[string][]keptDefinitions
}

type keptCluster struct {
	Node      int
	Jobs      int
	IsLeftOut bool
	Outcomes  []keptOutcome
}

// errOutdated says that a run has built on something that turned out not to hold.
var errOutdated = errors.New("the kept results are out of date")

// cacheKey digests the options. It refuses any that it does not know to be covered.
func (o Options) cacheKey() (key results.Digest, canKeep bool) {
	if o.Cache == nil || slices.ContainsFunc(o.Targets, func(target model.Target) bool { return target.Deleted }) {
		return key, false
	}
	parts := []any{o.Cache.Key, o.Targets, o.Roots, o.Kubernetes, o.FeatureGates, o.Projects, o.ValueSets, o.SkipKinds, o.RejectKinds, o.BuildTime}
	for _, file := range o.CRDFiles {
		parts = append(parts, file.Path, file.External, file.Text)
	}
	for _, id := range slices.Sorted(maps.Keys(o.Cache.Rules)) {
		parts = append(parts, o.Enabled == nil || o.Enabled(o.Cache.Rules[id]))
	}
	return results.Sum(parts...), setsOnly(o, "Cache", "Targets", "Roots", "Kubernetes", "FeatureGates", "Projects", "ValueSets", "SkipKinds", "RejectKinds",
		"BuildTime", "CRDFiles", "Enabled", "Excluded", "Purpose", "Analyzers", "Catalog", "Remote", "FS", "Tracked", "Workers", "Progress")
}

// setsOnly reports whether a struct's other fields are zero. A field that is added
// later thus costs speed until the cache learns of it, and never gives a wrong result.
func setsOnly(value any, known ...string) bool {
	fields := reflect.ValueOf(value)
	for i := range fields.NumField() {
		if !fields.Field(i).IsZero() && !slices.Contains(known, fields.Type().Field(i).Name) {
			return false
		}
	}
	return true
}

// runKept is Run with the last run's record, and again without if that misleads it.
func runKept(ctx context.Context, options Options, key results.Digest) (*Result, error) {
	if last := new(record); options.Cache.Folder.Load(key, last) {
		if result, err := runAfter(ctx, options, key, last); !errors.Is(err, errOutdated) {
			return result, err
		}
	}
	return runAfter(ctx, options, key, nil)
}

// runAfter takes a nil record for a first run.
func runAfter(ctx context.Context, options Options, key results.Digest, last *record) (*Result, error) {
	witness, overruns := results.NewWitness(options.FS), job.Overruns()
	options.FS = witness
	e, err := New(ctx, options)
	if err != nil {
		return nil, err
	}
	k := newKeeper(e, witness, last)
	e.once, e.keeper = true, k
	result, err := e.Check(ctx, options.Targets)
	switch {
	case err != nil:
		return nil, err
	case k.isOutdated.Load(), last != nil && witness.HasWavered():
		return nil, errOutdated
	case job.Overruns() == overruns && k.hasNews():
		if next := k.record(); !witness.HasWavered() {
			_ = options.Cache.Folder.Save(key, next) // a run needs no cache, so it does not fail for want of one
		}
	}
	return result, nil
}

package engine

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/results"
)

// A keeper takes from the last run's record what still holds, and has the rest worked out.
//
// Findings are kept by cluster, since any unit of one may bear on any other. The plan
// is kept by tree. A tree is followed again if its files have changed, or if a cluster
// that is checked again needs one of its jobs; all others are replayed.
type keeper struct {
	*Engine
	writer  *results.Writer
	journal deploy.Journal
	// isOutdated is set once the run has needed what it took for granted.
	isOutdated atomic.Bool

	// last is nil if nothing of it holds. trees and clusters are the parts that do.
	last     *record
	trees    map[string]keptTree
	clusters map[string][]outcome

	// The rest is this run's.
	trails  map[string]deploy.Written
	outline results.Digest
	isClear bool
	checked []*task
	mu      sync.Mutex
	// defined holds what the jobs of changed trees define, by their stubs' IDs.
	defined map[string][]keptDefinitions
}

func newKeeper(e *Engine, witness *results.Witness, last *record) *keeper {
	// The summary would otherwise work these out one at a time.
	names := e.env.Repo.Names()
	e.env.InParallel(e.ctx, len(names), func(i int) {
		if inventory.FormatOf(names[i]) != 0 {
			inventory.Of(e.env.Repo, names[i]).Kinds()
		}
	})
	k := &keeper{Engine: e, writer: results.NewWriter(e.env.Repo, witness), defined: map[string][]keptDefinitions{}}
	k.journal.Needed = func() { k.isOutdated.Store(true) }
	e.graph.Keep(&k.journal)
	if last != nil {
		if stale := last.Graph.Stale(k.writer); stale != nil {
			k.resume(last, stale)
		}
	}
	return k
}

func (k *keeper) resume(last *record, stale []bool) {
	k.last, k.trees, k.clusters, k.journal.Replayed = last, map[string]keptTree{}, map[string][]outcome{}, map[string]deploy.Trail{}
	var again []int
	var jobs, keptJobs int
	for name, cluster := range last.Clusters {
		if jobs += cluster.Jobs; !cluster.IsLeftOut && !stale[cluster.Node] {
			if outcomes, isWhole := k.restore(cluster.Outcomes); isWhole {
				k.clusters[name], keptJobs = outcomes, keptJobs+cluster.Jobs
				continue
			}
		}
		again = append(again, cluster.Node)
	}
	for id, tree := range last.Trees {
		if tree.IsLeftOut || stale[tree.Node] {
			again = append(again, tree.Node)
		} else {
			k.trees[id], k.journal.Replayed[id] = tree, tree.Trail
		}
	}
	// Replaying the few would spare less than it costs to start again if the outline has changed.
	if keptJobs < jobs/2 {
		k.journal.Replayed = nil
		return
	}
	k.journal.Chosen = k.writer.Recall(&last.Graph, stale)
	// What is worked out again most likely needs the jobs that it needed before.
	last.Graph.Walk(again, func(node results.Node) []int {
		if _, isRecalled := k.journal.Chosen[node.Choice]; isRecalled {
			return nil
		}
		if _, isReplayed := k.journal.Replayed[node.Label]; !isReplayed {
			return node.Uses
		}
		delete(k.journal.Replayed, node.Label)
		return append(slices.Clip(node.Uses), last.Trees[node.Label].Node)
	})
}

// run is check.run for the clusters that are not kept.
func (k *keeper) run(ctx context.Context, c *check) []outcome {
	k.trails, k.outline, k.isClear = k.graph.Write()
	// What a named file defines decides which findings are reported.
	k.outline = results.Sum(k.outline, c.selection.kinds, len(k.Plan().Jobs))
	if k.last != nil && (k.last.Outline != k.outline || !k.definitionsHold(ctx)) {
		if len(k.journal.Replayed)+len(k.journal.Chosen) > 0 {
			k.isOutdated.Store(true)
		}
		k.last, k.trees, k.clusters = nil, nil, nil
	}
	if k.isOutdated.Load() {
		return nil
	}
	k.checked = slices.DeleteFunc(c.tasks(), func(t *task) bool {
		_, isKept := k.clusters[t.Cluster]
		return isKept
	})
	c.runTasks(ctx, k.checked)
	byCluster := k.outcomes()
	var outcomes []outcome
	for _, name := range slices.Sorted(maps.Keys(byCluster)) {
		outcomes = append(outcomes, byCluster[name]...)
	}
	return outcomes
}

// outcomes returns the kept and the new ones by cluster.
func (k *keeper) outcomes() map[string][]outcome {
	all := map[string][]outcome{}
	maps.Copy(all, k.clusters)
	for _, t := range k.checked {
		all[t.Cluster] = append(all[t.Cluster], t.outcome)
	}
	return all
}

// hasNews reports whether there is a record to write that differs from the last.
func (k *keeper) hasNews() bool {
	return k.isClear && (k.last == nil || len(k.trees) < len(k.last.Trees) || len(k.clusters) < len(k.last.Clusters))
}

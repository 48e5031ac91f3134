package engine

import (
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// record returns what this run leaves for the next.
func (k *keeper) record() *record {
	next := &record{Outline: k.outline, Trees: map[string]keptTree{}, Clusters: map[string]keptCluster{}}
	k.writer.Labels = map[snapshot.Result]string{}
	for id, trail := range k.trails {
		for _, result := range trail.Jobs {
			k.writer.Labels[result] = id
		}
	}
	k.recordTrees(next)
	k.recordClusters(next)
	next.Graph = *k.writer.Graph()
	return next
}

func (k *keeper) recordTrees(next *record) {
	for id, trail := range k.trails {
		tree, isKept := k.trees[id]
		switch {
		case isKept:
			tree.Node = k.writer.Carry(&k.last.Graph, tree.Node)
		case trail.IsPrivate:
			tree = keptTree{Node: k.writer.Add(trail.Results, nil), IsLeftOut: true, Definitions: map[string][]keptDefinitions{}}
		default:
			tree = keptTree{Node: k.writer.Add(trail.Results, nil), Trail: trail.Trail, Definitions: map[string][]keptDefinitions{}}
		}
		next.Trees[id] = tree
	}
	for _, j := range k.Plan().Jobs {
		if id := k.journal.StubID(j); len(k.defined[id]) > 0 {
			next.Trees[j.Top().ID].Definitions[id] = k.defined[id]
		}
	}
}

func (k *keeper) recordClusters(next *record) {
	// A job's findings also pass through the gates of the jobs that it asks for.
	uses, clusterOf := map[string][]snapshot.Result{}, map[string]string{}
	for _, j := range k.Plan().Jobs {
		uses[j.Cluster], clusterOf[j.ID] = append(uses[j.Cluster], j.Repo.Result()), j.Cluster
		if above, isPlanned := clusterOf[idOf(j.Above)]; isPlanned && above != j.Cluster {
			uses[above] = append(uses[above], j.Repo.Result())
		}
	}
	for _, t := range k.checked {
		uses[t.Cluster] = append(uses[t.Cluster], k.env.Repo.ResultOf(firstKey{t.Job, t.Purpose}))
		if t == t.cluster.tasks[0] {
			uses[t.Cluster] = append(uses[t.Cluster], k.env.Repo.ResultOf(secondKeyOf(t.cluster.tasks)))
		}
	}
	untracked, jobs := map[string]bool{}, map[string]int{}
	for _, j := range k.Plan().Jobs {
		jobs[j.Cluster]++
		untracked[j.Cluster] = untracked[j.Cluster] || j.Repo.Result().IsZero()
	}
	outcomes := k.outcomes()
	secrecy := secrecyOf(outcomes)
	for name, used := range uses {
		s := &storer{Engine: k.Engine, secrecy: secrecy, isFaithful: !untracked[name]}
		cluster := keptCluster{Jobs: jobs[name], Outcomes: s.outcomes(outcomes[name])}
		if _, isKept := k.clusters[name]; isKept {
			cluster.Node = k.writer.Carry(&k.last.Graph, k.last.Clusters[name].Node)
		} else {
			s.isFaithful = s.isFaithful && k.readsItself(used, outcomes[name])
			cluster.Node = k.writer.Add(used, s.texts)
		}
		if !s.isFaithful {
			cluster.IsLeftOut, cluster.Outcomes = true, nil
		}
		next.Clusters[name] = cluster
	}
}

func idOf(j *job.Job) string {
	if j == nil {
		return ""
	}
	return j.ID
}

// readsItself is false for a cluster that counts a file only because another has loaded it.
// The inventory loads all files that have a format.
func (k *keeper) readsItself(used []snapshot.Result, outcomes []outcome) bool {
	var others []string
	for _, out := range outcomes {
		for _, file := range out.files {
			if inventory.FormatOf(file.Path) == 0 {
				others = append(others, file.Path)
			}
		}
	}
	if len(others) == 0 {
		return true
	}
	opened := k.writer.Opened([]int{k.writer.Add(used, nil)})
	return !slices.ContainsFunc(others, func(name string) bool { return !opened[name] })
}

package prove

import (
	"cmp"
	"path"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// A reach says which jobs of a plan an edit can affect. It goes by whole clusters,
// since their units look each other up.
type reach struct {
	// readers lists the clusters that read each file or folder.
	readers map[string][]string
	jobs    map[string][]*job.Job
	// owners holds the kinds of the objects that ask for units.
	owners map[string]bool
}

func newReach(plan *job.Plan) reach {
	r := reach{readers: map[string][]string{}, jobs: map[string][]*job.Job{}, owners: map[string]bool{}}
	for _, j := range plan.Jobs {
		cluster := cmp.Or(j.Cluster, j.ID)
		r.jobs[cluster] = append(r.jobs[cluster], j)
		for asker := j; asker != nil; asker = asker.Above {
			if asker.Owner != nil {
				r.owners[asker.Owner.Kind()] = true
			}
			for _, name := range slices.Concat([]string{asker.Home}, asker.AllInputs(), asker.Reads) {
				if readers := r.readers[name]; len(readers) == 0 || readers[len(readers)-1] != cluster {
					r.readers[name] = append(readers, cluster)
				}
			}
		}
	}
	return r
}

// clusters returns, sorted, those that read any of the files.
func (r reach) clusters(files ...string) (clusters []string) {
	for _, name := range files {
		for ; name != "." && name != "/"; name = path.Dir(name) {
			clusters = append(clusters, r.readers[name]...)
		}
	}
	clusters = append(clusters, r.readers["."]...)
	slices.Sort(clusters)
	return slices.Compact(clusters)
}

func (r reach) jobsOf(files []string) (jobs []*job.Job) {
	for _, cluster := range r.clusters(files...) {
		jobs = append(jobs, r.jobs[cluster]...)
	}
	return jobs
}

// targetsFor returns targets that select the files, and every finding of the jobs.
func targetsFor(files []string, jobs []*job.Job) (targets []model.Target) {
	for _, name := range files {
		targets = append(targets, model.Target{Path: name})
	}
	for _, j := range jobs {
		if len(j.Inputs) == 0 && j.Above == nil {
			targets = append(targets, model.Target{Path: j.Home})
		} else {
			targets = append(targets, model.Target{Path: path.Dir(j.Home)})
		}
	}
	return targets
}

func filesOf(repairs []*repair) (files []string) {
	for _, r := range repairs {
		files = append(files, r.path())
	}
	slices.Sort(files)
	return slices.Compact(files)
}

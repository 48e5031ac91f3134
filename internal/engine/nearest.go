package engine

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/server"
)

// Readers lists the jobs that a check of one file builds, the nearest first.
func (e *Engine) Readers(name string) []*job.Job {
	return e.readers(e.Select([]model.Target{{Path: name}}), name)
}

func (e *Engine) readers(selection *Selection, name string) (jobs []*job.Job) {
	distances := map[*job.Job][]int{}
	for _, j := range e.Plan().Jobs {
		if selection.needs(j) {
			jobs, distances[j] = append(jobs, j), distance(j, name)
		}
	}
	slices.SortFunc(jobs, func(a, b *job.Job) int {
		return cmp.Or(slices.Compare(distances[a], distances[b]), strings.Compare(a.ID, b.ID))
	})
	return jobs
}

// distance orders jobs by how directly their objects are made from a file, then by
// how close to it they are defined, then by their size.
func distance(j *job.Job, name string) []int {
	indirect := 2
	if slices.Contains(j.Reads, name) {
		indirect = 0
	} else if slices.ContainsFunc(j.Reads, func(dir string) bool { return snapshot.Within(dir, name) }) {
		indirect = 1
	}
	homes, up := append([]string{j.Home}, j.Replaces...), 0
	for dir := path.Dir(name); !slices.ContainsFunc(homes, func(home string) bool { return snapshot.Within(dir, home) }); dir = path.Dir(dir) {
		up++
	}
	return []int{indirect, max(int(j.Purpose.Use), int(model.Deployed)), up, len(j.Reads)}
}

// CheckNearest is a quick part of the check of one file: the rules on single units,
// for the nearest unit and its first Kubernetes version. The file counts as
// checked in part.
func (e *Engine) CheckNearest(ctx context.Context, name string) (*Result, error) {
	var outcomes []outcome
	for _, version := range append([]*Engine{e}, e.others...) {
		if err := server.Emulate(version.env.API); err != nil {
			return nil, err
		}
		c := &check{Engine: version, selection: version.Select([]model.Target{{Path: name}})}
		jobs := version.readers(c.selection, name)
		if len(jobs) == 0 || ctx.Err() != nil {
			break
		}
		if t := (&task{Job: jobs[0], needed: true}); version.rank(t.Job) == 0 {
			c.firstPass(t)
			c.guardOwners(ctx, []*task{t})
			t.inPart = true
			outcomes = append(outcomes, t.outcome)
			break
		}
	}
	if err := cmp.Or(context.Cause(ctx), context.Cause(e.ctx)); err != nil {
		return nil, err
	}
	return merge(outcomes), nil
}

package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/kube/target"
)

// A check is one call of Engine.Check. It takes a cluster at a time, so that a
// single run holds few units at once.
type check struct {
	*Engine
	selection *Selection
}

// A task is one job of a check.
type task struct {
	*job.Job
	cluster *cluster
	// needed is false for a job that is built only for its cluster's second pass.
	needed bool
	outcome
}

// A cluster is the tasks whose jobs have the same Cluster, in the order of their IDs.
type cluster struct {
	tasks   []*task
	pending atomic.Int64
}

// An outcome is what one job adds to the result.
type outcome struct {
	findings []unitFinding
	files    []*source.File
	// inPart is set when the unit could not be built in full, and deployed when a deployer applies it.
	inPart, deployed bool
	// checked is nil if there was no unit.
	checked *Checked
	counts  model.Counts
}

func (c *check) run(ctx context.Context) []outcome {
	if c.keeper != nil {
		return c.keeper.run(ctx, c)
	}
	return c.runTasks(ctx, c.tasks())
}

func (c *check) runTasks(ctx context.Context, tasks []*task) []outcome {
	var done atomic.Int64
	c.env.InParallel(ctx, len(tasks), func(i int) {
		t := tasks[i]
		if t.needed {
			c.firstPass(t)
		} else {
			t.Unit(c.ctx)
		}
		if t.cluster.pending.Add(-1) == 0 && ctx.Err() == nil {
			c.secondPass(t.cluster.tasks)
			c.release(t.cluster.tasks)
		}
		if c.options.Progress != nil {
			c.options.Progress(int(done.Add(1)), len(tasks))
		}
	})
	c.guardOwners(ctx, tasks)
	outcomes := make([]outcome, len(tasks))
	for i, t := range tasks {
		outcomes[i] = t.outcome
	}
	return outcomes
}

// unread gives a note to each named file that no build has read.
func (e *Engine) unread(selection *Selection, outcomes []outcome) (out outcome) {
	unread := maps.Clone(selection.files)
	for _, t := range outcomes {
		for _, file := range t.files {
			delete(unread, file.Path)
		}
		for _, finding := range t.findings {
			delete(unread, finding.Span.File.Path)
		}
	}
	for name := range unread {
		if !selection.excluded(name) {
			finding := model.Finding{Rule: model.RuleNotChecked, Span: e.env.Repo.Head(name), Message: "not checked: " + e.WhyUnread(name)}
			out.findings = append(out.findings, unitFinding{Finding: finding, worded: finding.Message})
		}
	}
	return out
}

// WhyUnread says why no unit reads a file.
func (e *Engine) WhyUnread(name string) string {
	switch {
	case e.Plan().Role(name) == job.Claimed:
		return "no build of its chart or kustomization reads it"
	case inventory.FormatOf(name) == inventory.Terraform:
		return "it deploys nothing to Kubernetes"
	}
	return "it holds no object with an apiVersion and a kind, and no build reads it"
}

// tasks lists the jobs that bear on the selection, and the rest of their clusters.
func (c *check) tasks() (tasks []*task) {
	jobs := slices.Clone(c.Plan().Jobs)
	slices.SortStableFunc(jobs, func(a, b *job.Job) int {
		return cmp.Or(strings.Compare(a.Cluster, b.Cluster), strings.Compare(a.ID, b.ID))
	})
	for len(jobs) > 0 {
		together, needed := &cluster{}, false
		for name := jobs[0].Cluster; len(jobs) > 0 && jobs[0].Cluster == name; jobs = jobs[1:] {
			t := &task{Job: jobs[0], cluster: together, needed: c.selection.needs(jobs[0]) && c.rank(jobs[0]) >= 0}
			if needed = needed || t.needed; t.needed || len(c.suite.second) > 0 {
				together.tasks = append(together.tasks, t)
			}
		}
		if needed {
			together.pending.Store(int64(len(together.tasks)))
			tasks = append(tasks, together.tasks...)
		}
	}
	return tasks
}

// A firstKey holds the purpose since the plan may give a kept job another.
type firstKey struct {
	job     *job.Job
	purpose model.Purpose
}

func (c *check) firstPass(t *task) {
	type analysed struct {
		outcome
		isUnit bool
	}
	found := snapshot.Memo(c.env.Repo, firstKey{t.Job, t.Purpose}, func(files *snapshot.Files) (found analysed) {
		files.Use(t.Repo)
		if unit := c.Unit(t.Job); unit != nil {
			found.outcome, found.isUnit = c.suite.judge(c.ctx, c.server(files), unit), true
			found.checked = &Checked{Job: t.Job, Name: unit.Name, Objects: len(unit.Objects)}
			for _, stage := range unit.Stages {
				found.checked.Stages = append(found.checked.Stages, stage.StageName())
			}
			for i := range found.findings {
				if c.once && len(c.selection.files) == 0 {
					found.findings[i].About = nil // only a named file asks for it, and it holds the whole unit
				}
			}
			found.inPart = !unit.IsWhole() || !unit.Purpose.Use.IsApplied()
		}
		return found
	})
	if c.keepSelected(t, found.findings); c.rank(t.Job) == 0 && (c.selection.Whole(t.Job) || c.selection.Reads(t.Job)) {
		t.counts, t.checked = found.counts, found.checked
	}
	if t.inPart, t.deployed = found.inPart, t.Deployer != ""; !found.isUnit {
		return
	}
	for _, name := range t.Files(c.env.Repo) {
		if file := c.env.Repo.Loaded(name); file != nil && c.selection.Has(name) && !c.selection.excluded(name) {
			t.files = append(t.files, file)
		}
	}
}

// A secondKey holds the cluster's first job and the IDs and purposes of all.
type secondKey struct {
	first   *job.Job
	members string
}

func secondKeyOf(tasks []*task) secondKey {
	var members strings.Builder
	for _, t := range tasks {
		members.WriteString(t.ID + "\x00" + t.Purpose.Use.String() + t.Purpose.Evidence + "\x00")
	}
	return secondKey{tasks[0].Job, members.String()}
}

func (c *check) secondPass(tasks []*task) {
	if len(c.suite.second) == 0 {
		return
	}
	found := snapshot.Memo(c.env.Repo, secondKeyOf(tasks), func(files *snapshot.Files) [][]unitFinding {
		units := make([]*model.Unit, len(tasks))
		for i, t := range tasks {
			files.Use(t.Repo)
			units[i] = c.Unit(t.Job)
		}
		built := slices.DeleteFunc(slices.Clone(units), func(u *model.Unit) bool { return u == nil })
		whole := model.NewCluster(tasks[0].Cluster, built)
		found := make([][]unitFinding, len(tasks))
		c.env.InParallel(c.ctx, len(tasks), func(i int) {
			if units[i] != nil {
				found[i] = c.suite.judgeTogether(c.ctx, c.server(files), units[i], whole)
			}
		})
		// A rule across units may quote the Secret of another.
		gate := sync.OnceValue(func() *secret.Gate { return model.GateOfObjects(built) })
		for _, findings := range found {
			guard(findings, gate)
		}
		return found
	})
	for i, t := range tasks {
		c.keepSelected(t, found[i])
	}
}

func (c *check) keepSelected(t *task, findings []unitFinding) {
	if len(findings) == 0 || c.rank(t.Job) < 0 {
		return
	}
	for _, finding := range findings {
		if c.selection.reports(t.Job, finding.Finding) {
			if len(c.options.Versions) > 0 {
				finding.version = c.env.API.String()
			}
			finding.About = nil // or every faulty unit would stay in memory
			t.findings = append(t.findings, finding)
		}
	}
}

func (c *check) release(tasks []*task) {
	for _, t := range tasks {
		if c.once {
			t.Release()
		}
	}
}

// server returns what is known of the API server, as seen through one view.
func (e *Engine) server(files *snapshot.Files) *target.Server {
	return &target.Server{
		API: e.env.API, VersionChosen: e.env.VersionChosen, Catalog: e.options.Catalog, Projects: e.options.Projects, Remote: e.env.Remote, Files: files,
		CRDs: func(group, kind string) []*model.Object { return e.crds(files, group, kind) },
	}
}

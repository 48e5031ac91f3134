package deploy

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
)

// A walk follows the deployers' objects from the repository's own jobs downwards.
type walk struct {
	*Site
	*survey
	// signs holds the files that may declare such an object.
	signs map[string]inventory.Sign
	met   map[sighting]bool
	// repeats counts, by their files, the jobs that deploy further folders.
	repeats map[string]int
	found   []*job.Job
}

// A sighting is an object, as JSON, in one tree of deployments.
type sighting struct {
	top    *job.Job
	object string
}

func newWalk(site *Site) *walk {
	w := &walk{Site: site, survey: site.graph.survey, signs: map[string]inventory.Sign{}, met: map[sighting]bool{}, repeats: map[string]int{}}
	for _, sign := range []inventory.Sign{inventory.DeploysCharts, inventory.DeploysFolders} {
		for _, name := range inventory.With(site.Repo, sign) {
			w.signs[name] |= sign
		}
	}
	return w
}

// follow returns all that the objects of some jobs deploy, and what that deploys in turn.
//
// An object counts only in the form in which it reaches the cluster: a child
// Kustomization with its parent's patches, not as its file has it. So one of the
// repository's own jobs is followed only once no other one may supersede it.
func (w *walk) follow(ctx context.Context, own []*job.Job) []*job.Job {
	pending, releases := w.registerOwn(own)
	declared := w.consumers(ctx, pending)
	w.surveyAll(ctx, declared)
	asked := map[*job.Job][]*job.Job{}
	for i, jobs := range w.followAll(ctx, declared) {
		asked[declared[i].parent] = append(asked[declared[i].parent], jobs...)
	}
	for len(pending) > 0 {
		var tops, round []*job.Job
		tops, pending = splitTops(pending, asked)
		for _, top := range tops {
			round = append(round, notMetAgain(top, asked[top])...)
		}
		w.descend(ctx, round)
		pending = slices.DeleteFunc(pending, w.isSuperseded)
	}
	w.descend(ctx, w.children(ctx, slices.DeleteFunc(releases, w.isSuperseded), 0))
	return w.found
}

// notMetAgain returns the jobs that a top asks for. If one of its objects deploys
// the top itself, the others are met again below that one.
func notMetAgain(top *job.Job, asked []*job.Job) []*job.Job {
	root := slices.IndexFunc(asked, func(j *job.Job) bool { return slices.Contains(j.Replaces, top.Home) })
	if root < 0 {
		return asked
	}
	return slices.DeleteFunc(slices.Clone(asked), func(j *job.Job) bool { return j.Owner != asked[root].Owner })
}

// registerOwn returns the jobs that are worth building. Those with only releases
// supersede nothing, so they can wait until it is known whether they are
// superseded themselves.
func (w *walk) registerOwn(own []*job.Job) (deployers, releases []*job.Job) {
	for _, j := range own {
		if j.Reads == nil {
			j.Reads, j.Provides = append([]string{j.Home}, j.Inputs...), j
		}
		if j.Opaque {
			w.opaque[j.Home] = true
		}
		switch w.register(j); {
		// What an excluded file or a fixture asks for must not supersede anything.
		case w.signsOf(j) == 0, w.graph.settings.Excluded(j.Home), !j.Purpose.Use.IsApplied():
		case w.signsOf(j)&inventory.DeploysFolders != 0:
			deployers = append(deployers, j)
		default:
			releases = append(releases, j)
		}
	}
	return deployers, releases
}

func (w *walk) signsOf(j *job.Job) (signs inventory.Sign) {
	if len(w.signs) > 0 {
		for _, name := range job.Expand(w.Repo, j.Reads) {
			signs |= w.signs[name]
		}
	}
	return signs
}

// register makes a job's objects findable, and notes what it supersedes.
func (w *walk) register(j *job.Job) {
	if j.Provides != nil && len(w.signs) > 0 && j.Purpose.Use.IsApplied() {
		for _, name := range job.Expand(w.Repo, j.Reads) {
			w.readers[name] = append(w.readers[name], j)
		}
	}
	for _, home := range j.Replaces {
		w.replaced[home] = true
	}
}

// splitTops picks the jobs that no other one asks to supersede. In a ring, the
// first will do.
func splitTops(pending []*job.Job, asked map[*job.Job][]*job.Job) (tops, rest []*job.Job) {
	threatened := map[string]bool{}
	for _, own := range pending {
		for _, child := range asked[own] {
			for _, home := range child.Replaces {
				threatened[home] = threatened[home] || home != own.Home
			}
		}
	}
	for _, own := range pending {
		if threatened[own.Home] {
			rest = append(rest, own)
		} else {
			tops = append(tops, own)
		}
	}
	if len(tops) == 0 {
		return rest[:1], rest[1:]
	}
	return tops, rest
}

// descend takes one level at a time, so that every job of a level is known, and
// can be searched, before any of them is built.
func (w *walk) descend(ctx context.Context, level []*job.Job) {
	for depth := 1; len(level) > 0; depth++ {
		level = slices.DeleteFunc(level, w.isTooOften)
		for _, j := range level {
			w.found = append(w.found, j)
			w.register(j)
		}
		level = w.children(ctx, level, depth)
	}
}

// isTooOften stops a folder that deploys several altered copies of itself, whose
// number multiplies at each level. The first one too many gets a finding.
func (w *walk) isTooOften(j *job.Job) bool {
	if w.signsOf(j)&inventory.DeploysFolders == 0 {
		return false
	}
	files := strings.Join(j.Reads, "\x00")
	if w.repeats[files]++; w.repeats[files] == limits.DeploymentRepeats+1 {
		asker := Consumer{Object: j.Owner, Site: w.Site, How: j.Deployment, parent: j.Above, id: j.ID}
		w.found = append(w.found, asker.notFollowed("one folder is deployed more often than the limit of %d times", limits.DeploymentRepeats))
	}
	return w.repeats[files] > limits.DeploymentRepeats
}

func (c Consumer) notFollowed(why string, limit int) *job.Job {
	return c.Report(FieldOf(c.Object).Get("kind").Finding(model.RuleLimit, "not followed: "+fmt.Sprintf(why, limit)))
}

// children returns what the deployers' objects in some jobs ask for.
func (w *walk) children(ctx context.Context, parents []*job.Job, depth int) (children []*job.Job) {
	parents = slices.DeleteFunc(slices.Clone(parents), func(parent *job.Job) bool { return w.signsOf(parent) == 0 })
	consumers := slices.DeleteFunc(w.consumers(ctx, parents), func(c Consumer) bool { return c.deploysItself() || w.isRepeat(c) })
	if depth < limits.DeploymentDepth {
		return slices.Concat(w.followAll(ctx, consumers)...)
	}
	for _, consumer := range consumers {
		children = append(children, consumer.notFollowed("deployments are nested deeper than the limit of %d levels", limits.DeploymentDepth))
	}
	return children
}

type printedKey struct{ *model.Object }

// isRepeat reports whether the same object has been met in the same tree and cluster.
func (w *walk) isRepeat(c Consumer) bool {
	printed := job.Memo(w.Env, printedKey{c.Object}, func(job.Env) string {
		data, _ := json.Marshal(c.Data) // it was decoded from YAML or JSON
		return string(data)
	})
	key := sighting{top: c.parent.Top(), object: c.parent.Cluster + printed}
	repeat := w.met[key]
	w.met[key] = true
	return repeat
}

type consumersKey struct{ *job.Job }

// consumers builds jobs and returns the deployers' objects among the results.
func (w *walk) consumers(ctx context.Context, jobs []*job.Job) []Consumer {
	found := make([][]Consumer, len(jobs))
	w.InParallel(ctx, len(jobs), func(i int) {
		found[i] = Memo(w.Site, consumersKey{jobs[i]}, func(site *Site) []Consumer {
			site.Repo.Use(jobs[i].Repo)
			if replayed, isReplayed := w.graph.journal.replay(site, jobs[i]); isReplayed {
				return replayed
			}
			return site.consumersIn(ctx, jobs[i])
		})
	})
	return slices.Concat(found...)
}

func (s *Site) consumersIn(ctx context.Context, parent *job.Job) (consumers []Consumer) {
	ids := numbering{}
	for _, object := range parent.Objects(ctx) {
		deployer, shape := DeployerOf(s.graph.deployers, object)
		if deployer == nil {
			continue
		}
		// A chart's defaults are there to be overridden.
		unit := parent.Unit(ctx)
		render, isRendered := model.StageOf[*helm.Render](unit)
		unsure := isRendered && (render.Defaults || render.Incomplete) || object.Partial || len(Mismatches(shape, object.Data)) > 0
		consumers = append(consumers, Consumer{
			Object: object, Site: s, Unsure: unsure, How: model.Deployment{Cluster: parent.Cluster}, deployer: deployer, unit: unit, parent: parent,
			id: ids.next(parent.ID + " > " + path.Join(object.Kind(), object.Namespace(), object.Name())),
		})
	}
	return consumers
}

type followKey struct {
	object *model.Object
	parent *job.Job
}

// followAll returns the jobs that each consumer asks for.
func (w *walk) followAll(ctx context.Context, consumers []Consumer) [][]*job.Job {
	asked := make([][]*job.Job, len(consumers))
	w.InParallel(ctx, len(consumers), func(i int) {
		c := consumers[i]
		asked[i] = Keep(w.Site, followKey{c.Object, c.parent}, func(site *Site) []*job.Job {
			site.Repo.Use(c.Site.Repo)
			site.Repo.Assume(Outline)
			c.Site = site
			return follow(ctx, c)
		})
	})
	return asked
}

// follow keeps a panic over one object from ending the run.
func follow(ctx context.Context, c Consumer) (jobs []*job.Job) {
	defer func() {
		if cause := recover(); cause != nil {
			jobs = []*job.Job{c.Report(model.Crash(c.Site.Repo.Head(c.parent.Home), cause))}
		}
	}()
	return slices.DeleteFunc(c.deployer.Follow(ctx, c), func(j *job.Job) bool { return j == nil })
}

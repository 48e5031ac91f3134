package deploy

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A walk follows the tools' objects from the planned jobs downwards.
type walk struct {
	*Site
	tools []Tool
	// declaring holds the files that may declare a tool's object.
	declaring map[string]Demand
	met       map[sighting]bool
	// repeats counts, by their files, the deployments that deploy further folders.
	repeats map[string]int
	found   []*Deployment
}

// A sighting is an object, as JSON, in one tree of deployments.
type sighting struct {
	top    *Deployment
	object string
}

// Follow returns all that the tools deploy, and what that deploys in turn.
//
// An object counts only in the form in which it reaches the cluster: a child
// Kustomization with its parent's patches, not as its file has it. So a planned
// job is followed only once no other one may supersede it.
func (s *Site) Follow(ctx context.Context, tools []Tool) []*Deployment {
	w := &walk{Site: s, tools: tools, declaring: map[string]Demand{}, met: map[sighting]bool{}, repeats: map[string]int{}}
	if w.findDeclaringFiles(); len(w.declaring) == 0 {
		return nil
	}
	pending, releases := w.plannedJobs()
	s.Declared = w.consumers(ctx, pending)
	s.survey(ctx)
	asked := map[*Deployment][]*Deployment{}
	for _, consumer := range s.Declared {
		asked[consumer.parent] = append(asked[consumer.parent], follow(ctx, consumer)...)
	}
	for len(pending) > 0 {
		var tops, round []*Deployment
		tops, pending = splitTops(pending, asked)
		for _, top := range tops {
			round = append(round, asked[top]...)
		}
		w.descend(ctx, round)
		pending = slices.DeleteFunc(pending, func(d *Deployment) bool { return s.replaced[d.Job.Home] })
	}
	releases = slices.DeleteFunc(releases, func(d *Deployment) bool { return s.replaced[d.Job.Home] })
	w.descend(ctx, w.children(ctx, releases, 0))
	return w.found
}

func (w *walk) findDeclaringFiles() {
	for _, name := range w.Repo.Names {
		if !snapshot.IsData(name) {
			continue
		}
		file, err := w.Repo.File(name)
		if err != nil {
			continue
		}
		for _, tool := range w.tools {
			if demand := tool.Declares(file.Text); demand > w.declaring[name] {
				w.declaring[name] = demand
			}
		}
	}
}

// plannedJobs registers the builders' jobs, and returns those worth building.
// Those with only releases supersede nothing, so they can wait until it is known
// whether they are superseded themselves.
func (w *walk) plannedJobs() (deployers, releases []*Deployment) {
	for _, job := range w.Jobs {
		planned := &Deployment{Job: job, Reads: append([]string{job.Home}, job.Inputs...), Provides: job}
		switch w.register(planned); {
		// What an excluded file asks for must not supersede anything.
		case planned.demand == NoObjects, w.Excluded != nil && w.Excluded(job.Home):
		case planned.demand == Folders:
			deployers = append(deployers, planned)
		default:
			releases = append(releases, planned)
		}
	}
	return deployers, releases
}

// filesOf lists what a deployment reads, with the files below its folders.
func (w *walk) filesOf(d *Deployment) (names []string) {
	for _, read := range d.Reads {
		names = append(append(names, read), w.Repo.Below(read)...)
	}
	return names
}

func (w *walk) demandOf(d *Deployment) (demand Demand) {
	for _, name := range w.filesOf(d) {
		demand = max(demand, w.declaring[name])
	}
	return demand
}

// register makes a deployment's objects findable, and works out its demand.
func (w *walk) register(d *Deployment) {
	d.demand = w.demandOf(d)
	if d.Provides != nil {
		for _, name := range w.filesOf(d) {
			w.readers[name] = append(w.readers[name], d)
		}
	}
	for _, home := range d.Replaces {
		w.replaced[home] = true
	}
}

// splitTops picks the jobs that no other one asks to supersede. In a ring, the
// first will do.
func splitTops(pending []*Deployment, asked map[*Deployment][]*Deployment) (tops, rest []*Deployment) {
	threatened := map[string]bool{}
	for _, planned := range pending {
		for _, deployment := range asked[planned] {
			for _, home := range deployment.Replaces {
				threatened[home] = threatened[home] || home != planned.Job.Home
			}
		}
	}
	for _, planned := range pending {
		if threatened[planned.Job.Home] {
			rest = append(rest, planned)
		} else {
			tops = append(tops, planned)
		}
	}
	if len(tops) == 0 {
		return rest[:1], rest[1:]
	}
	return tops, rest
}

// descend takes one level at a time, so that every job of a level is known, and
// can be searched, before any of them is built.
func (w *walk) descend(ctx context.Context, level []*Deployment) {
	for depth := 1; len(level) > 0; depth++ {
		level = slices.DeleteFunc(level, w.isTooOften)
		for _, deployment := range level {
			w.found = append(w.found, deployment)
			w.register(deployment)
		}
		level = w.children(ctx, level, depth)
	}
}

// isTooOften stops a folder that deploys several altered copies of itself, whose
// number multiplies at each level. The first one too many gets a finding.
func (w *walk) isTooOften(d *Deployment) bool {
	if w.demandOf(d) < Folders {
		return false
	}
	files := strings.Join(d.Reads, "\x00")
	if w.repeats[files]++; w.repeats[files] == limits.DeploymentRepeats+1 {
		w.found = append(w.found, d.by.notFollowed("one folder is deployed more often than the limit of %d times", limits.DeploymentRepeats))
	}
	return w.repeats[files] > limits.DeploymentRepeats
}

func (c Consumer) notFollowed(why string, limit int) *Deployment {
	return c.Report(FieldOf(c.Object).Get("kind").Finding(model.RuleLimit, "not followed: "+fmt.Sprintf(why, limit)))
}

// children returns what the tools' objects in some deployments ask for.
func (w *walk) children(ctx context.Context, parents []*Deployment, depth int) (children []*Deployment) {
	var built []*Deployment
	for _, parent := range parents {
		switch {
		case parent.demand == NoObjects:
		case w.bearsOnRun(parent):
			built = append(built, parent)
		case !w.Remote.IsVoid():
			w.found = append(w.found, w.forDefinitions(parent))
		}
	}
	for _, consumer := range w.consumers(ctx, built) {
		switch {
		case consumer.deploysItself() || w.isRepeat(consumer):
		case depth == limits.DeploymentDepth:
			children = append(children, consumer.notFollowed("deployments are nested deeper than the limit of %d levels", limits.DeploymentDepth))
		default:
			children = append(children, follow(ctx, consumer)...)
		}
	}
	return children
}

// isRepeat reports whether the same object has been met in the same tree.
func (w *walk) isRepeat(c Consumer) bool {
	data, err := json.Marshal(c.Data)
	key := sighting{top: c.parent.top(), object: string(data)}
	repeat := err == nil && w.met[key]
	w.met[key] = true
	return repeat
}

// deploysItself is true of flux-system, and of an app of apps that lists itself.
func (c Consumer) deploysItself() bool {
	for above := c.parent.by; above != nil; above = above.parent.by {
		if above.Kind() == c.Kind() && above.Name() == c.Name() && above.Namespace() == c.Namespace() {
			return true
		}
	}
	return false
}

// consumers builds deployments and returns the tools' objects among the results.
func (w *walk) consumers(ctx context.Context, deployments []*Deployment) []Consumer {
	w.InParallel(ctx, len(deployments), func(i int) { deployments[i].Job.Units(ctx) })
	var consumers []Consumer
	for _, deployment := range deployments {
		for _, unit := range deployment.Job.Units(ctx) {
			// A chart's defaults are there to be overridden.
			render, _ := unit.Input.(*helm.Render)
			provisional := render != nil && (render.Defaults || render.Incomplete)
			for _, object := range unit.Objects {
				if tool, shape := ToolFor(w.tools, object); tool != nil {
					unsure := provisional || object.Partial || len(Mismatches(shape, object.Data)) > 0
					consumers = append(consumers, Consumer{Object: object, Site: w.Site, Unsure: unsure, tool: tool, unit: unit, parent: deployment})
				}
			}
		}
	}
	return consumers
}

// follow keeps a panic over one object from ending the run.
func follow(ctx context.Context, c Consumer) (deployments []*Deployment) {
	defer func() {
		if cause := recover(); cause != nil {
			deployments = []*Deployment{c.Report(model.Crash(c.Site.Repo.Head(c.parent.Job.Home), cause))}
		}
	}()
	return c.tool.Follow(ctx, c)
}

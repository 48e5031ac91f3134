package deploy

import (
	"context"
	"slices"
	"strconv"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/results"
)

func (n *Journal) start(own []*job.Job) {
	if n != nil {
		n.own = slices.Clone(own)
	}
}

func (n *Journal) stubOf(j *job.Job) *Stub {
	stored, _ := n.stubs.Load(j)
	stub, _ := stored.(*Stub)
	return stub
}

// replay returns a consumer for each Ask of a job, which answers as the real one did.
// The walk thus takes the same course as it would if the job were built.
func (n *Journal) replay(site *Site, parent *job.Job) (consumers []Consumer, isReplayed bool) {
	if n == nil {
		return nil, false
	}
	trail, isReplayed := n.Replayed[parent.Top().ID]
	asks := trail.Asks
	if stub := n.stubOf(parent); stub != nil {
		asks = stub.Asks
	}
	for i, ask := range asks {
		id := parent.ID + " > " + strconv.Itoa(i)
		object := &model.Object{Data: map[string]any{"metadata": map[string]any{"name": id}}, Origin: source.Location{}}
		consumers = append(consumers, Consumer{Object: object, Site: site, id: id, parent: parent, deployer: replayer{journal: n, trail: trail, ask: ask}})
	}
	return consumers, isReplayed
}

// A replayer is the deployer of one replayed consumer.
type replayer struct {
	ByObjects
	journal *Journal
	trail   Trail
	ask     Ask
}

func (replayer) Shape(*model.Object) Shape { return nil }

func (r replayer) Survey(context.Context, Consumer) Survey {
	survey := Survey{Defaults: r.ask.Defaults, PatchesChildren: r.ask.PatchesChildren}
	for _, claim := range r.ask.Claims {
		survey.Claims = append(survey.Claims, Claim{Git: Git{Alias: claim.Repository, Bootstrap: claim.Bootstrap}, Path: claim.Path})
	}
	return survey
}

func (r replayer) Follow(_ context.Context, c Consumer) (jobs []*job.Job) {
	build := func(context.Context) *model.Unit {
		r.journal.Needed()
		return &model.Unit{}
	}
	for i, stub := range r.ask.Jobs {
		replayed := &job.Job{
			Deployment: model.Deployment{
				ID: stub.ID, Deployer: stub.Deployer, Cluster: stub.Cluster, Purpose: model.Purpose{Use: stub.Use},
				Owner: c.Object, Parent: &c.parent.Deployment, At: source.Location{},
			},
			Home: stub.Home, Inputs: stub.Inputs, Reads: stub.Reads, Replaces: stub.Replaces, Shared: r.shared(stub.Shared),
			Opaque: stub.Opaque, Above: c.parent, Build: build,
		}
		if stub.Provides {
			replayed.Provides = replayed
		}
		r.journal.stubs.Store(replayed, &r.ask.Jobs[i])
		jobs = append(jobs, replayed)
	}
	return jobs
}

func (r replayer) shared(digests []results.Digest) (parts []*job.Shared) {
	for _, sum := range digests {
		parts = append(parts, r.journal.shared.Get(sum, func() *job.Shared {
			return &job.Shared{Files: r.trail.Shared[sum].Files, Further: r.shared(r.trail.Shared[sum].Further)}
		}))
	}
	return parts
}

// addShared adds the sources of values that a replayed job passes to another chart.
func (n *Journal) addShared(shared map[any]bool, jobs []*job.Job) {
	if n == nil || len(n.Replayed) == 0 {
		return
	}
	charts := map[string][]string{}
	for _, j := range jobs {
		for _, pass := range n.passesOf(j) {
			if known := charts[pass.Source]; len(known) < 2 && !slices.Contains(known, pass.Chart) {
				charts[pass.Source] = append(known, pass.Chart)
			}
		}
	}
	for _, j := range jobs {
		for _, pass := range j.Passes {
			if len(charts[digest(pass.Source)]) > 1 {
				shared[pass.Source] = true
			}
		}
	}
}

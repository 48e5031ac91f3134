package deploy

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/input/results"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Journal writes down a walk, so that a later run need not build the jobs whose
// files are unchanged just to learn what they ask for.
type Journal struct {
	// Replayed holds, by the ID of one of the repository's own jobs, the trails that
	// are taken in place of following it.
	Replayed map[string]Trail
	// Chosen holds the providers that decide a lookup, where none of them has changed.
	Chosen map[results.Choice][]int
	// Needed is called if anything wants more of a replayed job than its Stub holds.
	// What it gets is empty, so the run is of no use.
	Needed func()

	own []*job.Job
	// stubs holds a *Stub for each *job.Job that is replayed.
	stubs  sync.Map
	shared once.Map[results.Digest, *job.Shared]
	ids    once.Map[*job.Job, string]
}

// A Trail is all that one of the repository's own jobs deploys.
type Trail struct {
	Asks []Ask
	// Shared holds those of the stubs, at any depth.
	Shared map[results.Digest]SharedStub
}

// An Ask is what came of one deployer's object.
type Ask struct {
	Claims          []ClaimStub
	Defaults        []string
	PatchesChildren bool
	Jobs            []Stub
}

// A ClaimStub is a Claim on a repository that is known by its key.
type ClaimStub struct {
	Repository, Path string
	Bootstrap        bool
}

// A Stub is all that the walk, and other jobs, see of a job without building it.
type Stub struct {
	// ID is a digest, since a name may have been filled in from a Secret.
	ID                      string
	Deployer                model.Deployer
	Cluster, Home           string
	Use                     model.Use
	Inputs, Reads, Replaces []string
	Shared                  []results.Digest
	Passes                  []PassStub
	Opaque, Provides        bool
	Asks                    []Ask
}

// A SharedStub is a job.Shared.
type SharedStub struct {
	Files   []string
	Further []results.Digest
}

// A PassStub holds the digests of a job.Pass.
type PassStub struct{ Source, Chart string }

// Keep has the graph use a journal. It must not have planned yet, and may plan only once.
func (g *Graph) Keep(journal *Journal) { g.journal = journal }

// StubID returns the ID that a job has, or would have, when it is replayed.
func (n *Journal) StubID(j *job.Job) string {
	if n.stubOf(j) != nil {
		return j.ID
	}
	return n.ids.Get(j, func() string { return digest(j.ID) })
}

func digest(value any) string { return results.Sum(fmt.Sprintf("%T %[1]v", value)).String()[:32] }

// A Written trail is one with the results that it was made from.
type Written struct {
	Trail
	Results []snapshot.Result
	// Jobs are those of the results that jobs read through.
	Jobs []snapshot.Result
	// IsPrivate is set if it holds an address that may have credentials in it.
	IsPrivate bool
}

// Write returns the trails of the jobs that were followed, by ID, and a digest of all
// that one job may have learnt of the others. isClear is false if IDs are not unique.
func (g *Graph) Write() (trails map[string]Written, outline results.Digest, isClear bool) {
	trails, isClear = map[string]Written{}, true
	digests := map[*job.Shared]results.Digest{}
	parts := []any{g.survey.identity}
	for _, own := range g.journal.own {
		s := &scribe{Graph: g, digests: digests, Written: Written{Trail: Trail{Shared: map[results.Digest]SharedStub{}}}}
		stub := s.stub(own)
		if len(s.Results) > 0 {
			_, isTaken := trails[own.ID]
			s.Asks = stub.Asks
			trails[own.ID], isClear = s.Written, isClear && !isTaken
		}
		// A job's key holds what its builder was told of the rest of the repository.
		if parts = append(parts, stub, own.Purpose); !own.Repo.Result().IsZero() {
			parts = append(parts, own.Repo.Result().Key())
		}
	}
	return trails, results.Sum(parts...), isClear
}

// A scribe writes one trail.
type scribe struct {
	*Graph
	Written
	digests map[*job.Shared]results.Digest
}

func (s *scribe) stub(j *job.Job) Stub {
	stub := Stub{
		ID: s.journal.StubID(j), Deployer: j.Deployer, Cluster: j.Cluster, Home: j.Home, Use: j.Purpose.Use,
		Inputs: orNil(j.Inputs), Reads: orNil(j.Reads), Replaces: orNil(j.Replaces), Opaque: j.Opaque, Provides: j.Provides != nil,
		Shared: s.shared(j.Shared), Passes: s.journal.passesOf(j),
	}
	s.IsPrivate = s.IsPrivate || j.Above != nil && mayHoldLogin(slices.Concat([]string{j.Cluster}, j.Inputs, j.Reads, j.Replaces)...)
	found := s.env.Repo.ResultOf(consumersKey{j})
	if !found.IsZero() {
		s.Results = append(s.Results, found)
	}
	consumers, _ := found.Value().([]Consumer)
	for _, c := range consumers {
		followed, surveyed := s.env.Repo.ResultOf(followKey{c.Object, j}), s.env.Repo.ResultOf(surveyKey{c.Object, j})
		if followed.IsZero() {
			continue // it is a repeat
		}
		s.Results, s.Jobs = append(s.Results, followed, surveyed), append(s.Jobs, followed)
		survey, _ := surveyed.Value().(Survey)
		ask := s.ask(survey)
		children, _ := followed.Value().([]*job.Job)
		for _, child := range children {
			ask.Jobs = append(ask.Jobs, s.stub(child))
		}
		stub.Asks = append(stub.Asks, ask)
	}
	return stub
}

func (s *scribe) ask(survey Survey) Ask {
	ask := Ask{Defaults: orNil(survey.Defaults), PatchesChildren: survey.PatchesChildren}
	for _, claim := range survey.Claims {
		if !claim.Git.Pinned {
			ask.Claims = append(ask.Claims, ClaimStub{claim.Git.key(), claim.Path, claim.Git.Bootstrap})
			s.IsPrivate = s.IsPrivate || mayHoldLogin(claim.Git.key(), claim.Path)
		}
	}
	return ask
}

func (s *scribe) shared(parts []*job.Shared) (digests []results.Digest) {
	for _, part := range parts {
		sum, isSummed := s.digests[part]
		if _, has := s.Shared[sum]; !has {
			stub := SharedStub{Files: orNil(part.Files), Further: s.shared(part.Further)}
			if !isSummed {
				sum = results.Sum(stub)
			}
			s.digests[part], s.Shared[sum], s.IsPrivate = sum, stub, s.IsPrivate || mayHoldLogin(part.Files...)
		}
		digests = append(digests, sum)
	}
	return digests
}

func (n *Journal) passesOf(j *job.Job) (passes []PassStub) {
	if stub := n.stubOf(j); stub != nil {
		return stub.Passes
	}
	for _, pass := range j.Passes {
		passes = append(passes, PassStub{digest(pass.Source), digest(pass.Chart)})
	}
	return passes
}

func mayHoldLogin(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.ContainsAny(name, "@?") })
}

// orNil makes an empty list what it is once it has been stored.
func orNil(list []string) []string {
	if len(list) == 0 {
		return nil
	}
	return list
}

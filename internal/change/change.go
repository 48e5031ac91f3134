// Package change compares a repository with its base, an earlier revision: it pairs
// the built objects of both, lists the fields in which they differ, and finds the
// line whose edit brought a difference about.
package change

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/once"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A State is one state of the repository, which can build its units.
type State interface {
	Files() *snapshot.Files
	Plan() *job.Plan
	Unit(*job.Job) *model.Unit
}

// A Comparison holds the units that a change can reach, as they were and as they
// are. It is safe for concurrent use.
type Comparison struct {
	// Before and After are in the order of their plans.
	Before, After []*Unit

	base, head *snapshot.Files
	byID       map[string][]*Unit
	changed    once.Map[string, bool]
	hunks      once.Map[string, []hunk]
	memo       once.Map[any, any]
	// gates guards the units' gates, each of which serves one goroutine.
	gates sync.Mutex
}

// A Unit is a built unit of either side.
type Unit struct {
	*model.Unit
	Job *job.Job
	// Above applies the object that asks for this unit, and Below are those that
	// this one's objects ask for.
	Above *Unit
	Below []*Unit
	// Twins are the other side's units of the same owner. An Application has one
	// for each of its sources.
	Twins []*Unit
	// Pairs has an entry for each object. It is empty for a unit that is here only
	// because of what it deploys.
	Pairs []*Pair

	isReached bool
	side      *side
	gate      *secret.Gate
	masked    map[*model.Object]map[string]any
}

// Compare builds both sides of each cluster in which some job reads a changed file.
func Compare(ctx context.Context, base, head State) *Comparison {
	c := &Comparison{base: base.Files().Untracked(), head: head.Files().Untracked(), byID: map[string][]*Unit{}}
	before, after := newSide(base), newSide(head)
	before.other, after.other = after, before
	reached := c.reachedClusters(before, after)
	for _, s := range []*side{before, after} {
		for _, j := range s.Plan().Jobs {
			if reached[j.Cluster] {
				s.unitOf(j).isReached = true
			}
		}
	}
	before.findTwins()
	after.findTwins()
	c.Before, c.After = before.build(ctx), after.build(ctx)
	pair(before, after)
	for _, unit := range c.After {
		c.byID[unit.ID] = append(c.byID[unit.ID], unit)
	}
	return c
}

// Of returns the compared form of one of the head's units, or nil if the change
// cannot reach it.
func (c *Comparison) Of(unit *model.Unit) *Unit {
	for _, candidate := range c.byID[unit.ID] {
		if candidate.Deployment == unit.Deployment && candidate.Name == unit.Name {
			return candidate
		}
	}
	return nil
}

// Once computes a value once for all units. Give the key a type of its own.
func Once[T any](c *Comparison, key any, compute func() T) T {
	return once.Typed(&c.memo, key, compute)
}

// Fault returns why the unit may lack some of its objects, if it may.
func (u *Unit) Fault() (fault model.Finding, found bool) {
	for _, problem := range u.Problems {
		if problem.Rule.Level != model.Warning {
			return problem, true
		}
	}
	for _, doc := range u.Documents {
		if doc.Err != nil {
			return model.SyntaxFinding(doc.Err), true
		}
	}
	return fault, false
}

// IsFaulty reports whether the unit has a Fault.
func (u *Unit) IsFaulty() bool {
	_, found := u.Fault()
	return found
}

// Survivor returns the unit, or else the nearest above it, that the other side has
// too. It is nil if there is none.
func (u *Unit) Survivor() *Unit {
	for u != nil && len(u.Twins) == 0 {
		u = u.Above
	}
	return u
}

// IsComparable reports whether an object of the unit that the other side lacks is
// surely not there, rather than lost to a build that failed.
func (u *Unit) IsComparable() bool {
	survivor := u.Survivor()
	if survivor == nil {
		return true
	}
	// A generator that fails is a faulty unit beside those that it would have made.
	failsToGenerate := func(other *Unit) bool { return strings.HasPrefix(u.ID, other.ID+" > ") && other.IsFaulty() }
	return !slices.ContainsFunc(survivor.Twins, func(twin *Unit) bool {
		return twin.IsFaulty() || slices.ContainsFunc(twin.Below, failsToGenerate)
	})
}

// IsRecast reports whether the unit comes of a file that the other side has too, but as a
// part of some build. A manifest that a kustomization stops listing is not thereby deployed.
func (c *Comparison) IsRecast(u *Unit) bool {
	top := u.Job.Top()
	return u.Survivor() == nil && top.Deployer == "" && c.base.Lists(top.Home) && c.head.Lists(top.Home) && !u.side.other.tops[top.ID]
}

// An owner is what makes a unit the same one in both sides: the object that asks
// for it, wherever that is written, or else the job's ID.
type owner struct {
	cluster, job string
	object       Identity
}

func ownerOf(j *job.Job) owner {
	if j.Owner == nil {
		return owner{job: j.ID}
	}
	return owner{cluster: j.Cluster, object: identify(j.Owner, j.Parent.Namespace)}
}

// A side gathers the units of one state.
type side struct {
	State
	other   *side
	byOwner map[owner][]*job.Job
	// tops holds the IDs of the jobs that no object asks for.
	tops  map[string]bool
	units map[*job.Job]*Unit
	order []*Unit
}

func newSide(state State) *side {
	s := &side{State: state, byOwner: map[owner][]*job.Job{}, tops: map[string]bool{}, units: map[*job.Job]*Unit{}}
	for _, j := range state.Plan().Jobs {
		key := ownerOf(j)
		s.byOwner[key], s.tops[j.Top().ID] = append(s.byOwner[key], j), true
	}
	return s
}

func (s *side) unitOf(j *job.Job) *Unit {
	if s.units[j] == nil {
		unit := &Unit{Job: j, side: s}
		if j.Above != nil {
			unit.Above = s.unitOf(j.Above)
			unit.Above.Below = append(unit.Above.Below, unit)
		}
		s.units[j], s.order = unit, append(s.order, unit)
	}
	return s.units[j]
}

func (s *side) findTwins() {
	for _, unit := range s.order {
		for _, j := range s.other.byOwner[ownerOf(unit.Job)] {
			link(unit, s.other.unitOf(j))
		}
	}
}

func link(a, b *Unit) {
	if !slices.Contains(a.Twins, b) {
		a.Twins, b.Twins = append(a.Twins, b), append(b.Twins, a)
	}
}

func (s *side) build(ctx context.Context) []*Unit {
	for _, unit := range s.order {
		unit.Unit = &model.Unit{Deployment: &unit.Job.Deployment}
	}
	s.Plan().InParallel(ctx, len(s.order), func(i int) {
		if built := s.Unit(s.order[i].Job); built != nil {
			s.order[i].Unit = built
		}
	})
	return s.order
}

// reachedClusters names the clusters that only one side has, or in which a job of
// either side reads a file that differs.
func (c *Comparison) reachedClusters(before, after *side) map[string]bool {
	reached, shared := map[string]bool{}, map[*job.Shared]bool{}
	var isChanged func(*job.Shared) bool
	isChanged = func(part *job.Shared) bool {
		if _, known := shared[part]; !known {
			shared[part] = false // which ends a ring
			shared[part] = slices.ContainsFunc(part.Files, c.differs) || slices.ContainsFunc(part.Further, isChanged)
		}
		return shared[part]
	}
	for _, j := range slices.Concat(before.Plan().Jobs, after.Plan().Jobs) {
		key := ownerOf(j)
		reached[j.Cluster] = reached[j.Cluster] || len(before.byOwner[key]) != len(after.byOwner[key]) ||
			c.differs(j.Home) || c.Touches(j) || slices.ContainsFunc(j.Shared, isChanged)
	}
	maps.DeleteFunc(reached, func(_ string, is bool) bool { return !is })
	return reached
}

// Touches reports whether the change is to one of a job's own inputs.
func (c *Comparison) Touches(j *job.Job) bool {
	return slices.ContainsFunc(j.Inputs, c.differs) || slices.ContainsFunc(j.Reads, c.differs)
}

// differs reports whether a file, or any below a folder, is not as it was.
func (c *Comparison) differs(name string) bool {
	return c.changed.Get(name, func() bool {
		was, is := job.Expand(c.base, []string{name}), job.Expand(c.head, []string{name})
		if !slices.Equal(was, is) {
			return true
		}
		if is[0] != name {
			return slices.ContainsFunc(is, c.differs)
		}
		before, errBefore := c.base.File(name)
		after, errAfter := c.head.File(name)
		if errBefore != nil || errAfter != nil {
			return errBefore == nil || errAfter == nil
		}
		return before.Text != after.Text
	})
}

package references

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

// An event is a Kustomization or HelmRelease being applied, or becoming ready.
type event struct {
	*reference.Target
	ready bool
}

// A wait is one reason why an event must come after another.
type wait struct {
	from, on event
	// why is the field that says so. It is zero for being applied before being ready.
	why          end
	isDependency bool
}

type waits struct {
	events []event
	of     map[event][]wait
}

func (c check) cycle(m model.Member) {
	if !isDeployer(reference.KindOf(m.Object)) {
		return
	}
	type cyclesKey struct{}
	ring := model.Across(c.Cluster, cyclesKey{}, func() map[*model.Object][]wait { return c.waits().rings() })[m.Object]
	if len(ring) == 0 {
		return
	}
	names := []string{m.Name()}
	var others []end
	for i, step := range ring {
		if step.from.Target != step.on.Target || step.isDependency {
			names = append(names, step.on.Name())
		}
		if i > 0 && step.why.object != nil {
			others = append(others, step.why)
		}
	}
	if len(names) > 2*mostListed {
		names, others = slices.Concat(names[:mostListed], []string{"..."}, names[len(names)-2:]), others[:min(len(others), mostListed)]
	}
	own := ring[0].why
	own.says = "these wait for each other, so none becomes ready: " + strings.Join(names, " -> ")
	c.report(ruleCycle, own, "", others...)
}

func isDeployer(kind reference.Kind) bool {
	return kind == reference.Kustomization || kind == reference.HelmRelease
}

func (c check) waits() waits {
	w := waits{of: map[event][]wait{}}
	add := func(one wait) { w.of[one.from] = append(w.of[one.from], one) }
	// Where there are several of one name, it is not known which counts.
	only := func(id reference.ID) *reference.Target {
		if found := c.targets.Resolve(id); len(found) == 1 && isDeployer(id.Kind) && isFinal(found[0].Member) {
			return found[0]
		}
		return nil
	}
	for _, t := range c.targets.Targets {
		if only(t.ID) != t {
			continue
		}
		applied, ready := event{t, false}, event{t, true}
		w.events = append(w.events, applied, ready)
		add(wait{from: ready, on: applied})
		for _, ref := range reference.Of(t.Member) {
			// An expression may be content with less than readiness.
			if on := only(ref.To); on != nil && ref.Use == reference.Dependency && source.Get[string](t.Data, ref.Path.Parent().Child("readyExpr")...) == "" {
				add(wait{applied, event{on, true}, end{t.Object, ref.Path, fmt.Sprintf("makes %s wait for %s", t.Name(), on.Name())}, true})
			}
		}
		owner := t.Unit.Owner
		if owner == nil || t.Unit.Parent == nil || t.Unit.Parent.Cluster != t.Unit.Cluster && t.Unit.Parent.Owner != nil {
			continue
		}
		parent := only(reference.ID{Kind: reference.KindOf(owner), Place: reference.Place{Namespace: owner.Namespace()}, Name: owner.Name()})
		if parent == nil || parent == t {
			continue
		}
		add(wait{from: applied, on: event{parent, false}, why: end{t.Object, namePath, fmt.Sprintf("exists only once %s is applied", parent.Name())}})
		if path := healthCheckOf(parent.Object, t); path != nil {
			add(wait{from: event{parent, true}, on: ready, why: end{parent.Object, path, fmt.Sprintf("makes %s wait for %s, which it applies", parent.Name(), t.Name())}})
		}
	}
	return w
}

// healthCheckOf returns the field by which a Kustomization waits for one of its objects.
func healthCheckOf(parent *model.Object, child *reference.Target) source.Path {
	if source.Get[bool](parent.Data, "spec", "wait") {
		return source.Path{"spec", "wait"}
	}
	for i, check := range source.Get[[]any](parent.Data, "spec", "healthChecks") {
		namespace := cmp.Or(source.Get[string](check, "namespace"), parent.Namespace())
		if source.Get[string](check, "kind") == child.Kind() && source.Get[string](check, "name") == child.Name() && namespace == child.Namespace() {
			return source.Path{"spec", "healthChecks", i, "name"}
		}
	}
	return nil
}

// rings returns one ring of each knot of waits, by the object whose dependsOn starts it.
func (w waits) rings() map[*model.Object][]wait {
	rings, knotOf, done := map[*model.Object][]wait{}, w.knots(), map[int]bool{}
	for _, from := range w.events {
		for _, start := range w.of[from] {
			if knot := knotOf[from]; start.isDependency && knotOf[start.on] == knot && !done[knot] {
				done[knot], rings[from.Object] = true, w.ringFrom(start, knotOf)
			}
		}
	}
	return rings
}

// ringFrom returns the shortest way from a wait back to it.
func (w waits) ringFrom(start wait, knotOf map[event]int) (ring []wait) {
	reachedBy := map[event]wait{start.on: start}
	for queue := []event{start.on}; len(queue) > 0; queue = queue[1:] {
		for _, next := range w.of[queue[0]] {
			if _, isReached := reachedBy[next.on]; !isReached && knotOf[next.on] == knotOf[start.on] {
				reachedBy[next.on], queue = next, append(queue, next.on)
			}
		}
	}
	for at := start.from; at != start.on; at = reachedBy[at].from {
		ring = append(ring, reachedBy[at])
	}
	ring = append(ring, start)
	slices.Reverse(ring)
	return ring
}

// knots numbers the strongly connected components, by Tarjan's method.
func (w waits) knots() map[event]int {
	order, knotOf := map[event]int{}, map[event]int{}
	var stack []event
	var visit func(event) int
	visit = func(at event) (lowest int) {
		lowest = len(order) + 1
		order[at], stack = lowest, append(stack, at)
		for _, next := range w.of[at] {
			if order[next.on] == 0 {
				lowest = min(lowest, visit(next.on))
			} else if knotOf[next.on] == 0 {
				lowest = min(lowest, order[next.on])
			}
		}
		for lowest == order[at] && knotOf[at] == 0 {
			knotOf[stack[len(stack)-1]], stack = lowest, stack[:len(stack)-1]
		}
		return lowest
	}
	for _, at := range w.events {
		if order[at] == 0 {
			visit(at)
		}
	}
	return knotOf
}

package references

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

func (c check) selector(s reference.Selector) {
	if selected := reference.LabelsIn(c.Cluster).Select(s); len(selected) > 0 {
		c.selectedPorts(s, selected)
	} else if c.IsWhole() {
		c.selectsNothing(s)
	}
}

// selectsNothing speaks only if it can name what was meant to be selected.
func (c check) selectsNothing(s reference.Selector) {
	everywhere := s
	everywhere.Places = nil
	elsewhere := reference.LabelsIn(c.Cluster).Select(everywhere)
	placesAreKnown := !slices.ContainsFunc(s.Places, func(place reference.Place) bool { return !place.IsKnown() })
	if slices.ContainsFunc(elsewhere, func(l *reference.Labelled) bool { return !placesAreKnown || !l.Place.IsKnown() }) {
		return // the two namespaces may turn out to be one
	}
	places := s.Places
	if len(places) == 0 {
		places = []reference.Place{reference.PlaceOf(s.From)}
	}
	if slices.ContainsFunc(places, func(place reference.Place) bool { return c.mayGetMatch(s, place) }) {
		return
	}
	what := "pod"
	if s.OfServices {
		what = "Service"
	}
	for _, l := range elsewhere {
		if reference.Batch(l.Unit) == reference.Batch(c.Unit) && l.IsExact && !c.isSelected(l, s) {
			message := fmt.Sprintf("the %s selects no %s in namespace %q; %s is in %q", s.From.Kind(), what, places[0].Namespace, l, l.Place.Namespace)
			c.report(ruleSelector, end{s.From.Object, s.Path, message}, "", end{l.Object, l.Path, "has the labels"})
			return
		}
	}
	l, key := c.nearMiss(s, c.neighbours()[neighbourhood{reference.Batch(c.Unit), places[0], s.OfServices}])
	if l == nil {
		return
	}
	own, there := end{s.From.Object, s.Path.Child(key), ""}, end{l.Object, l.Path, "has the labels"}
	differs := fmt.Sprintf("lacks the label %s=%s", key, s.Labels[key])
	if value, isSet := l.Labels[key]; isSet {
		differs, there.path, there.says = fmt.Sprintf("has %s=%s, not %s", key, value, s.Labels[key]), l.Path.Child(key), "sets that label"
	}
	own.says = fmt.Sprintf("the %s selects no %s: %s %s", s.From.Kind(), what, l, differs)
	c.report(ruleSelector, own, "", there)
}

// mayGetMatch reports whether what a selector is for may be made in a way that is not seen.
func (c check) mayGetMatch(s reference.Selector, place reference.Place) bool {
	if c.gapsFor(reference.Service).in[place] || c.hints().isOperated(place, s.From.Name()) {
		return true
	}
	for key, value := range s.Labels {
		if strings.HasSuffix(key, "managed-by") && value != "Helm" || !strings.HasSuffix(key, "part-of") && c.hints().isOperated(place, value) {
			return true
		}
	}
	return false
}

// A neighbourhood is the Services or the pods that one batch puts in one place.
type neighbourhood struct {
	batch      string
	place      reference.Place
	ofServices bool
}

// neighbours are those of one neighbourhood, by their object's name and by each label.
type neighbours struct {
	byName  map[string][]*reference.Labelled
	byLabel map[[2]string][]*reference.Labelled
	keys    map[string]bool
	// vague are those that may get other labels.
	vague []*reference.Labelled
}

func (c check) neighbours() map[neighbourhood]*neighbours {
	type neighboursKey struct{}
	return model.Across(c.Cluster, neighboursKey{}, func() map[neighbourhood]*neighbours {
		all := map[neighbourhood]*neighbours{}
		for _, l := range reference.LabelsIn(c.Cluster).All {
			hood := neighbourhood{reference.Batch(l.Unit), l.Place, l.Spec == nil}
			if all[hood] == nil {
				all[hood] = &neighbours{byName: map[string][]*reference.Labelled{}, byLabel: map[[2]string][]*reference.Labelled{}, keys: map[string]bool{}}
			}
			n := all[hood]
			if n.byName[l.Name()] = append(n.byName[l.Name()], l); !l.IsExact {
				n.vague = append(n.vague, l)
			}
			for key, value := range l.Labels {
				n.byLabel[[2]string{key, value}], n.keys[key] = append(n.byLabel[[2]string{key, value}], l), true
			}
		}
		return all
	})
}

// mostCompared bounds the search among objects that share a label, or a part of their name.
const mostCompared = 50

// nearMiss returns the neighbour that was meant, and a label that it fails.
func (c check) nearMiss(s reference.Selector, n *neighbours) (meant *reference.Labelled, key string) {
	if n == nil || slices.ContainsFunc(n.vague, func(l *reference.Labelled) bool { return mayMatch(s, l) }) {
		return nil, ""
	}
	candidates := slices.Clone(n.byName[s.From.Name()])
	for _, key := range slices.Sorted(maps.Keys(s.Labels)) {
		if !n.keys[key] && !isConventional(key) && !isSlipForAny(key, n.keys) {
			return nil, "" // a label such as a database's role is set as the pods run
		}
		sharing := n.byLabel[[2]string{key, s.Labels[key]}]
		candidates = append(candidates, sharing[:min(len(sharing), mostCompared)]...)
	}
	for _, stem := range stemsOf(s.From.Name()) {
		candidates = append(candidates, n.byName[stem]...)
	}
	for _, l := range candidates {
		misses := s.Misses(l)
		switch {
		case !l.IsExact, len(misses) == 0:
		case l.Name() == s.From.Name():
			return l, misses[0]
		case len(misses) > 1:
		case suggest.IsSlip(s.Labels[misses[0]], l.Labels[misses[0]]), !c.isSelected(l, s):
			return l, misses[0]
		}
	}
	return nil, ""
}

// mayMatch reports whether labels that are not exact may come to satisfy a selector.
func mayMatch(s reference.Selector, l *reference.Labelled) bool {
	return l.Partial || !slices.ContainsFunc(s.Misses(l), func(key string) bool {
		value, isSet := l.Labels[key]
		return isSet && value != "" && model.Placeholder(value) == ""
	})
}

func isSlipForAny(key string, keys map[string]bool) bool {
	for other := range keys {
		if suggest.IsSlip(key, other) {
			return true
		}
	}
	return false
}

// isConventional reports the labels that authors write, and that no controller adds to a pod.
func isConventional(key string) bool {
	return strings.HasPrefix(key, "app.kubernetes.io/") || slices.Contains([]string{"app", "k8s-app", "name", "component", "release", "tier", "version"}, key)
}

// isSelected reports whether another object of the selector's kind already picks something.
func (c check) isSelected(l *reference.Labelled, like reference.Selector) bool {
	type selectedKey string
	kind := like.From.Kind()
	return model.Across(c.Cluster, selectedKey(kind), func() map[*reference.Labelled]bool {
		selected := map[*reference.Labelled]bool{}
		for _, m := range c.Cluster.OfKind(kind) {
			if s, selects := reference.SelectorOf(m); selects {
				for _, picked := range reference.LabelsIn(c.Cluster).Select(s) {
					selected[picked] = true
				}
			}
		}
		return selected
	})[l]
}

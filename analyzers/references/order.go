package references

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

const (
	helmHook, helmWeight = "helm.sh/hook", "helm.sh/hook-weight"
	argoHook, argoWave   = "argocd.argoproj.io/hook", "argocd.argoproj.io/sync-wave"
)

// A phase is a part of a first install or sync.
type phase int

const (
	before phase = iota
	during
	after
)

// A turn says when an object is applied. Those of one turn are waited for before the next.
type turn struct {
	phase  phase
	weight int
}

func (t turn) compare(other turn) int {
	return cmp.Or(cmp.Compare(t.phase, other.phase), cmp.Compare(t.weight, other.weight))
}

// turnOf returns false for an object that a first install leaves out, or whose turn is not known.
func turnOf(object *model.Object, byArgo bool) (t turn, isKnown bool) {
	events, weight := object.Annotation(helmHook), object.Annotation(helmWeight)
	if own := object.Annotation(argoHook); own != "" && !byArgo {
		return t, false // the chart is written for Argo CD, which then ignores Helm's
	} else if byArgo {
		events, weight = cmp.Or(own, events), cmp.Or(object.Annotation(argoWave), weight)
	}
	listed := strings.FieldsFunc(events, func(r rune) bool { return r == ',' || r == ' ' })
	has := func(names ...string) bool {
		return slices.ContainsFunc(listed, func(event string) bool { return slices.Contains(names, event) })
	}
	switch {
	case has("pre-install", "PreSync"), byArgo && has("pre-upgrade"):
		t.phase = before
	case len(listed) == 0, has("Sync"):
		t.phase = during
	case has("post-install", "PostSync"), byArgo && has("post-upgrade"):
		t.phase = after
	default:
		return t, false
	}
	if weight == "" || !byArgo && t.phase == during {
		return t, true
	}
	var err error
	t.weight, err = strconv.Atoi(weight)
	return t, err == nil
}

// isAwaited reports whether the deployer goes on only once an object's pods have run.
func isAwaited(object *model.Object, t turn, byArgo bool) bool {
	switch object.Kind() {
	case "Job", "Pod":
		return byArgo || t.phase != during
	case "Deployment", "StatefulSet", "DaemonSet":
		return byArgo && source.Get[any](object.Data, "spec", "replicas") != int64(0)
	}
	return false
}

// order reports a pod that cannot start without what its own deployment applies later.
func (c check) order(ref reference.Reference, targets []*reference.Target) {
	byArgo := c.Deployer == model.ArgoCD
	if !byArgo && !c.Apply.Release || ref.Use == reference.Pull || ref.Use == reference.Nominal || isSupplied(ref.To) {
		return
	}
	own, isKnown := turnOf(ref.From.Object, byArgo)
	if !isKnown || !isAwaited(ref.From.Object, own, byArgo) {
		return
	}
	for _, t := range targets {
		if its, isKnown := turnOf(t.Object, byArgo); t.Unit.ID != c.ID || !isKnown || its.compare(own) <= 0 {
			return
		}
	}
	who, when, help := "hook", "Helm applies only after it, so a first install fails", "make that a hook too, with a lower hook-weight"
	if byArgo {
		when = "Argo CD applies only after it, so a first sync never ends"
		help = "put that in the same phase, and in an earlier sync-wave"
	}
	if own.phase == during {
		who = ref.From.Kind()
	}
	message := fmt.Sprintf("this %s needs %s, which %s", who, describe(ref.To), when)
	c.report(ruleTooEarly, end{ref.From.Object, ref.Path, message}, help, definition(targets[0]))
}

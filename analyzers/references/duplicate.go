package references

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/deploy/argocd"
	"github.com/kval-lint/kval-lint/internal/deploy/flux"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/api"
	"github.com/kval-lint/kval-lint/internal/kube/projects"
	"github.com/kval-lint/kval-lint/internal/kube/reference"
)

var namePath = source.Path{"metadata", "name"}

// storedID returns the ID under which the server keeps an object. It is false for one
// that is commonly, and harmlessly, written more than once.
func storedID(m model.Member) (id reference.ID, counts bool) {
	if m.Name() == "" || model.Placeholder(m.Name()) != "" || m.Kind() == "Namespace" || m.Kind() == model.CRDKind || !isFinal(m) {
		return id, false
	}
	id = reference.IDOf(m)
	if kind := api.AnyKind(m.APIVersion(), m.Kind()); kind != nil {
		if !kind.Namespaced {
			id.Place = reference.Place{}
		}
	} else if kind := projects.Find(m.APIVersion(), m.Kind()); kind != nil && !kind.Namespaced {
		id.Place = reference.Place{}
	}
	// A hook is deleted before it is made, so it may share its name.
	return id, m.Annotation(helmHook) == "" && m.Annotation(argoHook) == ""
}

// writers returns the first object of each ID in each unit, and for "", the first that a deployer insists on.
func (c check) writers() map[batchedID]model.Member {
	type writersKey struct{}
	return model.Across(c.Cluster, writersKey{}, func() map[batchedID]model.Member {
		firsts := map[batchedID]model.Member{}
		keep := func(key batchedID, m model.Member) {
			if _, isTaken := firsts[key]; !isTaken {
				firsts[key] = m
			}
		}
		for _, m := range c.targets.Members {
			if id, counts := storedID(m); counts {
				if keep(batchedID{id, m.Unit.ID}, m); insists(m) {
					keep(batchedID{id, ""}, m)
				}
			}
		}
		return firsts
	})
}

// insists reports whether a controller keeps setting an object back to this form.
func insists(m model.Member) bool {
	owner := m.Unit.Owner
	if owner == nil || m.Unit.Deployer != model.Flux && m.Unit.Deployer != model.ArgoCD || source.Get[bool](owner.Data, "spec", "suspend") {
		return false
	}
	// What is not known of a release gets a stand-in, which two releases would share.
	if render, isChart := model.StageOf[*helm.Render](m.Unit); isChart && (m.Unit.Namespace == "" || model.AnyPlaceholder(render.Release.Name, owner.Name())) {
		return false
	}
	if sync, isSynced := model.StageOf[argocd.Sync](m.Unit); isSynced {
		return !sync.Unsure
	}
	reconcile, _ := model.StageOf[flux.Reconcile](m.Unit)
	return !reconcile.Unsure && !flux.Says(m.Object, "ssa", "IfNotPresent") && !flux.Says(m.Object, "ssa", "Ignore") && !flux.Says(m.Object, "reconcile", "disabled")
}

func (c check) duplicate(m model.Member) {
	_, isChart := model.StageOf[*helm.Render](c.Unit)
	if !isChart && c.Deployer == "" {
		return // kustomize refuses a repeat itself, and plain files are often alternatives
	}
	id, counts := storedID(m)
	if !counts {
		return
	}
	if earlier := c.writers()[batchedID{id, c.ID}]; earlier.Object != nil && earlier.Object != m.Object {
		if isChart || c.Deployer == model.ArgoCD {
			c.report(ruleDuplicate, end{m.Object, namePath, fmt.Sprintf("%s is written twice, and the cluster can hold only one", m.Object)},
				"give each a name of its own", end{earlier.Object, namePath, "is the other"})
		}
		return
	}
	other := c.writers()[batchedID{id, ""}]
	if other.Object == nil || !insists(m) || isSameOwner(other.Unit.Owner, c.Owner) {
		return
	}
	// Flux lets Kustomizations share an object. Argo CD and Helm mark each as one's own.
	if !isChart && c.Deployer == model.Flux && !other.Unit.Apply.Release && isSameContent(m.Object, other.Object) {
		return
	}
	c.report(ruleDuplicate, end{m.Object, namePath, fmt.Sprintf("%s is also applied by %s, so the two take it from each other", m.Object, other.Unit.Owner)},
		"leave it to one of them, or give each a name of its own",
		end{other.Object, namePath, "is the other's copy"}, end{other.Unit.Owner, namePath, "applies that"}, end{c.Owner, namePath, "applies this"})
}

// isSameOwner is true of an Application's sources, of which the last is meant to win.
func isSameOwner(a, b *model.Object) bool {
	return a.Kind() == b.Kind() && a.Name() == b.Name() && a.Namespace() == b.Namespace()
}

func isSameContent(a, b *model.Object) bool {
	// Encrypting one text twice gives two.
	if model.IsEncrypted(a.Data) || model.IsEncrypted(b.Data) {
		return true
	}
	keys := slices.Concat(slices.Collect(maps.Keys(a.Data)), slices.Collect(maps.Keys(b.Data)))
	return !slices.ContainsFunc(keys, func(key string) bool {
		return key != "metadata" && key != "apiVersion" && !reflect.DeepEqual(a.Data[key], b.Data[key])
	})
}

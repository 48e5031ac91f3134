package updates

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/change"
	"github.com/kval-lint/kval-lint/internal/deploy/flux"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// mostNamed keeps the list of what an owner holds to a line.
const mostNamed = 3

// losses says, by kind, what goes with an object.
var losses = map[[2]string]string{
	{"", "Namespace"}:                       "everything inside",
	{"", "PersistentVolumeClaim"}:           "the data, unless the volume is retained",
	{"", "PersistentVolume"}:                "the data, unless the volume is retained",
	{"apiextensions.k8s.io", model.CRDKind}: "every resource of that kind",
}

func lossOf(object *model.Object) string { return losses[[2]string{object.Group(), object.Kind()}] }

type deletionsKey struct{}

// deletions returns the findings by the unit of the head that does the deleting.
func deletions(c *change.Comparison) map[*change.Unit][]model.Finding {
	return change.Once(c, deletionsKey{}, func() map[*change.Unit][]model.Finding {
		found, d := map[*change.Unit][]model.Finding{}, newDeleter(c)
		for _, unit := range c.Before {
			for _, dropped := range d.droppedBy(unit) {
				if finding, isLoss := d.finding(dropped); isLoss {
					found[unit.Twins[0]] = append(found[unit.Twins[0]], finding)
				}
			}
		}
		// Terraform and its like uninstall a release that has left their files.
		for _, unit := range c.Before {
			if len(unit.Twins) == 0 && unit.Above == nil && unit.Deployer == model.Terraform {
				d.uninstall(unit, found)
			}
		}
		return found
	})
}

type clusterObject struct {
	cluster string
	change.Identity
}

// A deleter plays the deployers' pruning through on the base.
type deleter struct {
	*change.Comparison
	// shared holds the objects that some unit keeps from the base to the head.
	shared map[clusterObject]bool
}

func newDeleter(c *change.Comparison) *deleter {
	d := &deleter{Comparison: c, shared: map[clusterObject]bool{}}
	for _, unit := range c.Before {
		for _, p := range unit.Pairs {
			if p.New != nil && slices.Contains(unit.Twins, p.New.Unit) {
				d.shared[clusterObject{unit.Cluster, p.Old.Identity()}] = true
			}
		}
	}
	return d
}

func (d *deleter) leaves(m *change.Member) bool {
	return !d.shared[clusterObject{m.Unit.Cluster, m.Identity()}]
}

// droppedBy returns what is deleted from a unit of the base that the head still has.
func (d *deleter) droppedBy(unit *change.Unit) (dropped []*change.Pair) {
	if len(unit.Twins) == 0 || !unit.IsComparable() {
		return nil
	}
	now := unit.Twins[0]
	for _, p := range unit.Pairs {
		if now.Apply.Prune && d.leaves(p.Old) && !isSparedByPruning(p.Old, now) {
			dropped = append(dropped, p)
		}
		// An ApplicationSet deletes what it no longer generates, whoever applies the set.
		if p.Old.Kind() == "ApplicationSet" && p.New != nil && !d.leaves(p.Old) && deletesApplications(p.New.Object) {
			dropped = append(dropped, ungenerated(p.Old)...)
		}
	}
	return dropped
}

func deletesApplications(set *model.Object) bool {
	return !slices.Contains([]string{"create-only", "create-update"}, source.Get[string](set.Data, "spec", "syncPolicy", "applicationsSync")) &&
		!source.Get[bool](set.Data, "spec", "syncPolicy", "preserveResourcesOnDeletion")
}

func ungenerated(set *change.Member) (dropped []*change.Pair) {
	for _, below := range generatedBy(set) {
		isSame := func(other *change.Unit) bool {
			return other.Owner.Name() == below.Owner.Name() && other.Owner.Kind() == below.Owner.Kind()
		}
		isKept := slices.ContainsFunc(set.Unit.Twins, func(twin *change.Unit) bool { return slices.ContainsFunc(twin.Below, isSame) })
		isListed := slices.ContainsFunc(dropped, func(p *change.Pair) bool { return p.Old.Object == below.Owner })
		if !isKept && !isListed && below.IsComparable() {
			dropped = append(dropped, &change.Pair{Old: &change.Member{Object: below.Owner, Unit: set.Unit}})
		}
	}
	return dropped
}

func generatedBy(set *change.Member) []*change.Unit {
	prefix := set.Unit.ID + " > " + path.Join(set.Kind(), set.Namespace(), set.Name()) + " > "
	return slices.DeleteFunc(slices.Clone(set.Unit.Below), func(below *change.Unit) bool { return !strings.HasPrefix(below.ID, prefix) })
}

// isSparedByPruning reads the object as the base has it, since that is the live one.
func isSparedByPruning(m *change.Member, pruner *change.Unit) bool {
	if m.Unit.Deployer == model.ArgoCD {
		return isHook(m) || hasArgoOption(m.Object, "Prune=false", "Prune=confirm") || appHasOption(pruner, "Prune=false", "Prune=confirm")
	}
	return isSparedWithOwner(m)
}

func isSparedWithOwner(m *change.Member) bool {
	switch {
	case isHook(m), isLeftAlone(m):
		return true
	case m.Unit.Deployer == model.ArgoCD:
		return m.Kind() == model.CRDKind || m.Annotation(helmPolicy) == "keep" ||
			hasArgoOption(m.Object, "Delete=false", "Delete=confirm") || appHasOption(m.Unit, "Delete=false", "Delete=confirm")
	case m.Unit.Apply.Release:
		return m.Annotation(helmPolicy) == "keep" || m.Kind() == model.CRDKind && isInCRDsFolder(m)
	}
	return flux.Says(m.Object, "prune", "disabled")
}

// emptied returns the units whose objects go when an owner is deleted.
func emptied(owner *change.Member) []*change.Unit {
	spec := source.Get[map[string]any](owner.Data, "spec")
	cascades := spec["suspend"] != true
	switch owner.Kind() {
	case "ApplicationSet":
		if source.Get[bool](spec, "syncPolicy", "preserveResourcesOnDeletion") {
			return nil
		}
		return generatedBy(owner)
	case "Application":
		// A set gives the finalizer to those that it generates.
		cascades = !slices.Contains(owner.Unit.Objects, owner.Object) || slices.ContainsFunc(source.Get[[]any](owner.Data, "metadata", "finalizers"), func(name any) bool {
			return strings.HasPrefix(text(name), "resources-finalizer.argocd.argoproj.io")
		})
	case "Kustomization":
		policy := cmp.Or(text(spec["deletionPolicy"]), "MirrorPrune")
		cascades = cascades && policy != "Orphan" && (policy != "MirrorPrune" || spec["prune"] == true)
	}
	return slices.DeleteFunc(slices.Clone(owner.Unit.Below), func(below *change.Unit) bool { return !cascades || below.Owner != owner.Object })
}

// held lists the objects with data that go with some units, however deep.
func (d *deleter) held(units []*change.Unit, ownerMoves bool) (held []*change.Pair) {
	for _, unit := range units {
		for _, p := range unit.Pairs {
			// All that a moving owner holds has its pair, and yet goes if the owner does.
			switch {
			case !ownerMoves && !d.leaves(p.Old), isSparedWithOwner(p.Old):
			case lossOf(p.Old.Object) != "":
				held = append(held, p)
			default:
				held = append(held, d.held(emptied(p.Old), true)...)
			}
		}
	}
	return held
}

func (d *deleter) finding(dropped *change.Pair) (_ model.Finding, isLoss bool) {
	old := dropped.Old
	finding := model.Finding{Rule: ruleDeleted, Help: protection(old.Unit)}
	switch held := d.held(emptied(old), dropped.New != nil); {
	case lossOf(old.Object) != "" && dropped.New == nil:
		finding.Message = fmt.Sprintf("%s will delete %s, and with it %s", old.Unit.Deployer, old, lossOf(old.Object))
	case lossOf(old.Object) != "":
		finding.Message = fmt.Sprintf("%s can delete %s before its new owner takes it over, and with it %s", old.Unit.Deployer, old, lossOf(old.Object))
	case len(held) == 0:
		return finding, false
	case dropped.New != nil:
		finding.Message = fmt.Sprintf("%s changes owner, so the former one can delete it, and with it %s", old, list(held))
	case slices.ContainsFunc(held, func(p *change.Pair) bool { return p.New == nil }):
		finding.Message, finding.Help = fmt.Sprintf("%s will be deleted, and with it %s", old, list(held)), protection(held[0].Old.Unit)
	default:
		finding.Message = fmt.Sprintf("%s will be deleted, and can take %s with it before the new owner takes over", old, list(held))
		finding.Help = protection(held[0].Old.Unit)
	}
	finding.Span = d.CauseOfRemoving(old)
	return finding, true
}

// uninstall reports on whichever unit is left of the same cluster. What is still there
// has only had its block renamed, which a "moved" block makes harmless.
func (d *deleter) uninstall(unit *change.Unit, found map[*change.Unit][]model.Finding) {
	held := slices.DeleteFunc(d.held([]*change.Unit{unit}, false), func(p *change.Pair) bool { return p.New != nil })
	left := slices.DeleteFunc(slices.Clone(d.After), func(other *change.Unit) bool { return other.Cluster != unit.Cluster })
	if len(held) > 0 && len(left) > 0 && !slices.ContainsFunc(left, (*change.Unit).IsFaulty) {
		found[left[0]] = append(found[left[0]], model.Finding{
			Rule: ruleDeleted, Span: d.Successor(unit.At.Locate(nil, source.Value)), Help: protection(unit),
			Message: fmt.Sprintf("%s will uninstall %s, and with it %s", unit.Deployer, unit.Name, list(held)),
		})
	}
}

func list(held []*change.Pair) string {
	var names []string
	for _, p := range held[:min(len(held), mostNamed)] {
		names = append(names, p.Old.String())
	}
	if len(held) > mostNamed {
		names = append(names, fmt.Sprintf("%d more", len(held)-mostNamed))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}

func protection(unit *change.Unit) string {
	marker := "kustomize.toolkit.fluxcd.io/prune: disabled"
	if unit.Deployer == model.ArgoCD {
		marker = argoOptions + ": Prune=false,Delete=false"
	} else if unit.Apply.Release {
		marker = helmPolicy + ": keep"
	}
	return "to keep what holds data, give it the annotation " + marker + " in an earlier change, and let that be deployed"
}

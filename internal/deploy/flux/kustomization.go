package flux

import (
	"context"
	"fmt"
	"slices"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/build/kustomize"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// A kustomization is Flux's object of that name, not kustomize's file.
type kustomization struct{ deploy.Consumer }

func (k kustomization) plan(ctx context.Context) *job.Job {
	place, found := locate(ctx, k.Consumer, k.Spec().Get("sourceRef"), k.Spec().Get("path"))
	if !found {
		message := "what this deploys is not checked, because " + whyNotLocated(k.Spec().Get("sourceRef"), k.Spec().Get("path"))
		return k.Report(k.Spec().Get("sourceRef").Finding(model.RuleNotChecked, message))
	}
	k.Unsure = k.Unsure || k.mayBePatched()
	deployment := k.From(place.git, place.named, func(tree deploy.Tree) *job.Job { return k.planFolder(tree, place) })
	if deployment != nil {
		addInputs(k.Consumer, deployment, k.variableRefs())
	}
	return deployment
}

// addInputs adds the files of the ConfigMaps and Secrets that a job will read.
func addInputs(c deploy.Consumer, deployment *job.Job, refs []deploy.Ref) {
	for _, ref := range refs {
		deployment.Shared = append(deployment.Shared, c.Site.FilesBehind(ref))
	}
}

// mayBePatched is true of a Kustomization that nothing is known to deploy, in a
// repository where parents give their children settings. It is often one that is
// switched off for now, and it would get those settings if it were on.
func (k kustomization) mayBePatched() bool {
	return k.IsTop() && k.OthersPatchChildren()
}

func (k kustomization) planFolder(tree deploy.Tree, place place) *job.Job {
	spec := k.Spec()
	named := spec.Get("path").Or(spec.Get("sourceRef"))
	dir, found := tree.Folder(place.path)
	if !found && k.mayBePatched() {
		return nil // it is most likely switched off
	} else if !found {
		return k.Report(k.NoFolder(tree, spec.Get("path"))...)
	}
	request, ignored := k.request(tree, dir, place), exclusionsOf(tree.Files, place.ignore.Text())
	// What an unproven source, or one that is not at hand, leaves out is not known.
	if below := tree.Below(dir); tree.Certain && place.isAtHand && !k.Unsure {
		if len(below) > 0 && !slices.ContainsFunc(below, func(name string) bool { return !ignored.has(name) }) {
			return k.Report(named.Finding(deploy.RuleMissingSource, fmt.Sprintf("Flux does not find %q, because %s", dir, ignored.Withholds(below[0]))))
		}
		request.Filter = ignored
	}
	var strays []string
	if k.Site.Overlays.File(request) == "" {
		if request.Resources, strays = k.generate(tree, dir, ignored); len(request.Resources) == 0 {
			return nil
		}
	}
	// An unproven root is more likely another repository's than full of strays.
	if k.Unsure || tree.Fetched || place.git.Rearranged || dir == "." && !tree.Certain {
		strays = nil
	}
	edits, faults := k.edits(tree, dir)
	_, isSubstituted := model.StageOf[Substitute](k.Above())
	reconcile := Reconcile{Owner: deploy.FieldOf(k.Object), Unsure: k.Unsure, Repacked: place.git.Rearranged, Substituted: isSubstituted || k.IsWrittenIn(dir)}
	deployment := k.Kustomize(request, edits, named, func(ctx context.Context, unit *model.Unit) {
		for _, stray := range strays {
			unit.Problems = append(unit.Problems, strayFinding(tree, stray, named))
		}
		unit.Problems = append(unit.Problems, faults...)
		// An object that is merged into a live one need hold only what it changes.
		deploy.MarkPartialIf(unit, func(object *model.Object) bool { return len(faults) > 0 || Says(object, "ssa", "merge") })
		k.substitute(ctx, unit)
		addCommonMetadata(unit, spec.Get("commonMetadata"))
		unit.Stages = append(unit.Stages, reconcile)
	})
	deployment.Inputs = slices.Concat(deployment.Inputs, strays)
	return deployment
}

// request says how the controller runs kustomize.
func (k kustomization) request(tree deploy.Tree, dir string, place place) kustomize.Request {
	request := tree.Request(dir)
	request.Unrestricted, request.MayBeEmpty = true, true
	// Whatever repacks a source may have built the kustomization already.
	request.WithoutHelm = !place.git.Rearranged
	request.Substituted = k.Unsure || k.Spec().Get("postBuild").IsSet() || k.Spec().Get("decryption").IsSet()
	return request
}

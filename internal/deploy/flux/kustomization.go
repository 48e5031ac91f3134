package flux

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var ruleUndecrypted = model.Documented("undecrypted-secret")

// A kustomization is Flux's object of that name, not kustomize's file.
type kustomization struct{ deploy.Consumer }

func (k kustomization) plan(ctx context.Context) *job.Job {
	place, found := locate(ctx, k.Consumer, k.Spec().Get("sourceRef"), k.Spec().Get("path"))
	if !found {
		return nil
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
		deployment.Inputs = slices.Concat(deployment.Inputs, c.Site.FilesBehind(ref))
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
	if !found {
		if missing := k.MissingPath(tree, spec.Get("path")); len(missing) > 0 {
			return k.Report(missing...)
		}
		return nil
	}
	request := tree.Request(dir)
	request.Unrestricted = true
	request.Substituted = k.Unsure || spec.Get("postBuild").IsSet() || spec.Get("decryption").IsSet()
	var strays []string
	if k.Site.Overlays.File(request) == "" {
		if request.Resources, strays = k.generate(tree, dir, place.ignore); len(request.Resources) == 0 {
			return nil
		}
	}
	// An unproven root is more likely another repository's than full of strays.
	if k.Unsure || tree.Fetched || place.git.Rearranged || dir == "." && !tree.Certain {
		strays = nil
	}
	deployment := k.Kustomize(request, k.edits(tree, dir), named, func(ctx context.Context, unit *model.Unit) {
		for _, stray := range strays {
			unit.Problems = append(unit.Problems, strayFinding(tree, stray, named))
		}
		k.checkDecryption(unit)
		k.substitute(ctx, unit)
	})
	deployment.Inputs = slices.Concat(deployment.Inputs, strays)
	return deployment
}

// edits returns what Flux writes into the kustomization file before it builds.
func (k kustomization) edits(tree deploy.Tree, dir string) deploy.Field {
	spec := k.Spec()
	edits := map[string]deploy.Field{
		"namespace":         spec.Get("targetNamespace"),
		"namePrefix":        spec.Get("namePrefix"),
		"nameSuffix":        spec.Get("nameSuffix"),
		"patches":           spec.Get("patches"),
		"images":            spec.Get("images"),
		"components":        deploy.Components(tree, dir, spec),
		"commonAnnotations": spec.Get("commonMetadata", "annotations"),
	}
	if labels := spec.Get("commonMetadata", "labels"); labels.IsSet() {
		edits["labels"] = labels.ListOf(labels.MapOf(map[string]deploy.Field{"pairs": labels}))
	}
	return spec.MapOf(edits)
}

func (k kustomization) checkDecryption(unit *model.Unit) {
	if k.Unsure || k.Spec().Get("decryption").IsSet() {
		return
	}
	for _, object := range unit.Objects {
		if object.Kind() != "Secret" || !model.IsEncrypted(object.Data) || isDisabled(object, "decrypt") {
			continue
		}
		finding := k.Spec().Finding(ruleUndecrypted, fmt.Sprintf(`%s is encrypted with SOPS, but "decryption" is not set`, object))
		finding.Notes = append(finding.Notes, source.Related{Span: deploy.FieldOf(object).Get("kind").At().Span, Message: "defines it"})
		finding.Help = `set decryption.provider to "sops"`
		unit.Problems = append(unit.Problems, finding)
	}
}

// isDisabled reports whether an object opts out of a step of the controller.
func isDisabled(object *model.Object, step string) bool {
	key := kustomizeGroup + "/" + step
	return slices.ContainsFunc([]string{"labels", "annotations"}, func(field string) bool {
		return strings.EqualFold(source.Get[string](object.Data, "metadata", field, key), "disabled")
	})
}

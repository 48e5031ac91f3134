package flux

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// notLocal matches the paths of components that Flux refuses.
var notLocal = regexp.MustCompile(`(?i)^(/|file:///|git::|gh:|ssh://|https?://|git@|github\.com[:/])`)

// edits returns what Flux writes into the kustomization file before it builds,
// and the faults that stop it.
func (k kustomization) edits(tree deploy.Tree, dir string) (_ deploy.Field, faults []model.Finding) {
	spec := k.Spec()
	edits := patchEdits(spec, k.Version() != "v1")
	edits["namespace"], edits["namePrefix"], edits["nameSuffix"] = spec.Get("targetNamespace"), spec.Get("namePrefix"), spec.Get("nameSuffix")
	if images := spec.Get("images"); images.IsSet() && strictVariables.age(k.Site) != deploy.Older {
		edits["images"] = mergeImages(k.Site.KustomizationIn(tree, dir).Get("images"), images)
	}
	for _, component := range spec.Get("components").Items() {
		if notLocal.MatchString(component.Text()) {
			faults = append(faults, component.Finding(model.RuleInvalidValue, "Flux takes only a relative path in the same source for a component"))
		}
	}
	components := deploy.Components(tree, dir, spec).Items()
	edits["components"] = spec.Get("components").ListOf(slices.DeleteFunc(components, func(c deploy.Field) bool { return notLocal.MatchString(c.Text()) })...)
	return spec.MapOf(edits), faults
}

// patchEdits returns the settings that a Kustomization and a post-renderer share.
// The beta versions of both have two more, whose patches are data and not text.
func patchEdits(settings deploy.Field, isBeta bool) map[string]deploy.Field {
	edits := map[string]deploy.Field{"patches": settings.Get("patches"), "images": settings.Get("images")}
	if !isBeta {
		return edits
	}
	edits["patchesStrategicMerge"] = settings.Get("patchesStrategicMerge").Each(asText)
	edits["patchesJson6902"] = settings.Get("patchesJson6902").Each(func(entry deploy.Field) deploy.Field {
		return entry.MapOf(map[string]deploy.Field{"target": entry.Get("target"), "patch": asText(entry.Get("patch"))})
	})
	return edits
}

func asText(patch deploy.Field) deploy.Field {
	text, _ := json.Marshal(patch.Value) // it was decoded from YAML or JSON
	return patch.Derive(fmt.Sprintln(string(text)))
}

// mergeImages returns the file's entries with Flux's merged into those of the
// same name. A tag and a digest both choose the version, so one replaces both.
func mergeImages(own, added deploy.Field) deploy.Field {
	merged, overlaps := own.Items(), false
	for _, image := range added.Items() {
		at := slices.IndexFunc(merged, func(entry deploy.Field) bool { return entry.Get("name").Text() == image.Get("name").Text() })
		if at < 0 {
			merged = append(merged, image)
			continue
		}
		version := merged[at]
		if image.Get("newTag").IsSet() || image.Get("digest").IsSet() {
			version = image
		}
		merged[at], overlaps = image.MapOf(map[string]deploy.Field{
			"name": image.Get("name"), "newName": image.Get("newName").Or(merged[at].Get("newName")),
			"newTag": version.Get("newTag"), "digest": version.Get("digest"),
		}), true
	}
	if !overlaps {
		return added
	}
	return added.ListOf(merged...)
}

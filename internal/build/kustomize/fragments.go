package kustomize

import (
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// markFragments finds the patches that are switched off. Nothing builds them,
// and judged as whole objects they would lack most of their fields.
func (b *Builder) markFragments(plan *job.Plan, all []*kustomization) {
	if len(all) == 0 {
		return
	}
	var names []string
	for _, k := range all {
		names = append(names, memo(b, mentionedKey{k}, func(b *Builder) []string {
			b.env.Repo.Use(k.dir.repo)
			return mentionedFiles(k)
		})...)
	}
	for _, name := range inventory.With(plan.Repo, inventory.PatchDirective) {
		if plan.Role(name) == job.Plain && holdsPatch(plan.Repo, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if plan.Role(name) == job.Plain {
			plan.Roles[name] = job.Fragment
		}
	}
	for _, name := range plan.Repo.Names() {
		switch {
		case !snapshot.IsData(name) || plan.Role(name) != job.Plain || !plan.IsBelowKustomization(name):
		case slices.ContainsFunc(inventory.Mentions(plan.Repo, name), func(m inventory.Mention) bool { return strings.Contains(m.Line, "add patch") }):
			plan.Roles[name] = job.Fragment
		case inventory.IsCalledPatch(name):
			plan.Roles[name] = job.Leftover
		}
	}
}

type mentionedKey struct{ *kustomization }

// mentionedFiles lists the files that a kustomization's text names, if only in a
// comment or in a part that could not be read. kubebuilder's marker stands for
// the patches that it writes for each kind, whether or not it lists them.
func mentionedFiles(k *kustomization) []string {
	file, err := k.dir.repo.File(k.path)
	if err != nil {
		return nil
	}
	var names []string
	if strings.Contains(file.Text, "kubebuilder:scaffold:crdkustomize") {
		names = slices.Clone(k.dir.repo.Below(path.Join(k.dir.path, "patches")))
	}
	for _, word := range pathLike.FindAllString(file.Text, -1) {
		if target := (place{k.dir.repo, path.Join(k.dir.path, word)}); snapshot.IsData(word) && target.isListed() {
			names = append(names, target.path)
		}
	}
	return names
}

func holdsPatch(tree *snapshot.Files, name string) bool {
	file, err := tree.File(name)
	return err == nil && slices.ContainsFunc(source.ParseYAML(file), func(doc *source.Document) bool { return model.IsPatch(doc.Data) })
}

package kustomize

import (
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/model"
	"github.com/kval-lint/kval-lint/internal/repo"
	"github.com/kval-lint/kval-lint/internal/source"
)

// markFragments finds the patches that are switched off. Nothing builds them,
// and judged as whole objects they would lack most of their fields.
func markFragments(plan *model.Plan, all []*kustomization) {
	if len(all) == 0 {
		return
	}
	var names []string
	for _, k := range all {
		names = append(names, mentionedFiles(k)...)
	}
	for _, name := range plan.Repo.Files {
		if repo.IsData(name) && plan.Role(name) == model.Plain && hasDirective(plan.Repo, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if plan.Role(name) == model.Plain {
			plan.Roles[name] = model.Fragment
		}
	}
}

// mentionedFiles lists the files that a kustomization's text names, if only in a
// comment or in a part that could not be read.
func mentionedFiles(k *kustomization) []string {
	file, err := k.dir.repo.File(k.path)
	if err != nil {
		return nil
	}
	var names []string
	for _, word := range pathLike.FindAllString(file.Text, -1) {
		if target := (place{k.dir.repo, path.Join(k.dir.path, word)}); repo.IsData(word) && target.isListed() {
			names = append(names, target.path)
		}
	}
	return names
}

// hasDirective reports a file with $patch as a key, and not just inside the text
// of a patch that some object carries.
func hasDirective(tree *repo.Repo, name string) (has bool) {
	file, err := tree.File(name)
	if err != nil || !strings.Contains(file.Text, "$patch:") {
		return false
	}
	for _, doc := range source.ParseYAML(file) {
		source.Walk(doc.Data, nil, func(path source.Path, _ any) {
			has = has || path.Key() == "$patch" && !slices.ContainsFunc(path, func(key any) bool { return strings.HasPrefix(textAt(key), "patch") })
		})
	}
	return has
}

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
func (b *Builder) markFragments(plan *model.Plan, all []*kustomization) {
	byDir := map[string]*kustomization{}
	for _, k := range all {
		byDir[k.dir.path] = k
		for _, name := range mentionedFiles(k) {
			if plan.Role(name) == model.Plain {
				plan.Roles[name] = model.Fragment
			}
		}
	}
	if len(all) == 0 {
		return
	}
	for _, name := range plan.Repo.Files {
		if !repo.IsData(name) || plan.Role(name) != model.Plain {
			continue
		}
		dir := path.Dir(name)
		for byDir[dir] == nil && dir != "." {
			dir = path.Dir(dir)
		}
		if k := byDir[dir]; k != nil && b.isUnlistedPatch(k, name) {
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

// isUnlistedPatch reports whether a file below k's folder holds patch directives,
// or sits beside k and restates part of an object that k has from elsewhere.
func (b *Builder) isUnlistedPatch(k *kustomization, name string) bool {
	file, err := k.dir.repo.File(name)
	if err != nil {
		return false
	}
	if strings.Contains(file.Text, " $patch:") || strings.Contains(file.Text, "\n$patch:") || strings.HasPrefix(file.Text, "$patch:") {
		return true
	}
	if path.Dir(name) != k.dir.path && !strings.Contains(strings.ToLower(strings.TrimPrefix(name, k.dir.path)), "patch") {
		return false
	}
	inputs, _ := b.inputs(k)
	documents := source.ParseYAML(file)
	return len(documents) > 0 && !slices.ContainsFunc(documents, func(doc *source.Document) bool {
		return !slices.ContainsFunc(inputs, func(input string) bool { return declares(k.dir.repo, input, doc) })
	})
}

// declares reports whether a file seems to hold the object that doc names. It
// looks at text, because planning must not parse every resource.
func declares(tree *repo.Repo, name string, doc *source.Document) bool {
	file, err := tree.File(name)
	if err != nil || isKustomizationFile(name) {
		return false
	}
	has := func(key, value string) bool {
		return value != "" && slices.ContainsFunc([]string{value + "\n", value + " ", `"` + value + `"`, "'" + value + "'"},
			func(spelling string) bool { return strings.Contains(file.Text, key+": "+spelling) })
	}
	return has("kind", textAt(doc.Data, "kind")) && has("name", textAt(doc.Data, "metadata", "name"))
}

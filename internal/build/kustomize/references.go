package kustomize

import (
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// References are what a kustomization names, found without building it.
type references struct {
	files []string
	// charts are the folders of local helmCharts.
	charts   []string
	included []*kustomization
	// opaque is set when it takes objects from a chart or a remote address.
	opaque bool
}

var (
	// folderKeys hold files or folders, fileKeys only files.
	folderKeys = []string{"resources", "bases", "components", "generators", "transformers", "validators"}
	fileKeys   = []string{"path", "paths", "files", "envs", "env", "crds", "configurations", "patchesStrategicMerge",
		"values", "valuesFile", "additionalValuesFiles", "targetFilePath"}
)

type referencesKey struct{ *kustomization }

// references returns what a kustomization names itself.
func (b *Builder) references(k *kustomization) references {
	find := func(b *Builder) references {
		var refs references
		if k.path != "" {
			refs.files = []string{k.path}
		}
		b.collect(&refs, k.dir, k.Value)
		for _, chart := range charts(k.Entry) {
			refs.opaque = true
			if dir, found := chart.folder(k.dir); found {
				refs.charts = append(refs.charts, dir.path)
			}
		}
		return refs
	}
	if k.path == "" {
		return find(b)
	}
	return memo(b, referencesKey{k}, func(b *Builder) references {
		b.env.Repo.Use(k.dir.repo)
		return find(b)
	})
}

func (b *Builder) collect(refs *references, dir place, data any) {
	source.Walk(data, nil, func(at source.Path, value any) {
		name, _ := value.(string)
		key := steps.LastKey(at)
		mayBeFolder := len(at) == 2 && slices.Contains(folderKeys, key)
		if name == "" || !mayBeFolder && !slices.Contains(fileKeys, key) {
			return
		}
		if key == "files" {
			_, name = splitFileSource(name)
		}
		target, err := dir.resolve(name)
		switch {
		case err != nil:
			refs.opaque = refs.opaque || isRemote(name)
		case !target.isDir():
			refs.files = append(refs.files, target.path)
		case mayBeFolder && b.kustomization(target) != nil:
			refs.included = append(refs.included, b.kustomization(target))
		}
	})
}

// configReferences returns the files named by a kustomization's generator and
// transformer configurations, whose paths start at its own folder.
func (b *Builder) configReferences(k *kustomization) []string {
	var refs references
	for _, field := range []string{"generators", "transformers"} {
		for _, config := range k.Child(field).Items() {
			for _, file := range b.configFiles(k.dir, config.Text()) {
				for _, doc := range source.ParseYAML(file) {
					b.collect(&refs, k.dir, doc.Data)
				}
			}
		}
	}
	return refs.files
}

func (b *Builder) configFiles(dir place, name string) []*source.File {
	if isInline(name) {
		return []*source.File{source.NewFile("", []byte(name))}
	}
	target, err := dir.resolve(name)
	if err != nil {
		return nil
	}
	names := []string{target.path}
	if k := b.kustomization(target); k != nil {
		names = nil
		for _, reached := range b.reach(k) {
			names = append(names, b.references(reached).files...)
		}
	}
	var files []*source.File
	for _, name := range names {
		if file, err := dir.repo.File(name); err == nil && !isKustomizationFile(name) {
			files = append(files, file)
		}
	}
	return files
}

// reach returns the given kustomizations and all that they include.
func (b *Builder) reach(from ...*kustomization) []*kustomization {
	var reached []*kustomization
	seen := map[*kustomization]bool{}
	for pending := slices.Clone(from); len(pending) > 0; pending = pending[1:] {
		if k := pending[0]; !seen[k] {
			seen[k], reached = true, append(reached, k)
			pending = append(pending, b.references(k).included...)
		}
	}
	return reached
}

// inputs lists, sorted, the files and folders that building k reads.
func (b *Builder) inputs(k *kustomization) (names []string, opaque bool) {
	for _, reached := range b.reach(k) {
		refs := b.references(reached)
		names = append(names, slices.Concat(refs.files, refs.charts, b.configReferences(reached))...)
		opaque = opaque || refs.opaque
	}
	slices.Sort(names)
	return slices.Compact(names), opaque
}

// isInline tells a patch or configuration that is written out from a file's name.
func isInline(text string) bool {
	return strings.Contains(text, "\n") || strings.HasPrefix(text, "{") && !snapshot.IsData(text)
}

// splitFileSource splits a generator's "key=path" or "path".
func splitFileSource(text string) (key, name string) {
	if key, name, hasKey := strings.Cut(text, "="); hasKey {
		return key, name
	}
	return path.Base(text), text
}

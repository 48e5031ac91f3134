package argocd

import (
	"path"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// overridden applies the override files in a source's folder, which tools such
// as the image updater write, and returns their paths.
func (s appSource) overridden(tree deploy.Tree, dir string) (appSource, []string) {
	var files []string
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.app.Name() + ".yaml"} {
		file, err := tree.File(path.Join(dir, name))
		if err != nil {
			continue
		}
		if documents := source.ParseYAML(file); len(documents) > 0 && documents[0].Fields() != nil {
			s.Field = mergePatch(s.Field, deploy.Field{Value: documents[0].Data, Origin: documents[0]})
			files = append(files, file.Path)
		}
	}
	return s, files
}

// mergePatch applies a JSON merge patch, and remembers who wrote each field.
func mergePatch(base, patch deploy.Field) deploy.Field {
	if base.Map() == nil || patch.Map() == nil {
		return patch
	}
	entries := map[string]deploy.Field{}
	for key := range base.Map() {
		entries[key] = base.Get(key)
	}
	for key := range patch.Map() {
		entries[key] = mergePatch(base.Get(key), patch.Get(key))
	}
	return base.MapOf(entries)
}

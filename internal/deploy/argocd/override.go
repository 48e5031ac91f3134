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
	// Outside Argo CD's own namespace, which is not known, the name has a prefix.
	own := ".argocd-source-" + s.app.Namespace() + "_" + s.app.Name() + ".yaml"
	if !tree.Lists(path.Join(dir, own)) {
		own = ".argocd-source-" + s.app.Name() + ".yaml"
	}
	for _, name := range []string{".argocd-source.yaml", own} {
		file, err := tree.File(path.Join(dir, name))
		if err != nil {
			continue
		}
		if documents := source.ParseYAML(file); len(documents) > 0 && documents[0].Fields() != nil {
			s.Field = s.Patched(deploy.Field{Value: documents[0].Data, Origin: documents[0]})
			files = append(files, file.Path)
		}
	}
	return s, files
}

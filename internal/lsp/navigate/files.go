package navigate

import (
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

var (
	// ownKeys hold paths in those files, which start at the file's folder.
	ownKeys = []string{
		"resources", "bases", "components", "generators", "transformers", "validators", "crds", "configurations", "patchesStrategicMerge",
		"path", "files", "envs", "env", "valuesFile", "additionalValuesFiles", "repository",
	}
	// deployerKeys hold paths in a deployer's object, which start at the repository's root.
	deployerKeys = []string{"path", "chart", "valuesFiles"}
)

// namedFile returns the start of the file or build that the cursor's text is the path of.
func (c cursor) namedFile(files *snapshot.Files) source.Span {
	for _, doc := range source.ParseYAML(c.File) {
		if c.Start < doc.Start || c.Start > doc.End {
			continue
		}
		field := c.field(doc.Data, doc)
		written, key := source.Get[string](doc.Data, field...), steps.LastKey(field)
		switch isBuild := slices.Contains(deploy.BuildFiles, path.Base(c.File.Path)); {
		case written == "" || path.IsAbs(written):
		case isBuild && slices.Contains(ownKeys, key):
			if _, name, hasKey := strings.Cut(written, "="); hasKey && key == "files" {
				written = name
			}
			return headOf(files, path.Join(path.Dir(c.File.Path), strings.TrimPrefix(written, "file://")))
		case isDeployer(doc) && slices.Contains(deployerKeys, key):
			return headOf(files, path.Clean(written))
		}
	}
	return source.Span{}
}

func isDeployer(doc *source.Document) bool {
	group, _, _ := strings.Cut(source.Get[string](doc.Data, "apiVersion"), "/")
	return group == "argoproj.io" || strings.HasSuffix(group, ".toolkit.fluxcd.io")
}

func headOf(files *snapshot.Files, name string) source.Span {
	candidates := []string{name}
	for _, base := range deploy.BuildFiles {
		candidates = append(candidates, path.Join(name, base))
	}
	for _, candidate := range candidates {
		if file, err := files.File(candidate); err == nil {
			return file.Span(0, 0)
		}
	}
	return source.Span{}
}

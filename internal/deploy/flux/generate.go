package flux

import (
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

// generate lists the resources of the kustomization that Flux writes for a folder
// without one. Strays are the YAML files there that are not manifests; a chart
// counts once, by its Chart.yaml.
func (k kustomization) generate(tree deploy.Tree, dir string, ignored *exclusions) (resources, strays []string) {
	// wholes holds, by folder, the file that makes it a kustomization or a chart.
	wholes := map[string]string{}
	for _, name := range tree.Below(dir) {
		if ext := path.Ext(name); ext != ".yaml" && ext != ".yml" || ignored.has(name) {
			continue
		}
		switch head := k.enclosingWhole(tree, dir, name, wholes); {
		case path.Base(head) == "Chart.yaml":
			strays = append(strays, head)
		case head != "":
			resources = append(resources, path.Dir(head))
		case isStray(tree, name):
			strays = append(strays, name)
		default:
			resources = append(resources, name)
		}
	}
	return slices.Compact(resources), slices.Compact(strays)
}

// enclosingWhole returns the head file of the outermost kustomization or chart
// between a file and dir, or "".
func (k kustomization) enclosingWhole(tree deploy.Tree, dir, name string, wholes map[string]string) (head string) {
	for folder := path.Dir(name); folder != dir; folder = path.Dir(folder) {
		if _, known := wholes[folder]; !known {
			wholes[folder] = k.Site.Overlays.File(tree.Request(folder))
			if tree.Lists(folder+"/Chart.yaml") && wholes[folder] == "" {
				wholes[folder] = folder + "/Chart.yaml"
			}
		}
		if wholes[folder] != "" {
			head = wholes[folder]
		}
	}
	return head
}

// isStray leaves to the build what merely fails to parse or lacks one field.
func isStray(tree deploy.Tree, name string) bool {
	file, err := tree.File(name)
	if err != nil || strings.Contains(file.Text, "kind:") && strings.Contains(file.Text, "metadata:") {
		return false
	}
	return slices.ContainsFunc(source.ParseYAML(file), func(document *source.Document) bool {
		fields := document.Fields()
		isEmptyMap := fields != nil && len(fields) == 0
		return document.Err == nil && !isEmptyMap && fields["metadata"] == nil && fields["items"] == nil
	})
}

func strayFinding(tree deploy.Tree, name string, named deploy.Field) model.Finding {
	return model.Finding{
		Rule: deploy.RuleNotManifest, Span: tree.Head(name),
		Message: "this file is not a Kubernetes manifest, so Flux fails to build the folder that holds it",
		Notes:   []source.Related{{Span: named.At().Span, Message: "names a folder with no kustomization file, so every YAML file below it is applied"}},
		Help:    "list the manifests in a kustomization.yaml, or this file in .sourceignore",
	}
}

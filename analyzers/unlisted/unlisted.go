// Package unlisted reports a manifest that lies beside a kustomization and is not in it.
package unlisted

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var ruleUnlisted = model.Documented("unlisted-manifest")

// Analyzer reports the rule unlisted-manifest.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "unlisted",
	Doc:      "report manifests that their folder's kustomization leaves out",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleUnlisted)

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	if in.Deployer != "" || !in.Purpose.Use.IsApplied() || len(in.Objects) == 0 || slices.ContainsFunc(in.Objects, isNoResource) {
		return nil, nil
	}
	object, files := in.Objects[0], in.Server.Files
	at := object.Origin.Locate(source.Path{"kind"}, source.Value)
	name := at.Span.File.Path
	kustomization := kustomizationIn(files, path.Dir(name))
	if kustomization == nil || !listsOwnFiles(files, path.Dir(name), kustomization) || isSample(name) || isNamedElsewhere(files, name) {
		return nil, nil
	}
	finding := model.At(at, ruleUnlisted, fmt.Sprintf("no kustomization lists %s, so its %s is never applied", path.Base(name), object))
	finding.Notes = append(finding.Notes, source.Related{Span: kustomization.Locate(source.Path{"resources"}, source.Key).Span, Message: "lists the folder's other files"})
	finding.About, finding.Help = object, "list it, or delete it; to keep it switched off, name it there in a comment"
	scope.Report(pass, finding)
	return nil, nil
}

// scaffoldedRole matches the roles that kubebuilder writes for users to bind if they wish.
var scaffoldedRole = regexp.MustCompile(`-(admin|editor|viewer)-role$`)

// isNoResource is true of what a kustomization would not be expected to list.
func isNoResource(object *model.Object) bool {
	switch group, kind := object.Group(), object.Kind(); {
	case !object.MayBePatch, object.Partial, object.Name() == "", model.Placeholder(object.Name()) != "":
		return true
	case group == "argoproj.io" && strings.HasPrefix(kind, "App"), group == "kustomize.toolkit.fluxcd.io":
		return true // it deploys the folder, and is applied by hand or from above
	case kind == "ClusterRole" && scaffoldedRole.MatchString(object.Name()):
		return true
	default:
		return object.APIVersion() == "builtin" || strings.HasSuffix(group, "config.k8s.io") || group == "skaffold"
	}
}

func kustomizationIn(files *snapshot.Files, dir string) *source.Document {
	type kustomizationKey string
	return snapshot.Memo(files, kustomizationKey(dir), func(files *snapshot.Files) *source.Document {
		for _, base := range konfig.RecognizedKustomizationFileNames() {
			if file, err := files.File(path.Join(dir, base)); err == nil {
				if documents := source.ParseYAML(file); len(documents) > 0 && documents[0].Err == nil {
					return documents[0]
				}
			}
		}
		return nil
	})
}

// listsOwnFiles tells a folder of resources from one of patches, or one whose list a script fills in.
// An entry that leads nowhere has a finding of its own, and may be meant for this file.
func listsOwnFiles(files *snapshot.Files, dir string, kustomization *source.Document) (lists bool) {
	for _, entry := range source.Get[[]any](kustomization.Data, "resources") {
		if name, _ := entry.(string); snapshot.IsData(name) && path.Dir(name) == "." {
			if lists = files.Lists(path.Join(dir, name)); !lists {
				break
			}
		}
	}
	return lists
}

var sampleWords = []string{"example", "sample", "template", "tmpl", "tpl", "test", "debug", "demo", "dist", "old", "bak", "disabled", "manual"}

func isSample(name string) bool {
	words := append(inventory.Words(path.Base(name)), inventory.Words(path.Base(path.Dir(name)))...)
	return strings.ContainsAny(path.Base(name)[:1], "._") ||
		slices.ContainsFunc(words, func(word string) bool { return slices.Contains(sampleWords, strings.TrimSuffix(word, "s")) })
}

// isNamedElsewhere reports whether a script, or a manual in the folder or above it,
// shows another way to apply a file.
func isNamedElsewhere(files *snapshot.Files, name string) bool {
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		if manual, err := files.File(path.Join(dir, "README.md")); err == nil && strings.Contains(manual.Text, strings.TrimPrefix(name, dir+"/")) {
			return true
		}
	}
	return len(inventory.Mentions(files, name)) > 0
}

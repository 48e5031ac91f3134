package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A kustomization is a folder's kustomization file, checked on its own.
type kustomization struct {
	dir place
	// path names the file in dir's tree. It is empty for one that a Request stands in for.
	path string
	// entry holds the fields that kustomize can read.
	steps.Entry
	documents []*source.Document
	problems  []model.Finding
	// lossy is set when some of the file could not be read, so that a build
	// lacks whatever that part would have added or changed.
	lossy bool
	// empty is set for one with no field but its header.
	empty bool
}

type kustomizationKey string

// kustomization returns what a folder has, or nil.
func (b *Builder) kustomization(dir place) *kustomization {
	asker := b.env.Repo
	if dir.repo.IsExternal() {
		asker = dir.repo
	}
	return snapshot.Memo(asker, kustomizationKey(dir.path), func(files *snapshot.Files) *kustomization {
		dir := place{files, dir.path}
		names := dir.kustomizationFiles()
		if len(names) == 0 {
			return nil
		}
		k := &kustomization{dir: dir, path: names[0], Entry: steps.Entry{Origin: source.Location{Span: dir.repo.Head(names[0])}}}
		k.read()
		for _, other := range names[1:] {
			k.problems = append(k.problems, model.Finding{Rule: steps.RuleBuild, Span: dir.repo.Head(other),
				Message: fmt.Sprintf("a folder can have only one kustomization file, and this one also has %s", path.Base(names[0]))})
		}
		return k
	})
}

func (k *kustomization) read() {
	file, err := k.dir.repo.File(k.path)
	if err != nil {
		k.problems, k.lossy = append(k.problems, unreadable(k.Entry, path.Base(k.path), err)), true
		return
	}
	documents := source.ParseYAML(file)
	// kustomize reads the first document and ignores the rest.
	switch {
	case len(documents) == 0:
		k.checkHeader()
	case documents[0].Err != nil:
		k.problems = append(k.problems, syntaxFinding(documents[0]))
		k.salvage(file)
	default:
		var checker fieldChecker
		k.documents = documents[:1]
		k.Entry = steps.Entry{Value: documents[0].Data, Origin: documents[0]}
		if k.isForeign() {
			k.problems = append(k.problems, k.Child("apiVersion").Finding(steps.RuleBuild,
				"kustomize takes this file for the folder's kustomization because of its name, but it is a %s object; rename it", k.Text("apiVersion")))
			k.lossy = true
			return
		}
		k.Entry = checkFields[types.Kustomization](&checker, k.Entry)
		k.problems, k.lossy = checker.problems, checker.lossy
		k.checkHeader()
	}
}

// isForeign reports a manifest that merely has a kustomization's file name, as
// a Flux Kustomization often does.
func (k *kustomization) isForeign() bool {
	return k.Child("spec").Value != nil && k.Text("apiVersion") != "" && !strings.HasPrefix(k.Text("apiVersion"), "kustomize.config.k8s.io/")
}

func (k *kustomization) isComponent() bool { return k.Text("kind") == types.ComponentKind }

func (k *kustomization) checkHeader() {
	typed := steps.Decode[types.Kustomization](k.Value)
	typed.FixKustomization()
	k.empty = typed.CheckEmpty() != nil && !k.lossy
	for _, complaint := range typed.EnforceFields() {
		field, _, _ := strings.Cut(complaint, " ")
		k.problems = append(k.problems, k.Child(field).Finding(steps.RuleBuild, "%s, not %q", strings.Replace(complaint, "should", "must", 1), k.Text(field)))
	}
}

// salvage keeps the bases that a file which does not parse seems to name, so
// that they are not mistaken for roots.
func (k *kustomization) salvage(file *source.File) {
	var bases []any
	for _, name := range pathLike.FindAllString(comment.ReplaceAllString(file.Text, ""), -1) {
		base, err := k.dir.resolve(name)
		if err == nil && !snapshot.Within(base.path, k.dir.path) && !slices.Contains(bases, any(name)) && base.isDir() && len(base.kustomizationFiles()) > 0 {
			bases = append(bases, name)
		}
	}
	k.Value, k.lossy = map[string]any{"resources": bases}, true
}

var (
	pathLike = regexp.MustCompile(`[\w./-]+`)
	comment  = regexp.MustCompile(`#.*`)
)

// syntaxFinding reports a document that does not parse. Another tool's template
// only becomes YAML before kustomize runs.
func syntaxFinding(doc *source.Document) model.Finding {
	if line := doc.Err.Span.File.Line(doc.Err.Span.From().Line); !doc.Err.OverLimit && templateLine.MatchString(line) {
		return model.Finding{Rule: model.RuleNotChecked, Span: doc.Err.Span, Message: "not checked: this is a template that another tool must fill in before kustomize can read it"}
	}
	return model.SyntaxFinding(doc.Err)
}

var templateLine = regexp.MustCompile(`^\s*(\{%|\{\{|<%|\$\{)`)

func unreadable(at steps.Entry, name string, err error) model.Finding {
	switch {
	case errors.Is(err, snapshot.ErrOutside):
		return at.Finding(model.RuleNotChecked, "%q is not read, because it is outside the repository", name)
	case errors.Is(err, snapshot.ErrTooLarge):
		return at.Finding(model.RuleLimit, "%q is not read: %v", name, err)
	}
	if pathErr, hasPath := errors.AsType[*fs.PathError](err); hasPath {
		err = pathErr.Err
	}
	return at.Finding(model.RuleUnreadable, "cannot read %q: %v", name, err)
}

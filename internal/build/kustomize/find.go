package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"syscall"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/ground/suggest"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// An input is the file or folder that an entry names.
type input struct {
	// place is zero for a download.
	place place
	// file is nil for a folder.
	file *source.File
}

// saved returns a file's bytes as they are, since a generator's may be binary.
func (in input) saved() string {
	if in.place.repo != nil {
		if saved, err := in.place.repo.Bytes(in.place.path); err == nil {
			return string(saved)
		}
	}
	return in.file.Text
}

// find resolves a path or address under kustomize's rules, or reports why not.
func (x *expander) find(e entry, name string, mayBeFolder bool) (input, bool) {
	dir := x.scope.dir
	target, err := dir.resolve(name)
	switch {
	case name == "":
		x.report(e.finding(ruleBuild, "an entry of %s is empty", e.field))
	case err != nil && isRemote(name):
		return x.fetch(e, name, mayBeFolder)
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		x.report(x.missing(e, name))
	case err != nil:
		x.report(unreadable(e, name, err))
	case !target.isDir():
		return x.read(e, name, target)
	case mayBeFolder:
		return input{place: target}, true
	default:
		x.report(e.finding(ruleBuild, "%q is a folder, but %s needs a file", name, e.field))
	}
	return input{}, false
}

func (x *expander) read(e entry, name string, target place) (input, bool) {
	file, err := target.repo.File(target.path)
	if err != nil {
		x.report(unreadable(e, name, err))
		return input{}, false
	}
	if !x.request.Unrestricted && x.scope.path != "" && !snapshot.Within(x.scope.dir.path, target.path) && !x.builder.loadsAnywhere() {
		finding := e.finding(ruleBuild, "kustomize does not load %q, because the file is outside the kustomization's folder", name)
		finding.Help = "move the file, or give its folder a kustomization and list the folder"
		x.report(finding)
	}
	return input{place: target, file: file}, true
}

// loadsAnywhere reports whether the repository's manifests or scripts say that
// builds may read files outside their folders, as Flux's always do.
func (b *Builder) loadsAnywhere() bool {
	return len(inventory.With(b.env.Repo, inventory.LoadsAnywhere)) > 0
}

// missing reports a path that leads nowhere. It is no fault where something
// else is known to supply the file.
func (x *expander) missing(e entry, name string) model.Finding {
	dir := x.scope.dir
	if model.Placeholder(name) != "" {
		return e.finding(model.RuleUnknownValue, "%q is not read, because its name is filled in later", name)
	}
	if dir.repo.InAbsentSubmodule(path.Join(dir.path, name)) {
		return e.finding(model.RuleNotChecked, "%q is in a git submodule that is not checked out", name)
	}
	if dir.repo.Ignores(path.Join(dir.path, name)) {
		return e.finding(model.RuleNotChecked, "%q does not exist; git ignores it, so it is taken to be made before the build", name)
	}
	if _, err := dir.resolve("Chart.yaml"); err == nil && e.field == "resources" {
		return e.finding(model.RuleNotChecked, "%q does not exist; it is taken to be rendered from the chart in this folder", name)
	}
	message := fmt.Sprintf("%q does not exist", name)
	if parent, err := dir.resolve(path.Dir(path.Clean(name))); err == nil {
		var names []string
		siblings, _ := fs.ReadDir(dir.repo, parent.path) // without them there is only no suggestion
		for _, sibling := range siblings {
			names = append(names, sibling.Name())
		}
		if match, found := suggest.Nearest(path.Base(name), names); found {
			message += fmt.Sprintf("; did you mean %q?", path.Join(path.Dir(path.Clean(name)), match.Name))
		}
	}
	return e.finding(ruleBuild, "%s", message)
}

func (x *expander) noKustomization(e entry, dir place) model.Finding {
	if dir.repo.InAbsentSubmodule(dir.path) {
		return x.missing(e, e.text())
	}
	return e.finding(ruleBuild, "folder %q has no kustomization file", secret.Address(e.text()))
}

// load returns the documents of a file that kustomize will parse, or of the text
// of an entry. All must parse here first, which also stops alias bombs.
func (x *expander) load(e entry, inline bool) (file *source.File, documents []*source.Document, ok bool) {
	if inline {
		file = embed(e)
		documents = source.ParseYAML(file)
	} else if found, exists := x.find(e, e.text(), false); exists {
		file = found.file
		for _, m := range x.builder.parse(file) {
			documents = append(documents, m.doc)
		}
	}
	ok = file != nil && x.spend(e, len(file.Text))
	for _, doc := range documents {
		if doc.Err != nil {
			x.report(syntaxFinding(doc))
			ok = false
		}
	}
	return file, documents, ok
}

func embed(e entry) *source.File {
	if at := e.at().Span; !at.IsZero() {
		return source.Embed(e.text(), at)
	}
	file := source.NewFile("", []byte(e.text()))
	file.External = true
	return file
}

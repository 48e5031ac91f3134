package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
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
func (x *expander) find(e steps.Entry, name string, mayBeFolder bool) (input, bool) {
	dir := x.own.dir
	target, err := dir.resolve(name)
	if err == nil {
		x.checkDelivered(e, name, target)
	}
	switch {
	case name == "":
		x.report(e.Finding(steps.RuleBuild, "an entry of %s is empty", e.Field))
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
		x.report(e.Finding(steps.RuleBuild, "%q is a folder, but %s needs a file", name, e.Field))
	}
	return input{}, false
}

func (x *expander) read(e steps.Entry, name string, target place) (input, bool) {
	file, err := target.repo.File(target.path)
	if err != nil {
		x.report(unreadable(e, name, err))
		return input{}, false
	}
	if x.own.path != "" && !snapshot.Within(x.own.dir.path, target.path) {
		x.checkEscape(e, name)
	}
	return input{place: target, file: file}, true
}

// missing reports a path that leads nowhere. It is no fault where something
// else is known to supply the file.
func (x *expander) missing(e steps.Entry, name string) model.Finding {
	dir := x.own.dir
	if model.Placeholder(name) != "" {
		return e.Finding(model.RuleUnknownValue, "%q is not read, because its name is filled in later", name)
	}
	if dir.repo.InAbsentSubmodule(path.Join(dir.path, name)) {
		return e.Finding(model.RuleNotChecked, "%q is in a git submodule that is not checked out", name)
	}
	if dir.repo.Ignores(path.Join(dir.path, name)) {
		return e.Finding(model.RuleNotChecked, "%q does not exist; git ignores it, so it is taken to be made before the build", name)
	}
	for _, mention := range inventory.Mentions(dir.repo, path.Join(dir.path, name)) {
		// A script that only reads the file is broken too.
		if strings.ContainsAny(mention.Line, ">=") && !strings.Contains(mention.Line, " -f ") {
			return e.Finding(model.RuleNotChecked, "%q does not exist; %s names it, so it is taken to be made before the build", name, mention.Script)
		}
	}
	if _, err := dir.resolve("Chart.yaml"); err == nil && e.Field == "resources" {
		return e.Finding(model.RuleNotChecked, "%q does not exist; it is taken to be rendered from the chart in this folder", name)
	}
	message := fmt.Sprintf("%q does not exist", name)
	if parent, err := dir.resolve(path.Dir(path.Clean(name))); err == nil {
		var names []string
		siblings, _ := fs.ReadDir(dir.repo, parent.path) // without them there is only no suggestion
		for _, sibling := range siblings {
			// A resource cannot be listed twice.
			if e.Field != "resources" || !slices.Contains(source.Get[[]any](x.own.Value, "resources"), any(path.Join(path.Dir(name), sibling.Name()))) {
				names = append(names, sibling.Name())
			}
		}
		if match, found := suggest.Nearest(path.Base(name), names); found {
			message += fmt.Sprintf("; did you mean %q?", path.Join(path.Dir(path.Clean(name)), match.Name))
		}
	}
	return e.Finding(steps.RuleBuild, "%s", message)
}

func (x *expander) noKustomization(e steps.Entry, dir place) model.Finding {
	if dir.repo.InAbsentSubmodule(dir.path) {
		return x.missing(e, e.Text())
	}
	return e.Finding(steps.RuleBuild, "folder %q has no kustomization file", secret.Address(e.Text()))
}

// load returns the documents of a file that kustomize will parse, or of the text
// of an entry. All must parse here first, which also stops alias bombs.
func (x *expander) load(e steps.Entry, inline bool) (file *source.File, documents []*source.Document, ok bool) {
	if inline {
		file = embed(e)
		documents = source.ParseYAML(file)
	} else if found, exists := x.find(e, e.Text(), false); exists {
		file = found.file
		for _, m := range x.builder.parse(file) {
			documents = append(documents, m.Doc)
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

func embed(e steps.Entry) *source.File {
	if at := e.At().Span; !at.IsZero() {
		return source.Embed(e.Text(), at)
	}
	file := source.NewFile("", []byte(e.Text()))
	file.External = true
	return file
}

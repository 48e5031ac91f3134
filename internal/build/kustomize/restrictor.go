package kustomize

import (
	"path"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/inventory"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// checkEscape reports a file outside the kustomization's folder, unless the
// repository says that this build may read one.
func (x *expander) checkEscape(e steps.Entry, name string) {
	if x.request.Unrestricted {
		return
	}
	free := x.builder.unrestricted()
	for outer := x; outer != nil; outer = outer.parent {
		if free.everywhere || slices.Contains(free.dirs, outer.own.dir.path) {
			return
		}
	}
	finding := e.Finding(steps.RuleBuild, "kustomize does not load %q, because the file is outside the kustomization's folder", name)
	finding.Help = "move the file, or give its folder a kustomization and list the folder"
	if len(free.dirs) > 0 {
		// Whoever passes the flag for one build may pass it for this one, somewhere else.
		finding = finding.AtMost(model.Warning)
		finding.Help += "; the repository turns the load restrictor off for " + free.dirs[0] + ", but not for this build"
	}
	x.report(finding)
}

// A licence says which builds may read files outside their folders.
type licence struct {
	everywhere bool
	dirs       []string
}

type licenceKey struct{}

// unrestricted reads the repository's scripts and manifests. A command that names
// its folder speaks for that alone. Any other, and the use of Flux, speak for all.
func (b *Builder) unrestricted() licence {
	return snapshot.Fact(b.env.Repo, licenceKey{}, func(files *snapshot.Files) (found licence) {
		for _, name := range inventory.With(files, inventory.LoadsAnywhere) {
			file, err := files.File(name)
			if err != nil || !strings.Contains(file.Text, "restrictor") {
				return licence{everywhere: true}
			}
			for command := range strings.Lines(strings.ReplaceAll(file.Text, "\\\n", " ")) {
				if !strings.Contains(command, "restrictor") {
					continue
				}
				dirs := builtBy(files, name, command)
				if len(dirs) == 0 {
					return licence{everywhere: true}
				}
				found.dirs = append(found.dirs, dirs...)
			}
		}
		return found
	})
}

// builtBy returns the kustomizations that a script's command names, from the top of
// the repository or from the script's folder.
func builtBy(files *snapshot.Files, script, command string) (dirs []string) {
	for word := range strings.FieldsSeq(command) {
		word = path.Clean(strings.Trim(word, `"';`))
		// What "." is depends on where the script has gone, and the rest are the command's own words.
		if slices.Contains([]string{".", "..", "kustomize", "build"}, word) {
			continue
		}
		for _, from := range []string{".", path.Dir(script)} {
			if dir, err := (place{files, from}).resolve(word); err == nil && dir.isDir() && len(dir.kustomizationFiles()) > 0 {
				dirs = append(dirs, dir.path)
			}
		}
	}
	return dirs
}

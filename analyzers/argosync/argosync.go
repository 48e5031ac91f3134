// Package argosync reports what Argo CD renders, but then syncs wrongly or not at all.
package argosync

import (
	"fmt"
	"path"
	"slices"

	"github.com/gobwas/glob"
	"golang.org/x/tools/go/analysis"

	"github.com/kval-lint/kval-lint/analyzers/objects"
	"github.com/kval-lint/kval-lint/internal/deploy/argocd"
	"github.com/kval-lint/kval-lint/internal/deploy/argocd/appset"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/scope"
)

var (
	ruleTooLarge    = model.Documented("too-large-to-apply")
	ruleEmptySource = model.ForAuthors("empty-source")
	ruleUndefined   = model.ForAuthors("undefined-variable")
)

// Analyzer reports the rules too-large-to-apply and empty-source, and Argo CD's
// part of undefined-variable.
var Analyzer = objects.Declare(&analysis.Analyzer{
	Name:     "argosync",
	Doc:      "report objects that Argo CD cannot apply, sources that select no file, and text that it takes for a variable",
	Requires: []*analysis.Analyzer{objects.Analyzer},
	Run:      run,
}, ruleTooLarge, ruleEmptySource, ruleUndefined)

func run(pass *analysis.Pass) (any, error) {
	in := scope.Of(pass)
	if expansion, has := model.StageOf[*appset.Expansion](in.Unit); has {
		scope.Report(pass, unfilled(expansion)...)
	}
	sync, isSynced := model.StageOf[argocd.Sync](in.Unit)
	if !isSynced {
		return nil, nil
	}
	scope.Report(pass, droppedVariables(sync)...)
	if sync.Unsure {
		return nil, nil
	}
	if in.Enabled(ruleTooLarge) {
		scope.Report(pass, tooLarge(sync, in.Objects)...)
	}
	if selected, has := model.StageOf[argocd.Select](in.Unit); has {
		scope.Report(pass, emptySource(sync, selected)...)
	}
	return nil, nil
}

// emptySource is silent for a folder with no manifests, which may be waiting for some.
func emptySource(sync argocd.Sync, selected argocd.Select) []model.Finding {
	include := selected.Settings.Get("include")
	switch {
	case len(selected.Taken) > 0, len(selected.Offered) == 0, selected.MayBePlugins:
		return nil
	case include.Text() == "" && selected.Settings.Get("exclude").Text() != "":
		return nil // excluding all is a way to switch a source off
	case include.Text() == "":
		finding := sync.Source.Get("path").Finding(ruleEmptySource, "this folder has manifests only in its subfolders, so the source syncs nothing")
		finding.Help = `set directory.recurse, or point "path" at one of them`
		return []model.Finding{finding}
	}
	finding := include.Finding(ruleEmptySource, fmt.Sprintf("%q selects no file, so the source syncs nothing", include.Text()))
	if pattern, err := glob.Compile(include.Text()); err == nil {
		if at := slices.IndexFunc(selected.Offered, func(name string) bool { return path.Dir(name) != "." && pattern.Match(path.Base(name)) }); at >= 0 {
			finding.Help = fmt.Sprintf(`the pattern must match all of a path such as %s, and subfolders need "recurse"`, selected.Offered[at])
		}
	}
	return []model.Finding{finding}
}

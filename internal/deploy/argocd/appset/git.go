package appset

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/gobwas/glob"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A pattern is an entry of a git generator's directories or files.
type pattern struct {
	deploy.Field
	text     string
	excludes bool
	// guessed is set when a "*" in text stands for a parameter that is not known.
	guessed bool
}

var variable = regexp.MustCompile(`\$\{[^}]+\}`)

func patternsIn(entries deploy.Field) (patterns []pattern, known bool) {
	for _, entry := range entries.Items() {
		p := pattern{Field: entry.Get("path"), excludes: entry.Get("exclude").Value == true}
		p.text = variable.ReplaceAllString(p.Text(), "*")
		if p.guessed = p.text != p.Text(); model.Placeholder(p.text) != "" || p.guessed && p.folder() == "." {
			return nil, false
		}
		patterns = append(patterns, p)
	}
	return patterns, true
}

// folder returns the one that holds all that the pattern can match.
func (p pattern) folder() string {
	if wild := strings.IndexAny(p.text, `*?[{\`); wild >= 0 {
		return deploy.Clean(path.Dir(p.text[:wild] + "x"))
	}
	return deploy.Clean(path.Dir(p.text))
}

// A match is a folder or file that a generator takes.
type match struct {
	name      string
	by        pattern
	uncertain bool
}

func (e *expander) git(settings deploy.Field, outer row) (rows []row, ok bool) {
	revision, entries := settings.Get("revision").Text(), settings.Get("directories")
	git := deploy.Git{URL: settings.Get("repoURL").Text(), Revision: revision, Pinned: deploy.LooksPinned(revision)}
	takesFiles := len(entries.Items()) == 0
	if takesFiles {
		entries = settings.Get("files")
	}
	patterns, known := patternsIn(entries)
	for _, p := range patterns {
		if !p.excludes {
			e.Claims = append(e.Claims, deploy.Claim{Git: git, Path: p.folder()})
		}
	}
	var tree deploy.Tree
	var isHere bool
	if !e.surveying {
		tree, isHere = e.set.Site.Here(git)
	}
	switch {
	case !isHere:
		return e.withValues(e.unknown(settings, "it reads another repository or revision"), settings, outer)
	case !known:
		return e.withValues(e.unknown(settings, "its paths are not known offline"), settings, outer)
	case slices.ContainsFunc(patterns, func(p pattern) bool { return tree.InAbsentSubmodule(p.folder()) }):
		return e.withValues(e.unknown(settings, "it reads a git submodule that is not checked out"), settings, outer)
	}
	for _, found := range matches(tree, patterns, takesFiles) {
		r := row{params: e.pathParams(settings, found, takesFiles), label: found.by.Derive(found.name), uncertain: found.uncertain || tree.OtherBranch}
		if !takesFiles {
			rows = append(rows, r)
		} else if inFile, parsed := e.rowsIn(tree, found.name, r, outer); parsed || r.uncertain {
			rows = append(rows, inFile...)
		} else {
			return nil, false
		}
	}
	return e.withValues(rows, settings, outer)
}

// matches returns what the patterns take, sorted. An exclusion wins in any order.
func matches(tree deploy.Tree, patterns []pattern, takesFiles bool) (found []match) {
	tests := make([]func(name string) (may, surely bool), len(patterns))
	var names []string
	for i, p := range patterns {
		tests[i] = p.tester(takesFiles)
		if below := tree.Below(p.folder()); takesFiles && !p.excludes {
			names = append(names, below...)
		} else if !p.excludes {
			names = append(names, foldersOf(below, p.folder())...)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		var taken, isSure, excluded, mayBeExcluded bool
		var by pattern
		for i, p := range patterns {
			switch may, surely := tests[i](name); {
			case p.excludes:
				excluded, mayBeExcluded = excluded || surely, mayBeExcluded || may
			case may && !isSure:
				taken, isSure, by = true, surely, p
			}
		}
		if taken && !excluded {
			found = append(found, match{name: name, by: by, uncertain: !isSure || mayBeExcluded})
		}
	}
	return found
}

// tester returns whether a name may match, and whether it surely does. For files,
// "*" crosses folders unless the controller is set to use doublestar's rules.
func (p pattern) tester(takesFiles bool) func(name string) (may, surely bool) {
	if !takesFiles {
		return func(name string) (may, surely bool) {
			may, _ = path.Match(p.text, name) // a bad pattern matches nothing
			return may, may && !p.guessed
		}
	}
	text := deploy.Clean(p.text)
	byDefault, err := glob.Compile(strings.NewReplacer("{", `\{`, "}", `\}`).Replace(text))
	return func(name string) (may, surely bool) {
		old := err == nil && byDefault.Match(name) || snapshot.Within(text, name)
		strict, _ := doublestar.Match(text, name) // a bad pattern matches nothing
		return old || strict, old && strict && !p.guessed
	}
}

// foldersOf lists the folders below top that hold some files, but for hidden ones.
func foldersOf(files []string, top string) (folders []string) {
	listed := map[string]bool{top: true}
	for _, name := range files {
		for dir := path.Dir(name); !listed[dir] && dir != "."; dir = path.Dir(dir) {
			if listed[dir] = true; !strings.Contains("/"+dir, "/.") {
				folders = append(folders, dir)
			}
		}
	}
	return folders
}

func (e *expander) pathParams(settings deploy.Field, found match, isFile bool) deploy.Field {
	dir, parts := found.name, map[string]any{}
	if isFile {
		dir = path.Dir(found.name)
		parts["filename"], parts["filenameNormalized"] = path.Base(found.name), normalize(path.Base(found.name))
	}
	parts["basename"], parts["basenameNormalized"] = path.Base(dir), normalize(path.Base(dir))
	prefix, params := settings.Get("pathParamPrefix").Text(), map[string]any{}
	if e.GoTemplate {
		var segments []any
		for segment := range strings.SplitSeq(dir, "/") {
			segments = append(segments, segment)
		}
		if parts["path"], parts["segments"], params["path"] = dir, segments, parts; prefix != "" {
			params = map[string]any{prefix: params}
		}
		return found.by.Derive(params)
	}
	name := strings.TrimPrefix(prefix+".path", ".")
	params[name] = dir
	for part, value := range parts {
		params[name+"."+part] = value
	}
	for i, segment := range strings.Split(dir, "/") {
		params[fmt.Sprintf("%s[%d]", name, i)] = segment
	}
	return found.by.Derive(params)
}

// rowsIn reads a file of parameters: one map, or a list of them.
func (e *expander) rowsIn(tree deploy.Tree, name string, ofPath, outer row) (rows []row, parsed bool) {
	e.Files, ofPath.files = append(e.Files, name), []string{name}
	read := tree.Read(name, ofPath.label)
	if read.Text == nil {
		e.Problems = append(e.Problems, read.Problems...)
		return nil, true
	}
	documents := source.ParseYAML(read.Text)
	if len(documents) == 0 {
		return []row{ofPath}, true
	}
	if documents[0].Err != nil {
		e.fail(ofPath.under(outer), model.SyntaxFinding(documents[0].Err))
		return nil, false
	}
	content := deploy.Field{Value: documents[0].Data, Origin: documents[0]}
	entries := []deploy.Field{content}
	if _, isList := content.Value.([]any); isList {
		entries = content.Items()
	}
	for _, entry := range entries {
		if entry.Map() == nil {
			finding := entry.Finding(ruleGenerator, "a file of a git generator must hold a map, or a list of maps")
			finding.Notes = append(finding.Notes, source.Related{Span: ofPath.label.At().Span, Message: "takes this file"})
			e.fail(ofPath.under(outer), finding)
			return nil, false
		}
		r := row{params: e.inDialect(entry)}.under(ofPath)
		r.label = entry.Derive(name)
		rows = append(rows, r)
	}
	return rows, true
}

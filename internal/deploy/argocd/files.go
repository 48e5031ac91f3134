package argocd

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kval-lint/kval-lint/internal/build/helm"
	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
)

var refPath = regexp.MustCompile(`^\$([\w-]+)/(.*)$`)

// splitRef splits $ref/path. The ref is empty for any other path. A name in
// capitals is a variable, unless a source has it.
func (a application) splitRef(entry string) (ref, name string) {
	match := refPath.FindStringSubmatch(entry)
	if match == nil {
		return "", entry
	}
	if _, found := a.sourceNamed(match[1]); !found && match[1] == strings.ToUpper(match[1]) {
		return "", entry
	}
	return match[1], match[2]
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

func (a application) sourceNamed(ref string) (appSource, bool) {
	for _, source := range a.sources() {
		if ref != "" && source.Get("ref").Text() == ref {
			return source, true
		}
	}
	return appSource{}, false
}

// ownFiles lists this repository's files that the source reads values from.
func (c chartSource) ownFiles() []string {
	entries := c.Get("helm", "valueFiles").Items()
	for _, parameter := range c.Get("helm", "fileParameters").Items() {
		entries = append(entries, parameter.Get("path"))
	}
	var paths []string
	for _, entry := range entries {
		ref, name := c.app.splitRef(entry.Text())
		tree, name := c.tree, c.expandEnv(name)
		if target, found := c.app.sourceNamed(ref); found {
			if tree, found = c.app.Site.Here(target.git()); !found {
				continue
			}
			name = "/" + name
		}
		for _, file := range readMatches(tree, c.fromRoot(name), entry) {
			if file.Text != nil {
				paths = append(paths, tree.Own(file.Text.Path)...)
			}
		}
	}
	return paths
}

// valueFiles reads each file once. One that is named outright keeps its own
// place, wherever a pattern also matches it.
func (c chartSource) valueFiles(chart *helm.Package) []deploy.File {
	var files []deploy.File
	namedOutright := map[*source.File]bool{}
	for _, entry := range c.Get("helm", "valueFiles").Items() {
		for _, file := range c.read(entry, chart) {
			files = append(files, file)
			namedOutright[file.Text] = namedOutright[file.Text] || !isGlob(entry.Text())
		}
	}
	used := map[*source.File]bool{}
	return slices.DeleteFunc(files, func(file deploy.File) bool {
		skip := used[file.Text] || isGlob(file.Named.Text()) && namedOutright[file.Text]
		used[file.Text] = used[file.Text] || !skip
		return skip && file.Text != nil
	})
}

// read returns the files that one entry stands for; there is at least one.
func (c chartSource) read(entry deploy.Field, chart *helm.Package) []deploy.File {
	ref, name := c.app.splitRef(entry.Text())
	name = c.expandEnv(name)
	switch {
	case name == "" || model.Placeholder(name) != "":
	case ref != "":
		return c.readRef(ref, name, entry)
	case strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://"):
		return []deploy.File{c.readURL(name, entry)}
	case strings.Contains(name, "://"): // for a Helm plugin, such as secrets://
	case c.tree.Files != nil:
		return readMatches(c.tree, c.fromRoot(name), entry)
	case !isGlob(name):
		return []deploy.File{deploy.ReadFromChart(chart, name, entry)}
	}
	return []deploy.File{{Named: entry}}
}

func (c chartSource) fromRoot(name string) string {
	if path.IsAbs(name) {
		return deploy.Clean(name)
	}
	return path.Join(c.dir, name)
}

func (c chartSource) readRef(ref, name string, entry deploy.Field) []deploy.File {
	unread := deploy.File{Named: entry}
	target, found := c.app.sourceNamed(ref)
	refsKnown := !slices.ContainsFunc(c.app.sources(), func(s appSource) bool { return model.Placeholder(s.Get("ref").Text()) != "" })
	switch {
	case !found && (c.app.Unsure || !refsKnown):
	case !found:
		unread.Problems = []model.Finding{entry.Finding(deploy.RuleMissingSource, fmt.Sprintf(`no source has "ref: %s"`, ref))}
	case target.Get("chart").Text() != "":
		message := fmt.Sprintf("source %q is a chart, but values files can only be read from git", ref)
		unread.Problems = []model.Finding{entry.Finding(model.RuleInvalidValue, message)}
	default:
		tree, isHere := c.app.Site.Here(target.git())
		if !isHere {
			tree, unread.Problems = c.app.Site.Fetched(target.git(), target.Get("repoURL"))
		}
		if tree.Files != nil {
			return readMatches(tree, deploy.Clean(name), entry)
		}
	}
	return []deploy.File{unread}
}

func (c chartSource) readURL(url string, entry deploy.Field) deploy.File {
	content, cached := c.app.Site.Remote.File(url)
	if !cached {
		return deploy.File{Named: entry, Problems: []model.Finding{c.app.Site.NotFetched(remote.File{URL: url}, entry, entry, "this values file")}}
	}
	file := source.NewFile("values file from a URL", content)
	file.External = true
	return deploy.File{Named: entry, Text: file}
}

// readMatches reads a file, or those that a pattern matches: a folder's files
// come before its subfolders'.
func readMatches(tree deploy.Tree, name string, entry deploy.Field) []deploy.File {
	switch {
	case tree.Files != nil && strings.HasPrefix(name, "../"):
		message := fmt.Sprintf("%q is outside the repository, which Argo CD refuses", entry.Text())
		return []deploy.File{{Named: entry, Problems: []model.Finding{entry.Finding(model.RuleInvalidValue, message)}}}
	case tree.Files == nil || !isGlob(name):
		return []deploy.File{tree.Read(name, entry)}
	}
	matches, err := doublestar.Glob(tree, name, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if len(matches) == 0 {
		return []deploy.File{{Named: entry, Missing: err == nil && !tree.OtherBranch}}
	}
	slices.SortFunc(matches, func(a, b string) int {
		return cmp.Or(slices.Compare(strings.Split(path.Dir("/"+a), "/"), strings.Split(path.Dir("/"+b), "/")), cmp.Compare(a, b))
	})
	files := make([]deploy.File, len(matches))
	for i, match := range matches {
		files[i] = tree.Read(match, entry)
	}
	return files
}

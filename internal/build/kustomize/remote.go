package kustomize

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/kval-lint/kval-lint/internal/build/kustomize/steps"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/secret"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/input/remote"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// kustomize's own reader of git addresses is internal to it, so its grammar is
// restated here: a host, a repository, a folder and a query.
var (
	gitHost    = regexp.MustCompile(`(?i)^(?:git::)?((?:https?|ssh)://[^/]+/|[a-z][a-z0-9-]*@[^:/]+[:/]|github\.com[:/])(.*)$`)
	gitMarkers = []*regexp.Regexp{regexp.MustCompile(`^(.*?_git/[^/]*)(.*)$`), regexp.MustCompile(`^(.*?)//(.*)$`), regexp.MustCompile(`^(.*?\.git)(/.*|)$`)}
	gitDefault = regexp.MustCompile(`^([^/]+/[^/]+)(.*)$`)
	gitForge   = regexp.MustCompile(`(?i)[/@](github\.com|gitlab\.[^/]+|bitbucket\.org)/$`)
)

func isRemote(name string) bool { return strings.Contains(name, "://") || gitHost.MatchString(name) }

func isHTTP(name string) bool {
	lower := strings.ToLower(name)
	return strings.HasPrefix(lower, "https://") || strings.HasPrefix(lower, "http://")
}

// parseGit splits a git address into a revision and a folder. kustomize tries an
// http address as a file first; without a network, its form has to decide.
func parseGit(address string) (ref remote.Git, dir string, ok bool) {
	location, rawQuery, _ := strings.Cut(address, "?")
	parts := gitHost.FindStringSubmatch(location)
	if parts == nil {
		return ref, "", false
	}
	host, rest := parts[1], parts[2]
	if strings.HasPrefix(strings.ToLower(host), "github.com") {
		host = "https://github.com/"
	}
	query, _ := url.ParseQuery(rawQuery) // kustomize too ignores what does not parse
	ref.Revision = cmp.Or(query.Get("ref"), query.Get("version"))
	if isHTTP(address) && snapshot.IsData(rest) {
		return ref, "", false
	}
	var split []string
	for _, marker := range gitMarkers {
		if split == nil {
			split = marker.FindStringSubmatch(rest)
		}
	}
	if split == nil && (!isHTTP(address) || ref.Revision != "" || gitForge.MatchString(host)) {
		split = gitDefault.FindStringSubmatch(rest)
	}
	if split == nil {
		return ref, "", false
	}
	ref.URL = host + split[1]
	return ref, strings.Trim(split[2], "/"), true
}

// fetch looks for a remote base or file in the cache.
func (x *expander) fetch(e steps.Entry, address string, mayBeFolder bool) (input, bool) {
	if isHTTP(address) && secret.Address(address) != address {
		x.secrets.Spans = append(x.secrets.Spans, e.At().Span)
	}
	ref, dir, isGit := parseGit(address)
	var asked remote.Ref = remote.File{URL: address}
	switch {
	case isGit && mayBeFolder:
		asked = ref
		if tree := x.builder.tree(ref); tree != nil {
			return x.findInTree(e, tree, dir)
		}
	case isHTTP(address):
		if file := x.builder.download(address); file != nil {
			return input{file: file}, true
		}
	default:
		x.report(e.Finding(model.RuleNotChecked, "%q is not read: only git repositories and http addresses can be fetched", secret.Address(address)))
		return input{}, false
	}
	note := e.Finding(model.RuleMissingInput, `%s is not in the cache, so the build goes on without it; run "kval-lint fetch"`, secret.Address(address))
	x.report(x.builder.env.Remote.Absence(asked).Explain(note, secret.Address(address)))
	return input{}, false
}

func (x *expander) findInTree(e steps.Entry, tree *snapshot.Files, dir string) (input, bool) {
	target, err := place{tree, "."}.resolve(dir)
	if err != nil || !target.isDir() {
		x.report(e.Finding(steps.RuleBuild, "that revision of the repository has no folder %q", dir))
		return input{}, false
	}
	return input{place: target}, true
}

type (
	treeKey     remote.Git
	downloadKey string
)

func (b *Builder) tree(ref remote.Git) *snapshot.Files {
	return memo(b, treeKey(ref), func(*Builder) *snapshot.Files {
		files, cached := b.env.Remote.Git(ref)
		if !cached {
			return nil
		}
		return snapshot.NewExternal(files, label(ref.URL)+"@"+cmp.Or(ref.Revision, "HEAD"))
	})
}

func (b *Builder) download(address string) *source.File {
	return memo(b, downloadKey(address), func(*Builder) *source.File {
		content, cached := b.env.Remote.File(address)
		if !cached {
			return nil
		}
		file := source.NewFile(label(address), content)
		file.External = true
		return file
	})
}

// label names fetched content in the notes of findings.
func label(address string) string {
	if _, rest, hasScheme := strings.Cut(secret.Address(address), "://"); hasScheme {
		return rest
	}
	return address
}

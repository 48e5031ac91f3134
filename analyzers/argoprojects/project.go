package argoprojects

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/ground/source"
	"github.com/kval-lint/kval-lint/internal/kube/admit"
)

// A project is an AppProject. Its methods follow Argo CD's, and permit whatever hangs on a placeholder.
type project struct{ *model.Object }

func (p project) list(name string) []any { return source.Get[[]any](p.Data, "spec", name) }

// matches is Argo CD's glob, in which a leading "!" turns the answer round.
func matches(pattern, text string, separators ...rune) bool {
	if pattern == "*" {
		return true
	}
	pattern, denies := strings.CutPrefix(pattern, "!")
	compiled, err := glob.Compile(pattern, separators...)
	return (err == nil && compiled.Match(text)) != denies
}

func denies(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// comparableURL returns a repository's address as Argo CD compares it.
func comparableURL(address string) string {
	address = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(address)), ".git")
	if user, _, hasUser := strings.Cut(address, "@"); hasUser && !strings.ContainsAny(user, "/:") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(parsed.String(), "ssh://")
}

func (p project) permitsSource(address string) (permitted bool) {
	if admit.HasPlaceholder(p.list("sourceRepos")) {
		return true
	}
	for _, entry := range p.list("sourceRepos") {
		written, isDenial := strings.CutPrefix(source.Get[string](entry), "!")
		pattern := comparableURL(written)
		if isDenial {
			pattern = "!" + pattern
		}
		matched := matches(pattern, comparableURL(address), '/')
		if isDenial && !matched {
			return false
		}
		permitted = permitted || matched
	}
	return permitted
}

// A destination's server or name is empty if only Argo CD's own list of clusters tells.
type destination struct{ server, name, namespace string }

func (p project) permitsDestination(to destination) (permitted bool) {
	if admit.HasPlaceholder(p.list("destinations")) {
		return true
	}
	for _, entry := range p.list("destinations") {
		server, name, namespace := source.Get[string](entry, "server"), source.Get[string](entry, "name"), source.Get[string](entry, "namespace")
		sureServer, sureName := to.server != "" && matches(server, to.server), to.name != "" && matches(name, to.name)
		mayServer, mayName := sureServer || to.server == "" && server != "", sureName || to.name == "" && name != ""
		switch inNamespace := matches(namespace, to.namespace); {
		case (mayServer || mayName) && inNamespace:
			permitted = true
		case !mayName && denies(name), !mayServer && denies(server) && inNamespace, !inNamespace && denies(namespace) && (sureServer || server == "*"):
			return false
		}
	}
	return permitted
}

// refusesKind returns the list that keeps an object out, or "".
func (p project) refusesKind(object *model.Object, namespaced bool) (list string) {
	allowed, refused := "clusterResourceWhitelist", "clusterResourceBlacklist"
	if namespaced {
		allowed, refused = "namespaceResourceWhitelist", "namespaceResourceBlacklist"
	}
	has := func(list string, nameIfUnknown bool) bool {
		return slices.ContainsFunc(p.list(list), func(entry any) bool {
			is := func(field, text string) bool {
				matched, err := path.Match(source.Get[string](entry, field), text)
				return matched && err == nil
			}
			named := source.Get[string](entry, "name") == "" || namespaced || is("name", object.Name()) || nameIfUnknown && model.Placeholder(object.Name()) != ""
			return is("group", object.Group()) && is("kind", object.Kind()) && named
		})
	}
	switch {
	case has(refused, false):
		return refused
	case namespaced && len(p.list(allowed)) == 0, has(allowed, true), admit.HasPlaceholder(p.list(allowed)):
		return ""
	}
	return allowed
}

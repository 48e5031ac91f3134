package deploy

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/kval-lint/kval-lint/internal/build/job"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Claim is a path that an object expects a git repository to have.
type Claim struct {
	Git  Git
	Path string
}

// kinship says whether a git repository is the one that is being checked.
type kinship int

const (
	foreign kinship = iota
	likely
	certain
)

// identity is the evidence on which repository this is. Nothing in a working
// tree has to say so: CI and archives often have no git remote.
type identity struct {
	remotes []string
	// branch is the one that is checked out, if git says so.
	branch string
	// present and absent hold, by repository, the claimed paths that are here and
	// those that are not.
	present, absent map[string]map[string]bool
	// proven holds the repositories that an object claims its own folder of.
	proven map[string]bool
	// bootstraps holds the bootstrap repositories that have a path here.
	bootstraps map[string]bool
}

type surveyKey struct {
	object *model.Object
	parent *job.Job
}

// surveyAll gathers what the repository's own objects show, before any deployer
// has patched them.
func (w *walk) surveyAll(ctx context.Context, declared []Consumer) {
	if len(w.signs) == 0 {
		return
	}
	id := identity{
		present: map[string]map[string]bool{}, absent: map[string]map[string]bool{},
		proven: map[string]bool{}, bootstraps: map[string]bool{},
	}
	if head, err := w.Repo.Bytes(".git/HEAD"); err == nil {
		id.branch = strings.TrimPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	}
	for _, url := range w.Repo.GitSettings(".git/config", "remote", "url") {
		if address := hostedAt(url); address != "" {
			id.remotes = append(id.remotes, address)
		}
	}
	for _, c := range declared {
		found := Memo(w.Site, surveyKey{c.Object, c.parent}, func(site *Site) Survey {
			site.Repo.Use(c.Site.Repo)
			c.Site = site
			return c.deployer.Survey(ctx, c)
		})
		for _, claim := range found.Claims {
			// Every repository has a root, and a pinned revision has other files.
			if name := Clean(claim.Path); name != "." && !claim.Git.Pinned {
				_, err := w.Repo.Resolve(name)
				id.record(claim.Git, name, err == nil, c.parent.Home)
			}
		}
		for _, kind := range found.Defaults {
			w.defaulted[kind] = true
		}
		if found.PatchesChildren {
			w.patchers = append(w.patchers, c.id)
		}
	}
	w.identity = id
}

func (id *identity) record(git Git, name string, isHere bool, claimant string) {
	key, paths := git.key(), id.absent
	if isHere {
		paths = id.present
	}
	if paths[key] == nil {
		paths[key] = map[string]bool{}
	}
	paths[key][name] = true
	if isHere && git.Bootstrap {
		id.bootstraps[key] = true
	}
	if snapshot.Within(name, claimant) {
		id.proven[key] = true
	}
}

func (id *identity) kinship(git Git) kinship {
	key := git.key()
	// A fork or a mirror has another address, but mostly the same name.
	namesake := slices.ContainsFunc(id.remotes, func(remote string) bool { return path.Base(remote) == path.Base(key) })
	contradicted := git.URL != "" && len(id.remotes) > 0 && !namesake
	switch {
	case git.Pinned:
		return foreign
	case slices.Contains(id.remotes, key), id.proven[key] && (git.Bootstrap || !contradicted):
		return certain
	case git.Bootstrap, id.bootstraps[key], !contradicted && id.fitsBest(key):
		return likely
	}
	return foreign
}

// fitsBest reports whether most paths claimed of a repository are here, and no
// repository of another name has a better case.
func (id *identity) fitsBest(key string) bool {
	found := len(id.present[key])
	for rival, paths := range id.present {
		if path.Base(rival) != path.Base(key) && (len(paths) > found || id.proven[rival] || id.bootstraps[rival]) {
			return false
		}
	}
	return found > 0 && found >= len(id.absent[key])
}

// hostedAt reduces the ways to spell a git URL to host/path, which also drops any
// credentials. It returns "" for what is on no host.
func hostedAt(url string) string {
	endpoint, err := transport.NewEndpoint(url)
	if err != nil || endpoint.Host == "" {
		return ""
	}
	name, _, _ := strings.Cut(endpoint.Path, "?")
	return strings.ToLower(endpoint.Host + "/" + strings.TrimSuffix(strings.Trim(name, "/"), ".git"))
}

package flux

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/kval-lint/kval-lint/internal/deploy"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// bootstrapName is what "flux bootstrap" calls the repository that it installs from.
const bootstrapName = "flux-system"

// A place is a path in a git repository.
type place struct {
	git  deploy.Git
	path string
	// named is the field that names the repository.
	named deploy.Field
	// ignore holds the source's own exclusions, in gitignore syntax.
	ignore deploy.Field
	// isAtHand is set when the source's own object was found.
	isAtHand bool
}

// refTo reads a reference, whose namespace is by default the consumer's.
func refTo(c deploy.Consumer, ref deploy.Field) deploy.Ref {
	return deploy.Ref{Kind: ref.Get("kind").Text(), Name: ref.Get("name").Text(), Namespace: cmp.Or(ref.Get("namespace").Text(), c.Namespace())}
}

// specOf returns the spec of the source that a reference names. It is not set if
// the source is not at hand.
func specOf(ctx context.Context, c deploy.Consumer, ref deploy.Field) deploy.Field {
	if object := c.Find(ctx, refTo(c, ref), deploy.Anywhere); object != nil {
		return deploy.FieldOf(object).Get("spec")
	}
	return ref.Derive(nil)
}

const neverFetched = "only git repositories and charts are fetched, and its files are not here"

// whyNotFound completes "because ..." for a source that specOf does not find.
func whyNotFound(c deploy.Consumer, ref deploy.Field) string {
	wanted := refTo(c, ref)
	if _, known := ref.Get("name").Known(); !known {
		return "the name of its source is filled in later"
	} else if c.Site.MayDefine(wanted) {
		return fmt.Sprintf("this repository has no single %s %q in the namespace that it is looked for in", wanted.Kind, wanted.Name)
	}
	return fmt.Sprintf("%s %q is not in this repository", wanted.Kind, wanted.Name)
}

// whyNotLocated completes "because ..." for a path that locate does not find.
func whyNotLocated(sourceRef, within deploy.Field) string {
	if _, known := within.Known(); !known {
		return "its path is filled in later"
	} else if name, known := sourceRef.Get("name").Known(); !known || name == "" {
		return "the name of its source is not known offline"
	}
	return neverFetched
}

// locate follows a sourceRef to a git repository, and reports false for a source
// of any other sort.
func locate(ctx context.Context, c deploy.Consumer, sourceRef, within deploy.Field) (place, bool) {
	name, known := within.Known()
	if !known {
		return place{}, false
	}
	if sourceRef.Get("kind").Text() == "ExternalArtifact" {
		if place, found := locateInArtifact(ctx, c, sourceRef, deploy.Clean(name)); found {
			return place, true
		}
		// An artifact that is put together from parts mostly keeps their paths.
		dir := c.BelowAnAncestor(deploy.Clean(name))
		git := deploy.Git{Alias: bootstrapName, Bootstrap: true, Rearranged: true}
		return place{git: git, path: dir, named: sourceRef}, strings.Contains(deploy.Clean(name), "/") && c.Site.Repo.IsDir(dir)
	}
	return locateInSource(ctx, c, sourceRef, deploy.Clean(name))
}

func locateInSource(ctx context.Context, c deploy.Consumer, sourceRef deploy.Field, name string) (place, bool) {
	alias, known := sourceRef.Get("name").Known()
	found := place{path: name, named: sourceRef, git: deploy.Git{Alias: alias, Bootstrap: alias == bootstrapName}}
	switch sourceRef.Get("kind").Text() {
	case "GitRepository":
		spec := specOf(ctx, c, sourceRef)
		ref := spec.Get("ref")
		revision := cmp.Or(ref.Get("commit").Text(), ref.Get("name").Text(), ref.Get("semver").Text(), ref.Get("tag").Text())
		branch, isBranch := strings.CutPrefix(cmp.Or(revision, "refs/heads/"+ref.Get("branch").Text()), "refs/heads/")
		found.git.Revision, found.git.Pinned = branch, !isBranch
		found.git.Choice, found.git.Written = gitChoice(ref)
		if url, known := spec.Get("url").Known(); known {
			found.git.URL = url
		}
		found.git.Rearranged, found.ignore = spec.Get("include").IsSet(), spec.Get("ignore")
		if found.isAtHand = spec.IsSet(); !found.isAtHand {
			found.git.Unknown = whyNotFound(c, sourceRef)
		}
		return found, known
	case "OCIRepository", "Bucket":
		// CI often packs the repository, or one folder of it, into such an artifact.
		found.git.Rearranged, found.git.Unknown = true, neverFetched
		if found.git.Bootstrap {
			found.path = c.BelowAnAncestor(name)
		}
		return found, known && name != "." && (found.git.Bootstrap || strings.Contains(name, "/"))
	}
	return place{}, false
}

// locateInArtifact undoes the copy by which an ArtifactGenerator fills a folder.
func locateInArtifact(ctx context.Context, c deploy.Consumer, sourceRef deploy.Field, name string) (place, bool) {
	generator := c.FindMaker(ctx, "ArtifactGenerator", sourceRef.Get("name").Text(), func(spec deploy.Field) bool {
		return entryWith(spec.Get("artifacts"), "name", sourceRef.Get("name").Text()).IsSet()
	})
	if generator == nil {
		return place{}, false
	}
	spec := deploy.FieldOf(generator).Get("spec")
	var origins []string
	for _, rule := range entryWith(spec.Get("artifacts"), "name", sourceRef.Get("name").Text()).Get("copy").Items() {
		to := deploy.Clean(strings.TrimPrefix(rule.Get("to").Text(), "@artifact"))
		from, whole := strings.CutSuffix(rule.Get("from").Text(), "/**")
		switch {
		case snapshot.Within(to, name) && whole && !rule.Get("exclude").IsSet():
			origins = append(origins, path.Join(from, strings.TrimPrefix("/"+name, path.Join("/", to))))
		case snapshot.Within(to, name) || snapshot.Within(name, to):
			return place{}, false // the folder is put together from parts
		}
	}
	if len(origins) != 1 {
		return place{}, false
	}
	alias, dir, _ := strings.Cut(strings.TrimPrefix(origins[0], "@"), "/")
	found, isGit := locateInSource(ctx, c, entryWith(spec.Get("sources"), "alias", alias), deploy.Clean(dir))
	found.git.Rearranged = true
	return found, isGit
}

func entryWith(list deploy.Field, key, value string) deploy.Field {
	for _, entry := range list.Items() {
		if entry.Get(key).Text() == value {
			return entry
		}
	}
	return list.Derive(nil)
}

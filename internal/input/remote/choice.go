package remote

import (
	"fmt"

	"github.com/Masterminds/semver/v3"
)

// A Choice says how a version or revision picks among those that a server has.
// The zero Choice is Helm's for a chart, and git's for a revision.
type Choice struct {
	By Selector
	// Filter is a regular expression that the tags of a range must match.
	Filter string
	// Prefix is what the tags of a range have before the version.
	Prefix string
}

// A Selector is one tool's way to read a version or revision.
type Selector string

// The selectors. Their text is part of the cache's keys.
const (
	// ByTag takes the tag of that name. In a registry, none means "latest".
	ByTag Selector = "tag"
	// ByBranch takes the branch of that name. None means "master", as it does to Flux.
	ByBranch Selector = "branch"
	// ByFluxRange takes the highest tag in a range, of those that are a whole
	// version with or without a "v".
	ByFluxRange Selector = "flux-range"
	// ByArgoRange also counts tags such as "1.4". If none is in the range, it is
	// read as the name of a branch.
	ByArgoRange Selector = "argo-range"
	// ByPrerelease takes the highest version, prereleases included.
	ByPrerelease Selector = "prerelease"
)

// ArgoChoice returns how Argo CD reads a targetRevision: "1.4" is a name, and "1.4.*" a range.
func ArgoChoice(revision string) Choice {
	_, notVersion := semver.NewVersion(revision)
	if _, notRange := semver.NewConstraint(revision); notVersion != nil && notRange == nil {
		return Choice{By: ByArgoRange}
	}
	return Choice{}
}

// Wanted returns a version or revision, or what the selector takes when there is none.
func (c Choice) Wanted(written string) string {
	if written != "" {
		return written
	}
	return map[Selector]string{ByTag: "latest", ByBranch: "master", ByPrerelease: ">0.0.0-0"}[c.By]
}

// key is empty for the zero Choice, which keeps the keys of existing caches.
func (c Choice) key() string {
	if c == (Choice{}) {
		return ""
	}
	return fmt.Sprintf(" %q %q %q", c.By, c.Filter, c.Prefix)
}

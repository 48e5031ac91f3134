package download

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"

	"github.com/kval-lint/kval-lint/internal/input/remote"
)

const (
	tagFolder    = "refs/tags/"
	branchFolder = "refs/heads/"
)

var commitID = regexp.MustCompile(`^[0-9a-fA-F]{7,40}$`)

// choose gives the commit that a reference names, or else the start of a commit's id.
func choose(advertised *packp.AdvRefs, ref remote.Git) (id string, named bool, err error) {
	revision := ref.Wanted(ref.Revision)
	switch ref.By {
	case remote.ByBranch:
		id, err = lookUp(advertised, revision, "branch", branchFolder)
	case remote.ByTag:
		id, err = lookUp(advertised, revision, "tag", tagFolder)
	case remote.ByFluxRange, remote.ByArgoRange:
		var tag string
		if tag, err = highestTag(namesIn(advertised, tagFolder), revision, ref.Choice); err == nil {
			id, err = lookUp(advertised, tag, "tag", tagFolder)
		} else if branch, absent := lookUp(advertised, revision, "branch", branchFolder, tagFolder); absent == nil && ref.By == remote.ByArgoRange {
			id, err = branch, nil
		}
	default:
		return chooseAsGit(advertised, revision)
	}
	return id, true, err
}

func chooseAsGit(advertised *packp.AdvRefs, revision string) (id string, named bool, err error) {
	if revision == "" || revision == "HEAD" {
		if advertised.Head == nil {
			return "", false, failure("the repository has no default branch")
		}
		return advertised.Head.String(), true, nil
	}
	id, err = lookUp(advertised, revision, "branch or tag", "", "refs/", tagFolder, branchFolder)
	if err != nil && commitID.MatchString(revision) {
		return strings.ToLower(revision), false, nil
	}
	return id, true, err
}

// lookUp gives the commit of a name in the first folder that has it.
func lookUp(advertised *packp.AdvRefs, name, what string, folders ...string) (string, error) {
	var names []string
	for _, folder := range folders {
		for _, hashes := range []map[string]plumbing.Hash{advertised.Peeled, advertised.References} {
			if hash, ok := hashes[folder+name]; ok {
				return hash.String(), nil
			}
		}
		names = append(names, namesIn(advertised, folder)...)
	}
	return "", lacksf(remote.Version, "the repository has no %s named %q%s", what, name, didYouMean(name, names))
}

func namesIn(advertised *packp.AdvRefs, folder string) (names []string) {
	for _, full := range slices.Sorted(maps.Keys(advertised.References)) {
		if name, isInside := strings.CutPrefix(full, folder); isInside {
			names = append(names, name)
		}
	}
	return names
}

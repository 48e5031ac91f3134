package revision

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// openStore does without git.PlainOpen, which refuses the extensions that sparse
// checkouts and partial clones set, and cannot find a reference clone's objects.
func openStore(workTree string) (*git.Repository, error) {
	own := filepath.Join(workTree, ".git")
	if _, err := os.Stat(own); errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the paths are not in a git repository")
	}
	own = pointedTo(own, "gitdir:", own)
	common := pointedTo(filepath.Join(own, "commondir"), "", own)
	files := dotgit.NewRepositoryFilesystem(osfs.New(own), osfs.New(common))
	options := filesystem.Options{AlternatesFS: osfs.New(filepath.VolumeName(own) + string(filepath.Separator))}
	return &git.Repository{Storer: filesystem.NewStorageWithOptions(files, cache.NewObjectLRUDefault(), options)}, nil
}

// pointedTo returns the folder that a file of a linked work tree or a submodule
// names. Other repositories have no such file.
func pointedTo(pointer, prefix, otherwise string) string {
	text, err := os.ReadFile(pointer)
	if err != nil {
		return otherwise
	}
	dir := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(filepath.Dir(pointer), dir)
}

func findCommit(repository *git.Repository, name string) (*object.Commit, error) {
	// go-git would skip these parts, and compare with another commit than was meant.
	if strings.Contains(name, "@{") || strings.Contains(name, ":") || strings.Contains(name, "..") {
		return nil, fmt.Errorf("%q is not a branch, tag or commit; `git rev-parse` or `git merge-base` gives the commit", name)
	}
	// It would also take a branch such as "db" for the start of a hash.
	start, steps := name, ""
	if i := strings.IndexAny(name, "~^"); i >= 0 {
		start, steps = name[:i], name[i:]
	}
	for _, rule := range plumbing.RefRevParseRules {
		if ref, err := repository.Reference(plumbing.ReferenceName(fmt.Sprintf(rule, start)), true); err == nil {
			start = ref.Hash().String()
			break
		}
	}
	const shortestHash = 4
	hash, err := repository.ResolveRevision(plumbing.Revision(start + steps))
	if err != nil || len(start) < shortestHash && start != "@" {
		return nil, fmt.Errorf("%q is not a revision of this repository; a shallow clone must fetch it first", name)
	}
	return repository.CommitObject(*hash)
}

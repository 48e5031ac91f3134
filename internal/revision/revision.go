// Package revision reads the files of a git revision, without running git.
package revision

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Open returns the files that the repository in a folder has at a revision: a
// branch, tag or commit, with any ~ or ^ after it.
func Open(dir, name string) (fs.FS, error) {
	repository, err := git.PlainOpenWithOptions(dir, &git.PlainOpenOptions{EnableDotGitCommonDir: true})
	if errors.Is(err, git.ErrRepositoryNotExists) {
		return nil, errors.New("the paths are not in a git repository")
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the git repository: %w", err)
	}
	hash, err := repository.ResolveRevision(plumbing.Revision(name))
	if err != nil {
		return nil, fmt.Errorf("%q is not a revision of this repository; a shallow clone must fetch it first", name)
	}
	t := &tree{repository: repository, nodes: map[string]*node{}}
	commit, err := repository.CommitObject(*hash)
	if err == nil {
		_, err = t.index(".", object.TreeEntry{Name: ".", Mode: filemode.Dir, Hash: commit.TreeHash})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the files of %s: %w", name, err)
	}
	return t, nil
}

// index records an entry and all that is below it.
func (t *tree) index(name string, entry object.TreeEntry) (*node, error) {
	n := &node{tree: t, entry: entry}
	t.nodes[name] = n
	if entry.Mode != filemode.Dir {
		return n, nil
	}
	dir, err := t.repository.TreeObject(entry.Hash)
	if err != nil {
		return nil, err
	}
	for _, below := range dir.Entries {
		if !fs.ValidPath(below.Name) || below.Name == "." || strings.Contains(below.Name, "/") {
			continue // git would refuse to check it out
		}
		child, err := t.index(path.Join(name, below.Name), below)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, fs.FileInfoToDirEntry(child))
	}
	slices.SortFunc(n.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return n, nil
}

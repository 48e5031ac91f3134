// Package revision reads the files of a git revision, without running git.
package revision

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Open returns the files that a work tree has at a revision: a branch, tag or
// commit, with any ~ or ^ after it.
func Open(workTree *os.Root, name string) (*Tree, error) {
	repository, err := openStore(workTree.Name())
	if err != nil {
		return nil, err
	}
	commit, err := findCommit(repository, name)
	if err != nil {
		return nil, err
	}
	t := &Tree{workTree: workTree, nodes: map[string]*node{}}
	if _, err := t.index(repository, ".", object.TreeEntry{Name: ".", Mode: filemode.Dir, Hash: commit.TreeHash}); err != nil {
		return nil, incomplete(err)
	}
	t.borrow()
	for _, n := range t.nodes {
		slices.SortFunc(n.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return t, nil
}

func incomplete(cause error) error {
	return fmt.Errorf("cannot read the revision's files (%w); a partial clone must fetch them first", cause)
}

// index records an entry and all that is below it.
func (t *Tree) index(repository *git.Repository, name string, entry object.TreeEntry) (*node, error) {
	if entry.Mode == filemode.Submodule {
		if own, files := t.submodule(name, entry.Hash); own != nil {
			repository, entry.Mode, entry.Hash = own, filemode.Dir, files
		}
	}
	n := &node{tree: t, repository: repository, entry: entry}
	t.nodes[name] = n
	if entry.Mode != filemode.Dir {
		return n, nil
	}
	dir, err := repository.TreeObject(entry.Hash)
	if err != nil {
		return nil, err
	}
	for _, below := range dir.Entries {
		if !fs.ValidPath(below.Name) || below.Name == "." || strings.Contains(below.Name, "/") {
			continue // git would refuse to check it out
		}
		child, err := t.index(repository, path.Join(name, below.Name), below)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, fs.FileInfoToDirEntry(child))
	}
	return n, nil
}

// submodule returns the store of a submodule, and the files of the commit that
// the revision records. The store is nil if the working tree lacks that commit.
func (t *Tree) submodule(name string, recorded plumbing.Hash) (*git.Repository, plumbing.Hash) {
	// Asking the confined file system first keeps a link from leading to another repository.
	if _, err := t.workTree.Stat(path.Join(name, ".git")); err != nil {
		return nil, recorded
	}
	repository, err := openStore(filepath.Join(t.workTree.Name(), filepath.FromSlash(name)))
	if err != nil {
		return nil, recorded
	}
	commit, err := repository.CommitObject(recorded)
	if err != nil {
		return nil, recorded
	}
	return repository, commit.TreeHash
}

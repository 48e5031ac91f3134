// Package revision reads the files of a git revision, without running git.
package revision

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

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
	t := &Tree{repository: repository, workTree: workTree.FS(), nodes: map[string]*node{}}
	if _, err := t.index(".", object.TreeEntry{Name: ".", Mode: filemode.Dir, Hash: commit.TreeHash}); err != nil {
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
func (t *Tree) index(name string, entry object.TreeEntry) (*node, error) {
	n := &node{tree: t, entry: entry, unmoved: entry.Mode == filemode.Submodule && t.headHas(name, entry)}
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
	return n, nil
}

func (t *Tree) headHas(name string, entry object.TreeEntry) bool {
	head, err := findCommit(t.repository, "HEAD")
	if err != nil {
		return false
	}
	files, err := head.Tree()
	if err != nil {
		return false
	}
	current, err := files.FindEntry(name)
	return err == nil && *current == entry
}

package revision

import (
	"io/fs"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// unborrowedDirs are large, and no build reads them.
var unborrowedDirs = []string{".git", "node_modules", ".terraform"}

// borrow adds the working tree's files that git ignores. Without them a build
// could fail in the revision, and all its findings would seem new.
func (t *Tree) borrow() {
	visible := snapshot.New(t.workTree.FS())
	visible.Discover(nil)
	// The run over the working tree reports the folders that cannot be read.
	_ = fs.WalkDir(visible, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains(unborrowedDirs, entry.Name()) {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() && t.nodes[name] == nil && t.committedAbove(name).entry.Mode == filemode.Dir && !visible.Lists(name) {
			t.addBorrowed(name, filemode.Regular)
		}
		return nil
	})
}

// committedAbove returns the nearest entry of the revision on the way to a name.
func (t *Tree) committedAbove(name string) *node {
	for t.nodes[name] == nil || t.nodes[name].borrowed != "" {
		name = path.Dir(name)
	}
	return t.nodes[name]
}

func (t *Tree) addBorrowed(name string, mode filemode.FileMode) *node {
	parent := t.nodes[path.Dir(name)]
	if parent == nil {
		parent = t.addBorrowed(path.Dir(name), filemode.Dir)
	}
	n := &node{tree: t, entry: object.TreeEntry{Name: path.Base(name), Mode: mode}, borrowed: name}
	t.nodes[name], parent.children = n, append(parent.children, fs.FileInfoToDirEntry(n))
	return n
}

// Ignored reports whether a file is there only because git ignores it, so that
// nothing is known of what it held before.
func (t *Tree) Ignored(name string) bool { return t.nodes[name] != nil && t.nodes[name].borrowed != "" }

package revision

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A Tree is a revision as a file system. A submodule whose recorded commit is
// not at hand is an empty folder.
type Tree struct {
	nodes    map[string]*node
	workTree *os.Root

	mu      sync.Mutex // go-git's storage is not safe for concurrent use
	failure error
}

// Err returns the first failure to read a file. To the engine that is only a
// finding, but it would make the file's other findings seem new.
func (t *Tree) Err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failure
}

// Open implements fs.FS.
func (t *Tree) Open(name string) (fs.File, error) {
	n, err := t.find(name)
	if err == nil && n.entry.Mode == filemode.Symlink {
		n, err = t.follow(name)
	}
	if err == nil && n.borrowed != "" && !n.IsDir() {
		return t.workTree.FS().Open(n.borrowed)
	}
	var content []byte
	if err == nil && !n.IsDir() {
		content, err = t.read(n)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &file{Reader: bytes.NewReader(content), node: n, unread: n.children}, nil
}

// Lstat implements fs.ReadLinkFS.
func (t *Tree) Lstat(name string) (fs.FileInfo, error) {
	n, err := t.find(name)
	if err != nil {
		return nil, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	return n, nil
}

// ReadLink implements fs.ReadLinkFS.
func (t *Tree) ReadLink(name string) (string, error) {
	n, err := t.find(name)
	if err != nil || n.entry.Mode != filemode.Symlink {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: cmp.Or(err, fs.ErrInvalid)}
	}
	target, err := t.read(n)
	return string(target), err
}

// find follows the links on the way to a name, but not the name itself.
func (t *Tree) find(name string) (*node, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	if dir := t.nodes[path.Dir(name)]; dir == nil || dir.entry.Mode == filemode.Symlink {
		resolved, err := snapshot.New(t).Resolve(path.Dir(name))
		if err != nil {
			return nil, err
		}
		name = path.Join(resolved, path.Base(name))
	}
	if n := t.nodes[name]; n != nil {
		return n, nil
	}
	return nil, fs.ErrNotExist
}

func (t *Tree) follow(link string) (*node, error) {
	resolved, err := snapshot.New(t).Resolve(link)
	return t.nodes[resolved], err
}

func (t *Tree) read(n *node) ([]byte, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	blob, err := n.repository.BlobObject(n.entry.Hash)
	if err != nil {
		t.failure = cmp.Or(t.failure, incomplete(err))
		return nil, err
	}
	reader, err := blob.Reader()
	if err != nil {
		return nil, err
	}
	// One byte past the limit lets the engine report it as it does for any file.
	content, err := io.ReadAll(io.LimitReader(reader, limits.FileBytes+1))
	return content, cmp.Or(err, reader.Close())
}

// A node is the fs.FileInfo of an entry.
type node struct {
	tree     *Tree
	entry    object.TreeEntry
	children []fs.DirEntry
	// borrowed is the path of an entry that comes from the working tree.
	borrowed string
	// repository holds the entry's content. It is nil for a borrowed one.
	repository *git.Repository
}

func (n *node) Name() string       { return n.entry.Name }
func (n *node) IsDir() bool        { return n.Mode().IsDir() }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) Sys() any           { return nil }

func (n *node) Mode() fs.FileMode {
	mode, _ := n.entry.Mode.ToOSFileMode() // a malformed mode gives a plain file
	return mode
}

func (n *node) Size() int64 {
	if n.borrowed != "" {
		if info, err := n.tree.workTree.Stat(n.borrowed); err == nil {
			return info.Size()
		}
		return 0
	}
	n.tree.mu.Lock()
	defer n.tree.mu.Unlock()
	size, _ := n.repository.Storer.EncodedObjectSize(n.entry.Hash) // reading the file reports a failure
	return size
}

type file struct {
	*bytes.Reader
	node   *node
	unread []fs.DirEntry
}

func (f *file) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f *file) Close() error               { return nil }

func (f *file) ReadDir(count int) ([]fs.DirEntry, error) {
	switch {
	case !f.node.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: f.node.Name(), Err: fs.ErrInvalid}
	case count <= 0:
		count = len(f.unread)
	case len(f.unread) == 0:
		return nil, io.EOF
	}
	entries := slices.Clone(f.unread[:min(count, len(f.unread))])
	f.unread = f.unread[len(entries):]
	return entries, nil
}

package remote

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"path"

	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A tree is a git revision, read from a zip archive. It is never unpacked, so no
// name or link in it can reach the disk, and it reads the same on every system.
type tree struct {
	entries zipEntries
	links   *snapshot.Files
}

func openTree(archive []byte) (fs.FS, error) {
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, err
	}
	entries := zipEntries{reader}
	return tree{entries, snapshot.New(entries)}, nil
}

func (t tree) Open(name string) (fs.File, error) {
	resolved, err := t.resolve(name, true)
	if err != nil {
		return nil, err
	}
	return t.entries.Open(resolved)
}

func (t tree) Lstat(name string) (fs.FileInfo, error) {
	resolved, err := t.resolve(name, false)
	if err != nil {
		return nil, err
	}
	return t.entries.Lstat(resolved)
}

func (t tree) ReadLink(name string) (string, error) {
	resolved, err := t.resolve(name, false)
	if err != nil {
		return "", err
	}
	return t.entries.ReadLink(resolved)
}

// resolve follows the links in a path, and refuses one that leaves the tree.
func (t tree) resolve(name string, followLast bool) (string, error) {
	if !fs.ValidPath(name) {
		return "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	if followLast {
		return t.links.Resolve(name)
	}
	dir, err := t.links.Resolve(path.Dir(name))
	return path.Join(dir, path.Base(name)), err
}

// zipEntries follows no links. As in git, a link's content is its target.
type zipEntries struct{ fs.FS }

func (z zipEntries) Lstat(name string) (fs.FileInfo, error) { return fs.Stat(z.FS, name) }

func (z zipEntries) ReadLink(name string) (string, error) {
	if info, err := z.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink == 0 {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	target, err := fs.ReadFile(z.FS, name)
	return string(target), err
}

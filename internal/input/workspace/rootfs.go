package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A rootFS is an os.Root's own file system, except that it opens files as
// non-blocking. Go would otherwise switch that on and off again for each file,
// which takes a third of the system calls that reading a small one needs.
type rootFS struct {
	treeFS
	root *os.Root
}

type treeFS interface {
	fs.StatFS
	fs.ReadDirFS
	fs.ReadLinkFS
}

func newRootFS(root *os.Root) fs.FS { return rootFS{root.FS().(treeFS), root} }

// Open implements fs.FS.
func (r rootFS) Open(name string) (fs.File, error) {
	if _, err := filepath.Localize(name); err != nil {
		return r.treeFS.Open(name) // which refuses it
	}
	file, err := r.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Package overlay lays files held in memory over a file system: an editor's
// unsaved buffer, or fixes that are not written yet.
package overlay

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"
)

type overlay struct {
	base  fs.FS
	files map[string][]byte
	// children lists the files in each folder, and the folders that lead to them.
	children map[string][]string
}

// New returns base with files added or replaced. Their paths must be free of
// links. A nil base is empty.
func New(base fs.FS, files map[string][]byte) fs.FS {
	if base == nil {
		base = fstest.MapFS{}
	}
	o := &overlay{base: base, files: files, children: map[string][]string{}}
	for name := range files {
		for listed := false; !listed && name != "."; name = path.Dir(name) {
			_, listed = o.children[path.Dir(name)]
			o.children[path.Dir(name)] = append(o.children[path.Dir(name)], name)
		}
	}
	return o
}

// holder returns the file system that answers for a name.
func (o *overlay) holder(name string) fs.FS {
	if content, held := o.files[name]; held {
		return fstest.MapFS{name: {Data: content, Mode: 0o644}}
	}
	if _, leadsToFile := o.children[name]; leadsToFile {
		if _, err := fs.Lstat(o.base, name); errors.Is(err, fs.ErrNotExist) {
			return fstest.MapFS{name: {Mode: fs.ModeDir | 0o755}}
		}
	}
	return o.base
}

func (o *overlay) Open(name string) (fs.File, error)      { return o.holder(name).Open(name) }
func (o *overlay) Stat(name string) (fs.FileInfo, error)  { return fs.Stat(o.holder(name), name) }
func (o *overlay) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(o.holder(name), name) }
func (o *overlay) ReadLink(name string) (string, error)   { return fs.ReadLink(o.holder(name), name) }

func (o *overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	below, err := fs.ReadDir(o.holder(name), name)
	if err != nil || len(o.children[name]) == 0 {
		return below, err
	}
	var entries []fs.DirEntry
	for _, child := range o.children[name] {
		info, err := o.Lstat(child)
		if err != nil {
			return nil, err
		}
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	// The sort is stable and the first of a name is kept, so the overlay's wins.
	entries = append(entries, below...)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), nil
}

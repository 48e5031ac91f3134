// Package watch tells which of the files that were read have since changed on disk.
// It compares what the file system says of them, which unlike the system's events
// works on every mount, and has no limit on the number of folders.
package watch

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"testing/fstest"
)

// An FS remembers the state of every path that it is asked about, even of those
// that are not there. It is safe for concurrent use.
type FS struct {
	base fs.FS
	dir  string

	mu     sync.Mutex
	stamps map[string]stamp
	// listings holds the names in the folders that were listed.
	listings map[string][]string
}

// New returns a view of base, which shows the folder dir. A nil base is empty.
func New(base fs.FS, dir string) *FS {
	if base == nil {
		base = fstest.MapFS{}
	}
	return &FS{base: base, dir: dir, stamps: map[string]stamp{}, listings: map[string][]string{}}
}

// note comes before a read, so that a write during the read counts as a change.
func (w *FS) note(name string) {
	w.mu.Lock()
	_, known := w.stamps[name]
	if w.mu.Unlock(); known || !fs.ValidPath(name) {
		return
	}
	now := stampOf(w.onDisk(name))
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, known := w.stamps[name]; !known {
		w.stamps[name] = now
	}
}

func (w *FS) onDisk(name string) string { return filepath.Join(w.dir, filepath.FromSlash(name)) }

// Open implements fs.FS.
func (w *FS) Open(name string) (fs.File, error) {
	w.note(name)
	return w.base.Open(name)
}

// Stat implements fs.StatFS.
func (w *FS) Stat(name string) (fs.FileInfo, error) {
	w.note(name)
	return fs.Stat(w.base, name)
}

// Lstat implements fs.ReadLinkFS.
func (w *FS) Lstat(name string) (fs.FileInfo, error) {
	w.note(name)
	return fs.Lstat(w.base, name)
}

// ReadLink implements fs.ReadLinkFS.
func (w *FS) ReadLink(name string) (string, error) {
	w.note(name)
	return fs.ReadLink(w.base, name)
}

// ReadDir implements fs.ReadDirFS.
func (w *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	w.note(name)
	entries, err := fs.ReadDir(w.base, name)
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, known := w.listings[name]; !known && err == nil {
		w.listings[name] = namesOf(entries)
	}
	return entries, err
}

// Changes lists, sorted, the paths that have changed since they were read, and those
// that have come to or gone from a folder that was listed. It reports each change once.
func (w *FS) Changes() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	changed := map[string]bool{}
	for name, before := range w.stamps {
		switch now := stampOf(w.onDisk(name)); {
		case before.holdsFor(now):
		case before.mode.IsDir() && now.mode == before.mode:
			w.stamps[name] = now
			for _, entry := range w.relist(name) {
				changed[path.Join(name, entry)] = true
			}
		default:
			changed[name] = true
			delete(w.stamps, name)
			delete(w.listings, name)
		}
	}
	return slices.Sorted(maps.Keys(changed))
}

// relist returns the names that a folder has gained or lost.
func (w *FS) relist(name string) []string {
	before, isListed := w.listings[name]
	if !isListed {
		return nil
	}
	entries, _ := fs.ReadDir(w.base, name) // a folder that cannot be read has lost them all
	now := namesOf(entries)
	w.listings[name] = now
	return slices.DeleteFunc(slices.Concat(before, now), func(entry string) bool {
		_, was := slices.BinarySearch(before, entry)
		_, is := slices.BinarySearch(now, entry)
		return was && is
	})
}

func namesOf(entries []fs.DirEntry) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// Paths are files and folders anywhere, as they once were.
type Paths map[string]stamp

// NewPaths remembers the present state of some paths.
func NewPaths(names []string) Paths {
	paths := Paths{}
	for _, name := range names {
		paths[name] = stampOf(name)
	}
	return paths
}

// HaveChanged reports whether a file has been written, or a folder has gained, lost
// or replaced one.
func (p Paths) HaveChanged() bool {
	for name, before := range p {
		if !before.holdsFor(stampOf(name)) {
			return true
		}
	}
	return false
}

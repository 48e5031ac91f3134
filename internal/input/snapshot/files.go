// Package snapshot is the one way to a repository's files: the work tree, an
// editor's buffers over it, or a revision. Its memo keeps each result together
// with what the result read, so that an update keeps all that it cannot affect.
package snapshot

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/source"
)

var (
	// ErrTooLarge is returned for a file past limits.FileBytes.
	ErrTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", limits.FileBytes>>20)
	// ErrOutside is returned for a path or link that leaves the repository.
	ErrOutside = errors.New("it is outside the repository")

	errNotRegular = errors.New("not a regular file")
)

// Files is a view of a tree of files. Paths are relative to its root, with forward
// slashes. It is safe for concurrent use, and is itself an fs.FS.
type Files struct {
	*tree
	// reader is the memoised result that depends on whatever this view reads.
	reader *result
}

type tree struct {
	// base must be confined to the tree, as os.Root's is.
	base  fs.FS
	label string

	// named and tracked are what Discover is given, and the rest is what it found.
	named      []string
	tracked    func() []string
	names      []string
	unreadable map[string]error
	skipped    map[string]string
	links      []Link

	texts    sync.Map // path to func() (*source.File, error)
	results  sync.Map // key to *result
	revision int64
}

// New returns a tree with no files discovered yet.
func New(base fs.FS) *Files { return &Files{tree: &tree{base: base}} }

// NewExternal returns a tree that the user cannot edit, such as a fetched base.
// Its files are marked External, and their paths are shown below label.
func NewExternal(base fs.FS, label string) *Files {
	return &Files{tree: &tree{base: base, label: label}}
}

// IsExternal reports whether the tree came from NewExternal.
func (r *Files) IsExternal() bool { return r.label != "" }

// SameTree reports whether two views show the same files.
func (r *Files) SameTree(other *Files) bool { return r.tree == other.tree }

// Names lists, sorted, the files that Discover found. Builders may also read
// files that are not listed, such as ignored ones that a listed one names.
func (r *Files) Names() []string { return r.Below(".") }

// Unreadable returns the folders and links that Discover could not follow.
func (r *Files) Unreadable() map[string]error {
	r.record(".", listing)
	return r.unreadable
}

// File returns a file's text. It is read once, and every name of the file gives
// the same *source.File, under its real path.
func (r *Files) File(name string) (*source.File, error) {
	r.record(name, content)
	load, known := r.texts.Load(name)
	if !known {
		if !r.lists(name) {
			target, err := r.Resolve(name)
			if err != nil {
				return nil, err
			}
			name = target
			r.record(name, content)
		}
		load, _ = r.texts.LoadOrStore(name, sync.OnceValues(func() (*source.File, error) { return r.decode(name) }))
	}
	return load.(func() (*source.File, error))()
}

// Loaded returns a file that something has already asked for, or nil.
func (r *Files) Loaded(name string) *source.File {
	if _, asked := r.texts.Load(name); !asked {
		return nil
	}
	file, _ := r.File(name) // nil if it could not be read
	return file
}

func (r *Files) decode(name string) (*source.File, error) {
	saved, err := r.Untracked().Bytes(name)
	if err != nil {
		return nil, err
	}
	file := source.NewFile(path.Join(r.label, name), saved)
	file.External = r.IsExternal()
	return file, nil
}

// Bytes returns a file as it is saved, within limits.FileBytes. It is not cached.
func (r *Files) Bytes(name string) ([]byte, error) {
	// Opening a named pipe would block. Discovery lists only regular files.
	if !r.lists(name) {
		if info, err := fs.Stat(r, name); err == nil && !info.Mode().IsRegular() {
			return nil, &fs.PathError{Op: "read", Path: name, Err: errNotRegular}
		}
	}
	file, err := r.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	saved, err := io.ReadAll(io.LimitReader(file, limits.FileBytes+1))
	if len(saved) > limits.FileBytes {
		return nil, ErrTooLarge
	}
	return saved, err
}

// Head returns a span at the start of a file, for a finding on the file as a
// whole. It also works for a file that is binary or cannot be read.
func (r *Files) Head(name string) source.Span {
	file, err := r.File(name)
	if err != nil || strings.ContainsRune(file.Line(1), 0) {
		file = source.NewFile(path.Join(r.label, name), nil)
		file.External = r.IsExternal()
	}
	return file.LineSpan(1)
}

// IsDir reports whether name is a folder, or a link to one in the repository.
func (r *Files) IsDir(name string) bool {
	info, err := fs.Stat(r, name)
	return err == nil && info.IsDir()
}

// Lists reports whether Discover found a file.
func (r *Files) Lists(name string) bool {
	r.record(name, presence)
	return r.lists(name)
}

func (t *tree) lists(name string) bool {
	_, listed := slices.BinarySearch(t.names, name)
	return listed
}

// Below lists the discovered files at any depth in a folder, sorted.
func (r *Files) Below(dir string) []string {
	r.record(dir, listing)
	return below(r.names, dir)
}

func below(names []string, dir string) []string {
	if dir == "." {
		return names
	}
	first, _ := slices.BinarySearch(names, dir+"/")
	end, _ := slices.BinarySearch(names, dir+"0") // "0" is the byte after "/"
	return names[first:end:end]
}

// maxLinks is the number of links after which a path is taken to loop.
const maxLinks = 40

// Resolve cleans a path and follows its links. It returns ErrOutside if that
// leaves the repository, and an fs.ErrNotExist if nothing is there.
func (r *Files) Resolve(name string) (string, error) {
	resolved, pending := ".", strings.Split(name, "/")
	for links := 0; len(pending) > 0; {
		next := path.Join(resolved, pending[0])
		pending = pending[1:]
		if path.IsAbs(name) || next == ".." {
			return "", ErrOutside
		}
		info, err := fs.Lstat(r, next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		if links++; links > maxLinks {
			return "", &fs.PathError{Op: "resolve", Path: next, Err: errors.New("too many links")}
		}
		if name, err = fs.ReadLink(r, next); err != nil {
			return "", err
		}
		pending = append(strings.Split(name, "/"), pending...)
	}
	return resolved, nil
}

// Within reports whether name is dir or lies below it.
func Within(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir) && name[len(dir)] == '/'
}

// IsData reports whether a file is named like YAML or JSON.
func IsData(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

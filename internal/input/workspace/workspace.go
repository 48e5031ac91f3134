// Package workspace turns the paths on a command line into a repository root
// and targets in it, and converts between the user's paths and the engine's.
package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
	"github.com/kval-lint/kval-lint/internal/ground/model"
	"github.com/kval-lint/kval-lint/internal/input/overlay"
	"github.com/kval-lint/kval-lint/internal/input/revision"
	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// StdinArg is the path that stands for standard input.
const StdinArg = "-"

// unnamedStdin is the file that standard input is taken for when it has no name.
const unnamedStdin = "stdin.yaml"

// A Workspace is the repository that one run looks at.
type Workspace struct {
	// Root confines every read and write in the repository. Its name is absolute.
	Root *os.Root
	// FS is what the engine sees: Root, with standard input laid over it.
	FS      fs.FS
	Targets []model.Target
	// Deleted lists the files of the last commit that are no longer there.
	Deleted func() []string

	workDir string
}

// Open finds the repository that holds the paths. stdinName says which file
// standard input stands for, if StdinArg is among them.
func Open(paths []string, stdin io.Reader, stdinName string) (*Workspace, error) {
	workDir, err := os.Getwd()
	if err == nil {
		workDir, err = filepath.EvalSymlinks(workDir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot find the working directory: %w", Cause(err))
	}
	places := make([]place, len(paths))
	for i, written := range paths {
		if places[i], err = locate(workDir, written, stdinName); err != nil {
			return nil, err
		}
	}
	dir := chooseRoot(workDir, places)
	root, err := os.OpenRoot(dir)
	if err != nil {
		for _, p := range places {
			if p.missing != nil {
				return nil, p.missing
			}
		}
		return nil, fmt.Errorf("cannot read %s: %w", dir, Cause(err))
	}
	w := &Workspace{Root: root, FS: newRootFS(root), workDir: workDir}
	w.Deleted = sync.OnceValue(func() []string { return revision.Deleted(root) })
	for _, p := range places {
		name, _ := relative(dir, p.path)
		if p.missing != nil && !slices.ContainsFunc(w.Deleted(), func(gone string) bool { return snapshot.Within(name, gone) }) {
			return nil, p.missing
		}
		w.Targets = append(w.Targets, model.Target{Path: name, Deleted: p.missing != nil})
	}
	if i := slices.Index(paths, StdinArg); i >= 0 {
		if stdinName == "" && len(paths) == 1 {
			w.FS = nil // piped output stands alone
		}
		return w, w.readStdin(stdin, w.Targets[i].Path)
	}
	return w, nil
}

func (w *Workspace) readStdin(stdin io.Reader, name string) error {
	// One byte past the limit lets the engine report it as it does for any file.
	content, err := io.ReadAll(io.LimitReader(stdin, limits.FileBytes+1))
	if err != nil {
		return fmt.Errorf("cannot read standard input: %w", Cause(err))
	}
	w.FS = overlay.New(w.FS, map[string][]byte{name: content})
	return nil
}

// Tracked lists, sorted, the files that git tracks.
func (w *Workspace) Tracked() []string { return revision.Tracked(w.Root) }

// Inside converts a path as the user wrote it to one relative to the root, and
// reports whether it lies in the repository. It follows no links.
func (w *Workspace) Inside(written string) (string, bool) {
	return relative(w.Root.Name(), absolute(w.workDir, written))
}

// WorkDir returns the working directory relative to the root, or the root
// itself if the working directory is outside the repository.
func (w *Workspace) WorkDir() string {
	if dir, inside := w.Inside("."); inside {
		return dir
	}
	return "."
}

// Display converts a path relative to the root to one that the user can open
// from the working directory.
func (w *Workspace) Display(name string) string {
	full := filepath.Join(w.Root.Name(), filepath.FromSlash(name))
	_, fromInside := w.Inside(".")
	_, fromAbove := relative(w.workDir, full)
	if short, err := filepath.Rel(w.workDir, full); err == nil && (fromInside || fromAbove) {
		return filepath.ToSlash(short)
	}
	return filepath.ToSlash(full)
}

// Cause strips the system call and the path from an error, for a message that
// already names the file in the user's terms.
func Cause(err error) error {
	if pathErr, is := errors.AsType[*fs.PathError](err); is {
		err = pathErr.Err
	} else if linkErr, is := errors.AsType[*os.LinkError](err); is {
		err = linkErr.Err
	}
	// os.Root does not export this error.
	if err != nil && err.Error() == "path escapes from parent" {
		return snapshot.ErrOutside
	}
	return err
}

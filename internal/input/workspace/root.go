package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// A place is a path from the command line, absolute and free of links.
type place struct {
	path  string
	isDir bool
	// missing is why there is nothing at the path, which git may know as deleted.
	missing error
}

func (p place) dir() string {
	if p.isDir {
		return p.path
	}
	return filepath.Dir(p.path)
}

func locate(workDir, written, stdinName string) (place, error) {
	if written == StdinArg {
		return locateUnsaved(workDir, cmp.Or(stdinName, unnamedStdin))
	}
	if written == "" {
		return place{}, errors.New("a path is empty; ./... stands for everything")
	}
	name := written
	if filepath.Base(written) == "..." {
		name = filepath.Dir(written)
	}
	name = absolute(workDir, name)
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		gone, placeErr := locateUnsaved(workDir, name)
		if gone.missing = fmt.Errorf("cannot check %s: %w", written, Cause(err)); placeErr == nil {
			return gone, nil
		}
	}
	if err != nil {
		return place{}, fmt.Errorf("cannot check %s: %w", written, Cause(err))
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return place{}, fmt.Errorf("cannot check %s: it is not a file or a folder; name - to read from a pipe", written)
	}
	resolved, err := followLinks(name)
	if err != nil {
		return place{}, fmt.Errorf("cannot check %s: %w", written, Cause(err))
	}
	return place{path: resolved, isDir: info.IsDir()}, nil
}

// locateUnsaved places a file that need not exist yet, nor need its folders.
func locateUnsaved(workDir, written string) (place, error) {
	existing, missing := absolute(workDir, written), ""
	if info, err := os.Stat(existing); err == nil && info.IsDir() {
		return place{}, fmt.Errorf("standard input cannot stand for %s: it is a folder", written)
	}
	resolved, err := followLinks(existing)
	for errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing) {
		existing, missing = filepath.Dir(existing), filepath.Join(filepath.Base(existing), missing)
		resolved, err = followLinks(existing)
	}
	if err != nil {
		return place{}, fmt.Errorf("standard input cannot stand for %s: %w", written, Cause(err))
	}
	return place{path: filepath.Join(resolved, missing)}, nil
}

// followLinks refuses a link out of a git repository. Hooks and shell patterns
// name whatever a pull request holds, and that must not choose what is read.
func followLinks(name string) (string, error) {
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil || resolved == name {
		return resolved, err
	}
	if root, found := gitRoot(filepath.Dir(name)); found {
		if root, err = filepath.EvalSymlinks(root); err != nil {
			return "", err
		}
		if _, inside := relative(root, resolved); !inside {
			return "", errors.New("it is a link that leaves the repository; name its target to check that")
		}
	}
	return resolved, nil
}

// chooseRoot returns the git root of the places, else the working directory,
// else the folder that they have in common.
func chooseRoot(workDir string, places []place) string {
	common := places[0].dir()
	for _, p := range places[1:] {
		for _, inside := relative(common, p.dir()); !inside && common != filepath.Dir(common); _, inside = relative(common, p.dir()) {
			common = filepath.Dir(common)
		}
	}
	if root, found := gitRoot(common); found {
		// From outside a submodule, its files are part of the outer repository, as in a full run.
		if outer, found := gitRoot(workDir); found && isSubmodule(outer, root) {
			return outer
		}
		return root
	}
	// A container starts in "/", and scanning all of that would serve nobody.
	if _, inside := relative(workDir, common); inside && workDir != filepath.Dir(workDir) {
		return workDir
	}
	return common
}

func isSubmodule(outer, dir string) bool {
	name, inside := relative(outer, dir)
	modules := snapshot.New(os.DirFS(outer)).GitSettings(".gitmodules", "submodule", "path")
	return inside && slices.ContainsFunc(modules, func(module string) bool { return snapshot.Within(path.Clean(module), name) })
}

func gitRoot(dir string) (string, bool) {
	for {
		// In a linked work tree or a submodule, .git is a file.
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
}

func absolute(workDir, written string) string {
	if filepath.IsAbs(written) {
		return filepath.Clean(written)
	}
	return filepath.Join(workDir, written)
}

// relative returns name as seen from dir, with forward slashes, and whether it
// is dir or lies below it.
func relative(dir, name string) (string, bool) {
	short, err := filepath.Rel(dir, name)
	short = filepath.ToSlash(short)
	return short, err == nil && short != ".." && !strings.HasPrefix(short, "../")
}

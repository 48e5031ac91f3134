package workspace

import (
	"os"
	"path/filepath"

	"github.com/kval-lint/kval-lint/internal/ground/model"
)

// Around returns the workspace of a file that an editor has open, and the file's name
// in it. The file need not be saved yet. workDir stands for the working directory;
// if it is empty, the root does.
func Around(workDir, file string) (w *Workspace, name string, err error) {
	at, err := locateUnsaved("", file)
	if err != nil {
		return nil, "", err
	}
	hasWorkDir := workDir != ""
	if !hasWorkDir {
		workDir = at.dir()
	} else if workDir, err = filepath.EvalSymlinks(workDir); err != nil {
		return nil, "", Cause(err)
	}
	dir := chooseRoot(workDir, []place{at})
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, "", Cause(err)
	}
	w = &Workspace{Root: root, FS: newRootFS(root), workDir: workDir, Deleted: func() []string { return nil }}
	if !hasWorkDir {
		// Opening one file is no reason to read all that a person has.
		if w.workDir = dir; isHomeOrTop(dir) {
			w.FS = nil
		}
	}
	w.Targets = []model.Target{{Path: w.WorkDir()}}
	name, _ = relative(dir, at.path)
	return w, name, nil
}

func isHomeOrTop(dir string) bool {
	home, _ := os.UserHomeDir() // without one, it matches nothing
	if resolved, err := filepath.EvalSymlinks(home); err == nil {
		home = resolved
	}
	return dir == home || dir == filepath.Dir(dir)
}

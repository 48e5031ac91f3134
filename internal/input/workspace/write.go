package workspace

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/kval-lint/kval-lint/internal/ground/atomicfile"
)

// WriteFile writes a file that the user named, whole or not at all. Inside the
// repository, no link can lead the write out of it.
func (w *Workspace) WriteFile(written string, content []byte) error {
	var err error
	if name, inside := w.Inside(written); inside {
		err = atomicfile.Write(w.Root, filepath.FromSlash(name), content)
	} else {
		err = writeOutside(absolute(w.workDir, written), content)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", written, Cause(err))
	}
	return nil
}

func writeOutside(name string, content []byte) error {
	// A device or pipe, such as /dev/stderr, must be written to and not replaced.
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(name, content, 0o666)
	}
	dir, err := os.OpenRoot(filepath.Dir(name))
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }() // the file has its own handle
	return atomicfile.Write(dir, filepath.Base(name), content)
}

// Package atomicfile replaces a file whole or not at all. It works through an
// os.Root, which the usual libraries for this do not.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// writing is held for reading while a temporary file exists.
var writing sync.RWMutex

// Stop waits for the writes that are under way and blocks all later ones, so
// that the process can exit and leave no temporary file.
func Stop() { writing.Lock() }

// Write replaces or creates a file, keeping the permissions and owner that it
// had. A link is itself replaced, not followed.
func Write(root *os.Root, name string, content []byte) error {
	writing.RLock()
	defer writing.RUnlock()
	old, err := root.Lstat(name)
	perm, replaces := fs.FileMode(0o666), err == nil && old.Mode().IsRegular()
	if replaces {
		perm = old.Mode().Perm()
	}
	temporary := filepath.Join(filepath.Dir(name), ".kval-lint-"+rand.Text())
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if replaces {
		keepOwner(file, old)
		err = file.Chmod(perm) // the umask may have taken bits away
	}
	if err == nil {
		_, err = file.Write(content)
	}
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary) // the first error is the one to report
	}
	return err
}

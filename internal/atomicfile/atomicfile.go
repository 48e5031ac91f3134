// Package atomicfile replaces a file whole or not at all. It works through an
// os.Root, which the usual libraries for this do not.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces or creates a file, keeping the permissions that it had. A link
// is itself replaced, not followed.
func Write(root *os.Root, name string, content []byte) error {
	perm, replaces := fs.FileMode(0o666), false
	if old, err := root.Lstat(name); err == nil && old.Mode().IsRegular() {
		perm, replaces = old.Mode().Perm(), true
	}
	temporary := filepath.Join(filepath.Dir(name), ".kval-lint-"+rand.Text())
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if replaces {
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

//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner stops a run as root, as in a container, from taking a file over.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, known := old.Sys().(*syscall.Stat_t); known {
		_ = file.Chown(int(stat.Uid), int(stat.Gid)) // only root may give a file away
	}
}

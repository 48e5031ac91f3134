package watch

import (
	"io/fs"
	"os"
	"time"
)

// clockTick is more than the step of the clock that file systems stamp files with.
const clockTick = 20 * time.Millisecond

// A stamp is what the file system says of a path. It is zero if nothing is there.
type stamp struct {
	// mode, size and modified are those of a link's target.
	mode     fs.FileMode
	size     int64
	modified int64
	link     string
	// isFresh is set if a further write could have left the same time.
	isFresh bool
}

func stampOf(name string) (s stamp) {
	info, err := os.Lstat(name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		s.link, _ = os.Readlink(name) // if it has just gone, the next stamp differs
		info, err = os.Stat(name)
	}
	if err == nil {
		s.mode, s.size, s.modified = info.Mode(), info.Size(), info.ModTime().UnixNano()
		s.isFresh = time.Since(info.ModTime()).Abs() < clockTick
	}
	return s
}

// holdsFor reports whether a path is surely as it was.
func (s stamp) holdsFor(now stamp) bool { return !s.isFresh && s == now }

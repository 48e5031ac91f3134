package remote

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"sync"
)

// A Cache is the Store on disk. It touches its folder only when asked for
// something, and creates it only when something is put there.
type Cache struct {
	// Fetching is set, before any other use, if what is asked for will be downloaded.
	Fetching bool

	disk disk

	mu    sync.Mutex
	asked map[Ref]*lookup
	// absences holds this run's failures, by key.
	absences map[string]Absence
}

// A lookup reads one reference from the disk, at most once.
type lookup struct {
	download func() (Download, bool)
	tree     func() (fs.FS, bool)
}

// A Download is what a reference stood for when it was fetched.
type Download struct {
	// Content is a chart's archive, a file, or a git tree as a zip archive.
	Content []byte `json:"-"`
	// Resolved is the version or commit that the reference led to.
	Resolved string `json:"resolved,omitempty"`
	// Pinned is set if the reference can never lead to anything else.
	Pinned bool `json:"pinned,omitempty"`
	// Absent is set if the server has no such file.
	Absent bool `json:"absent,omitempty"`
	// Chosen is set where the reference's Choice was followed. The first release
	// had none, and its downloads stand in for every Choice until the next fetch.
	Chosen bool `json:"chosen,omitempty"`
	// Remark is something amiss that did not stop the download. It is not stored.
	Remark string `json:"-"`
}

// Equal reports whether two downloads gave the same answer.
func (d Download) Equal(other Download) bool {
	return d.Resolved == other.Resolved && d.Absent == other.Absent && bytes.Equal(d.Content, other.Content)
}

// NewCache returns the cache that is kept in a folder.
func NewCache(dir string) *Cache {
	return &Cache{disk: disk(dir), asked: map[Ref]*lookup{}, absences: map[string]Absence{}}
}

// Chart implements Store.
func (c *Cache) Chart(ref Chart) ([]byte, bool) {
	download, cached := c.Get(ref)
	return download.Content, cached
}

// Git implements Store.
func (c *Cache) Git(ref Git) (fs.FS, bool) { return c.lookup(ref).tree() }

// File implements Store.
func (c *Cache) File(url string) ([]byte, bool) {
	download, cached := c.Get(File{URL: url})
	return download.Content, cached && !download.Absent
}

// IsVoid implements Store.
func (c *Cache) IsVoid() bool { return !c.Fetching && !c.disk.exists() }

// Optional returns the cache as a schema catalog sees it: a file that the
// server does not have counts as cached, and has no content.
func (c *Cache) Optional() Store { return optionalFiles{c, File{Optional: true}} }

// Spare is Optional for the files that the user has not named.
func (c *Cache) Spare(fixed bool) Store {
	return optionalFiles{c, File{Optional: true, Spare: true, Fixed: fixed}}
}

// IsSpare reports whether a reference came from Cache.Spare.
func IsSpare(ref Ref) bool {
	file, isFile := ref.(File)
	return isFile && file.Spare
}

// ForgetSpares takes the spare files out of what Asked lists, until they are asked for again.
func (c *Cache) ForgetSpares() {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.asked, func(ref Ref, _ *lookup) bool { return IsSpare(ref) })
}

type optionalFiles struct {
	*Cache
	like File
}

func (o optionalFiles) File(url string) ([]byte, bool) {
	o.like.URL = url
	download, cached := o.Get(o.like)
	return download.Content, cached
}

// Get returns what is cached for a reference. A damaged entry is a miss, so
// that the next fetch repairs it.
func (c *Cache) Get(ref Ref) (Download, bool) { return c.lookup(ref).download() }

// Put stores a download, in place of any earlier one for the reference.
func (c *Cache) Put(ref Ref, download Download) error {
	if err := c.disk.write(ref, download); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forget(ref)
	return nil
}

// MarkPrivate records that the cache may hold what only a login can download.
// The GitHub Action then keeps it out of a public repository's caches.
func (c *Cache) MarkPrivate() error { return replaceFile(c.disk.privatePath(), nil) }

// forget makes the next lookup read the disk again. The caller holds the lock.
func (c *Cache) forget(ref Ref) {
	for asked := range c.asked {
		if asked.key() == ref.key() {
			c.asked[asked] = c.newLookup(asked)
		}
	}
}

// Asked lists, sorted, every reference that was looked up, cached or not.
func (c *Cache) Asked() []Ref {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.SortedFunc(maps.Keys(c.asked), func(a, b Ref) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.key(), b.key()))
	})
}

func (c *Cache) lookup(ref Ref) *lookup {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.asked[ref] == nil {
		c.asked[ref] = c.newLookup(ref)
	}
	return c.asked[ref]
}

func (c *Cache) newLookup(ref Ref) *lookup {
	gone := c.absences[ref.key()].Lacks != Nothing
	download := sync.OnceValues(func() (Download, bool) {
		if gone {
			return Download{}, false
		}
		if found, cached := c.disk.read(ref); cached || ref.unchosen() == ref {
			return found, cached
		}
		if found, cached := c.disk.read(ref.unchosen()); !found.Chosen {
			return found, cached
		}
		return Download{}, false
	})
	return &lookup{download, sync.OnceValues(func() (fs.FS, bool) {
		archive, _ := download()
		tree, err := openTree(archive.Content)
		return tree, err == nil
	})}
}

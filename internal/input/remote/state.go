package remote

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dir returns the cache's folder.
func (c *Cache) Dir() string { return string(c.disk) }

// State returns a text that changes whenever a download is added, replaced or removed.
func (c *Cache) State() string {
	state := fmt.Append(nil, c.IsVoid())
	for _, dir := range []string{"refs", "blobs"} {
		entries, _ := os.ReadDir(filepath.Join(c.Dir(), "v1", dir)) // what cannot be listed cannot be read
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				state = fmt.Appendln(state, entry.Name(), info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return digest(state)
}

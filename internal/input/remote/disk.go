package remote

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kval-lint/kval-lint/internal/ground/atomicfile"
)

// A disk is a cache folder:
//
//	v1/refs/HASH    one record for each reference, named by a hash of it
//	v1/blobs/HASH   content, named by its own hash
//	v1/private      there once a download has used a login
//
// A file appears whole or not at all, and a blob before its record, so runs
// share the folder without locks. No name comes from a server or a repository.
type disk string

type record struct {
	// Ref is for people who look through the folder.
	Ref  string `json:"ref"`
	Blob string `json:"blob"`
	Download
}

func (d disk) recordPath(ref Ref) string {
	return filepath.Join(string(d), "v1", "refs", digest([]byte(ref.key())))
}

// RecordsDir returns the folder that changes whenever a download is stored.
func (c *Cache) RecordsDir() string { return filepath.Dir(c.disk.recordPath(File{})) }

func (d disk) blobPath(name string) string {
	return filepath.Join(string(d), "v1", "blobs", filepath.Base(name))
}

func (d disk) privatePath() string { return filepath.Join(string(d), "v1", "private") }

func (d disk) exists() bool {
	_, err := os.Stat(filepath.Join(string(d), "v1"))
	return err == nil
}

func (d disk) read(ref Ref) (Download, bool) {
	var rec record
	text, err := os.ReadFile(d.recordPath(ref))
	if err != nil || json.Unmarshal(text, &rec) != nil {
		return Download{}, false
	}
	if rec.Absent {
		return rec.Download, true
	}
	rec.Content, err = os.ReadFile(d.blobPath(rec.Blob))
	if err != nil || digest(rec.Content) != rec.Blob {
		return Download{}, false
	}
	if _, isChart := ref.(Chart); isChart && CheckWhole(rec.Content) != nil {
		return Download{}, false
	}
	return rec.Download, true
}

func (d disk) write(ref Ref, download Download) error {
	rec := record{Ref: ref.String(), Blob: digest(download.Content), Download: download}
	text, err := json.Marshal(rec)
	if err != nil {
		return err
	}
	if err := replaceFile(d.blobPath(rec.Blob), download.Content); err != nil {
		return err
	}
	return replaceFile(d.recordPath(ref), text)
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func replaceFile(name string, content []byte) error {
	dir, base := filepath.Split(name)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // the file has its own handle
	return atomicfile.Write(root, base, content)
}

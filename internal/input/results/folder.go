// Package results keeps what a run has worked out for the next one, together with
// what it read, so that the next one can tell how much of it still holds.
package results

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/kval-lint/kval-lint/internal/ground/limits"
)

// A Digest stands for a text or some values.
type Digest [sha256.Size]byte

// Sum digests values as Go prints them, so a pointer inside one counts by its address.
func Sum(values ...any) (digest Digest) {
	sum := sha256.New()
	for _, value := range values {
		_, _ = fmt.Fprintf(sum, "%#v\n", value) // a hash takes every write
	}
	return Digest(sum.Sum(nil))
}

// String returns the digest in hexadecimal.
func (d Digest) String() string { return fmt.Sprintf("%x", d[:]) }

// GobEncode spares the encoder from taking the bytes one at a time.
func (d Digest) GobEncode() ([]byte, error) { return d[:], nil }

// GobDecode implements gob.GobDecoder.
func (d *Digest) GobDecode(encoded []byte) error {
	copy(d[:], encoded)
	return nil
}

// A Folder holds one record for each key. A record appears whole or not at all,
// so runs share the folder without locks, and the last to finish wins.
type Folder string

// ignoreFile keeps a folder that lies in a repository out of git, and out of the run.
const ignoreFile = ".gitignore"

func (f Folder) path(key Digest) string { return filepath.Join(string(f), key.String()) }

func checksum(key Digest, encoded []byte) []byte {
	sum := sha256.Sum256(encoded)
	sum = sha256.Sum256(append(key[:], sum[:]...))
	return sum[:]
}

// Load reads a key's record. One that is absent or damaged is a miss.
func (f Folder) Load(key Digest, record any) (found bool) {
	saved, err := os.ReadFile(f.path(key))
	if err != nil || len(saved) < sha256.Size || !bytes.Equal(saved[:sha256.Size], checksum(key, saved[sha256.Size:])) {
		return false
	}
	_ = os.Chtimes(f.path(key), time.Time{}, time.Now()) // it only puts off the record's removal
	return gob.NewDecoder(bytes.NewReader(saved[sha256.Size:])).Decode(record) == nil
}

// Save replaces a key's record, and removes the least recently used ones that are past the limits.
func (f Folder) Save(key Digest, record any) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(record); err != nil {
		return err
	}
	// The folder above also holds downloads, which several users may share.
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o777); err != nil {
		return err
	}
	if os.Mkdir(string(f), 0o700) == nil {
		if err := os.WriteFile(filepath.Join(string(f), ignoreFile), []byte("*\n"), 0o600); err != nil {
			return err
		}
	}
	// There is no need to wait for the disk: the checksum shows what a crash has cut short.
	file, err := os.CreateTemp(string(f), key.String()+".*")
	if err != nil {
		return err
	}
	_, err = file.Write(append(checksum(key, encoded.Bytes()), encoded.Bytes()...))
	if err = cmp.Or(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), f.path(key))
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to report
	}
	f.trim(limits.KeptRuns, limits.KeptBytes)
	return err
}

// trim ignores failures, which mostly mean that another run is doing the same.
func (f Folder) trim(mostRecords int, mostBytes int64) {
	entries, _ := os.ReadDir(string(f))
	var records []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && isRecord(entry.Name()) {
			records = append(records, info)
		}
	}
	slices.SortFunc(records, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, record := range records {
		if mostBytes -= record.Size(); i >= mostRecords || mostBytes < 0 {
			_ = os.Remove(filepath.Join(string(f), record.Name()))
		}
	}
}

// isRecord tells records and their temporary files from whatever else a folder of that name holds.
var isRecord = regexp.MustCompile(`^[0-9a-f]{64}(\.\d+)?$`).MatchString

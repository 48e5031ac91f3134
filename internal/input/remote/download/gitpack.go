package download

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/kval-lint/kval-lint/internal/input/remote"
)

const errPack = failure("the download is cut short or corrupt")

var errNoCommit = lacksf(remote.Version, "the repository has no such commit")

// findCommit unpacks a pack in memory. Objects are filed under the hash of their
// content, so a commit that is found is the one that was asked for.
func findCommit(pack []byte, idPrefix string, limit int64) (*object.Commit, error) {
	if err := checkUnpackedSize(pack, limit); err != nil {
		return nil, err
	}
	objects := memory.NewStorage()
	if err := packfile.UpdateObjectStorage(objects, bytes.NewReader(pack)); err != nil {
		return nil, errPack
	}
	var found *object.Commit
	for hash, encoded := range objects.Commits {
		if !strings.HasPrefix(hash.String(), idPrefix) {
			continue
		}
		if found != nil {
			return nil, failuref("more than one commit begins with %s", idPrefix)
		}
		var err error
		if found, err = object.DecodeCommit(objects, encoded); err != nil {
			return nil, errPack
		}
	}
	if found == nil {
		return nil, errNoCommit
	}
	return found, nil
}

// objectBytes is the least that an object takes in memory.
const objectBytes = 256

// checkUnpackedSize adds up what a pack says it holds, before memory is spent on it.
func checkUnpackedSize(pack []byte, limit int64) error {
	scanner := packfile.NewScanner(bytes.NewReader(pack))
	_, count, err := scanner.Header()
	if err != nil {
		return errPack
	}
	left := uint64(limit)
	for range count {
		size, err := nextObjectSize(scanner, left)
		if err != nil {
			return errPack
		}
		if size = max(size, objectBytes); size > left {
			return tooLarge(limit)
		}
		left -= size
	}
	return nil
}

// nextObjectSize does not read an object that is past the limit by its header alone.
func nextObjectSize(scanner *packfile.Scanner, limit uint64) (uint64, error) {
	header, err := scanner.NextObjectHeader()
	if err != nil {
		return 0, err
	}
	size := uint64(header.Length)
	if size > limit || !header.Type.IsDelta() {
		return size, nil
	}
	// A delta begins with the size of its base, and then that of its result.
	var delta bytes.Buffer
	if _, _, err := scanner.NextObject(&delta); err != nil {
		return 0, err
	}
	if _, err := binary.ReadUvarint(&delta); err != nil {
		return 0, err
	}
	result, err := binary.ReadUvarint(&delta)
	return max(size, result), err
}

// entryBytes is charged for each name, so that the limit also holds for a tree
// that lists one folder many times over.
const entryBytes = 1 << 10

// zipTree packs a commit's files as the cache keeps them. The walker refuses
// names such as "..". Submodules are left out.
func zipTree(commit *object.Commit, limit int64) ([]byte, error) {
	tree, err := commit.Tree()
	if err != nil {
		return nil, errPack
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	walker := object.NewTreeWalker(tree, true, nil)
	for left := limit; left >= 0; left -= entryBytes {
		name, entry, err := walker.Next()
		if errors.Is(err, io.EOF) {
			err := writer.Close()
			return archive.Bytes(), err
		}
		if err != nil {
			return nil, failuref("the revision holds a path that is not safe to use: %v", err)
		}
		if entry.Mode == filemode.Dir || entry.Mode == filemode.Submodule {
			continue
		}
		size, err := zipFile(writer, name, tree, &entry)
		if err != nil {
			return nil, errPack
		}
		left -= size
	}
	return nil, tooLarge(limit)
}

func zipFile(writer *zip.Writer, name string, tree *object.Tree, entry *object.TreeEntry) (int64, error) {
	file, err := tree.TreeEntryFile(entry)
	if err != nil {
		return 0, err
	}
	mode, err := entry.Mode.ToOSFileMode()
	if err != nil {
		return 0, err
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(mode)
	to, err := writer.CreateHeader(header)
	if err != nil {
		return 0, err
	}
	from, err := file.Reader()
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(to, from)
	return size, errors.Join(err, from.Close())
}

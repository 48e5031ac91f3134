package revision

import (
	"io/fs"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/kval-lint/kval-lint/internal/input/snapshot"
)

// likeGit holds git's defaults: half the content must be shared, and among more
// than a thousand files only equal ones are paired.
var likeGit = object.DiffTreeOptions{DetectRenames: true, RenameScore: 50, RenameLimit: 1000}

// Renames tells which of some files were renamed since the revision, by mapping
// the former name to the present one.
func (t *Tree) Renames(present fs.FS, names []string) (map[string]string, error) {
	added := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return t.nodes[name] != nil })
	if len(added) == 0 {
		return nil, nil
	}
	scratch, err := newScratch()
	if err != nil {
		return nil, err
	}
	var changes object.Changes
	before, now := snapshot.New(t), snapshot.New(present)
	for _, name := range slices.Sorted(maps.Keys(t.nodes)) {
		if _, err := fs.Lstat(present, name); err != nil && t.nodes[name].Mode().IsRegular() {
			if entry, isRead := scratch.add(before, name); isRead {
				changes = append(changes, &object.Change{From: entry})
			}
		}
	}
	if len(changes) == 0 {
		return nil, nil
	}
	// Every new file competes, since the true heir of a faulty file may be a repaired one.
	now.Discover(added)
	for _, name := range now.Names() {
		if t.nodes[name] == nil {
			if entry, isRead := scratch.add(now, name); isRead {
				changes = append(changes, &object.Change{To: entry})
			}
		}
	}
	changes, err = object.DetectRenames(changes, &likeGit)
	renamed := map[string]string{}
	for _, change := range changes {
		if change.From.Name != "" && slices.Contains(added, change.To.Name) {
			renamed[change.From.Name] = change.To.Name
		}
	}
	return renamed, err
}

// A scratch holds files as git objects in memory, which is how go-git compares them.
type scratch struct {
	objects *memory.Storage
	// tree is empty. go-git reaches the objects through it.
	tree *object.Tree
}

func newScratch() (scratch, error) {
	objects, empty := memory.NewStorage(), &plumbing.MemoryObject{}
	empty.SetType(plumbing.TreeObject)
	tree, err := object.DecodeTree(objects, empty)
	return scratch{objects, tree}, err
}

// add reports false for a file that cannot be read, which is then no rename.
func (s scratch) add(files *snapshot.Files, name string) (object.ChangeEntry, bool) {
	content, err := files.Bytes(name)
	if err != nil {
		return object.ChangeEntry{}, false
	}
	blob := &plumbing.MemoryObject{}
	blob.SetType(plumbing.BlobObject)
	_, _ = blob.Write(content) // it only appends
	hash, err := s.objects.SetEncodedObject(blob)
	return object.ChangeEntry{Name: name, Tree: s.tree, TreeEntry: object.TreeEntry{Name: name, Mode: filemode.Regular, Hash: hash}}, err == nil
}

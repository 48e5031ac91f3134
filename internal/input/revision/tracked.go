package revision

import (
	"os"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/object"
)

// Tracked lists, sorted, the files that git tracks in a work tree. It is empty
// where there is no index that can be read.
func Tracked(workTree *os.Root) (names []string) {
	repository, err := openStore(workTree.Name())
	if err != nil {
		return nil
	}
	index, err := repository.Storer.Index()
	if err != nil {
		return nil
	}
	for _, entry := range index.Entries {
		names = append(names, entry.Name)
	}
	slices.Sort(names)
	return names
}

// Deleted lists, sorted, the files of the last commit that the work tree lacks.
func Deleted(workTree *os.Root) (names []string) {
	repository, err := openStore(workTree.Name())
	if err != nil {
		return nil
	}
	commit, err := findCommit(repository, "HEAD")
	if err != nil {
		return nil // nothing is committed yet
	}
	tree, err := commit.Tree()
	if err != nil {
		return nil
	}
	walker := object.NewTreeWalker(tree, true, nil)
	defer walker.Close()
	for name, entry, err := walker.Next(); err == nil; name, entry, err = walker.Next() {
		if _, err := workTree.Lstat(name); entry.Mode.IsFile() && os.IsNotExist(err) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
